#include <pybind11/native_enum.h>

#include "bindings.hpp"
#include "ecokern/richness.hpp"

namespace ecokern::bindings {

void bind_phi(py::module_& m) {
  using namespace richness;
  PYBIND11_NUMPY_DTYPE(Moments, n_bins, mean, variance);
  PYBIND11_NUMPY_DTYPE(PhiRow, total, sum_squares, mean, variance, log_count, zeros_mean, zeros_min,
                       zeros_max);
  py::native_enum<Weighting>(m, "Weighting", "enum.Enum")
      .value("compositions", Weighting::kCompositions)
      .value("partitions", Weighting::kPartitions)
      .value("multinomial", Weighting::kMultinomial)
      .finalize();
  m.attr("MOMENTS") = py::dtype::of<Moments>();

  m.def("phi", [](const Array<Moments>& species, Weighting weighting, bool exact,
                  const py::object& runner) {
    return to_numpy(run(runner, [&](const Execution& execution) {
      return phi(view(species), {weighting, exact}, execution);
    }));
  });

  m.def("miss_probability", [](const Array<Moments>& species, const Array<Index>& n_sampled,
                               Weighting weighting, bool exact, const py::object& runner) {
    return to_numpy(run(runner, [&](const Execution& execution) {
      return miss_probability(view(species), view(n_sampled), {weighting, exact}, execution);
    }));
  });

  m.def("is_exact",
        [](const Array<Moments>& species, Weighting weighting, const py::object& runner) {
          return to_numpy(run(runner, [&](const Execution& execution) {
            return is_exact(view(species), {weighting}, execution);
          }));
        });

  m.def("zero_distribution", [](Index n_bins, double mean, double variance, Weighting weighting,
                                bool exact, const py::object& runner) {
    ZeroDistribution law = run(runner, [&](const Execution& execution) {
      return zero_distribution({n_bins, mean, variance}, {weighting, exact}, execution);
    });
    return py::make_tuple(law.min_zeros, to_numpy(std::move(law.probabilities)), law.exact);
  });

  m.def("phi_table",
        [](Index n_bins, Index max_total, Weighting weighting, const py::object& runner) {
          return to_numpy(run(runner, [&](const Execution& execution) {
            return phi_table(n_bins, max_total, weighting, execution);
          }));
        });
}

}  // namespace ecokern::bindings
