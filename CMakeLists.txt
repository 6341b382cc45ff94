cmake_minimum_required(VERSION 3.18...4.0)
project(ecokern LANGUAGES CXX)

option(ECOKERN_OPENMP "Use threads when the compiler has OpenMP" ON)
option(ECOKERN_WERROR "Treat compiler warnings as errors" OFF)
option(ECOKERN_PYTHON "Build the Python extension" OFF)
option(ECOKERN_TESTS "Build the native tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

function(ecokern_set_flags target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(NOT MSVC)
    # Without contraction every vector width rounds alike. Nothing reads errno or the
    # floating-point flags, and saying so lets loops with selects vectorise.
    target_compile_options(${target} PRIVATE
      -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
      -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${ECOKERN_WERROR}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # This pass merges the turns of an outer loop and leaves the inner one scalar.
    target_compile_options(${target} PRIVATE -fno-loop-unroll-and-jam)
  endif()
endfunction()

add_library(ecokern STATIC
  cpp/src/runtime/parallel.cpp
  cpp/src/runtime/random.cpp
  cpp/src/runtime/vector.cpp
  cpp/src/density/bandwidth.cpp
  cpp/src/density/boxes.cpp
  cpp/src/density/kernel_sum.cpp
  cpp/src/graphs/distances.cpp
  cpp/src/graphs/extents.cpp
  cpp/src/graphs/laplacian.cpp
  cpp/src/graphs/signatures.cpp
  cpp/src/graphs/spectra.cpp
  cpp/src/richness/accumulation.cpp
  cpp/src/richness/cells.cpp
  cpp/src/richness/incidence.cpp
  cpp/src/richness/largest_bin.cpp
  cpp/src/richness/occupancy.cpp
  cpp/src/richness/phi.cpp
  cpp/src/richness/phi_table.cpp
  cpp/src/richness/recurrence.cpp
  cpp/src/richness/saddle_point.cpp
  cpp/src/tails/distance.cpp
  cpp/src/tails/fit.cpp
  cpp/src/tails/maximise.cpp
  cpp/src/tails/model.cpp
  cpp/src/tails/quadrature.cpp
  cpp/src/tails/resampling.cpp
  cpp/src/tails/rounded.cpp
  cpp/src/tails/sample.cpp
  cpp/src/tails/sampler.cpp
  cpp/src/tails/search.cpp
  cpp/src/tails/tilted.cpp
  cpp/src/tails/transformed.cpp
  cpp/src/tails/zeta.cpp)
add_library(ecokern::ecokern ALIAS ecokern)
target_compile_features(ecokern PUBLIC cxx_std_17)
target_include_directories(ecokern
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  PRIVATE cpp/src)
ecokern_set_flags(ecokern)

if(ECOKERN_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(ecokern PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

if(ECOKERN_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS
    cpp/bindings/module.cpp
    cpp/bindings/phi.cpp
    cpp/bindings/accumulation.cpp
    cpp/bindings/tails.cpp
    cpp/bindings/density.cpp
    cpp/bindings/graph_list.cpp
    cpp/bindings/graphs.cpp)
  target_link_libraries(_core PRIVATE ecokern)
  ecokern_set_flags(_core)
  install(TARGETS _core LIBRARY DESTINATION ecokern)
endif()

if(ECOKERN_TESTS)
  enable_testing()
  add_executable(test_runtime tests/native/test_runtime.cpp)
  target_include_directories(test_runtime PRIVATE cpp/src)
  target_link_libraries(test_runtime PRIVATE ecokern)
  ecokern_set_flags(test_runtime)
  add_test(NAME runtime COMMAND test_runtime)
endif()
