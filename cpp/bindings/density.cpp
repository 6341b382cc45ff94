#include "ecokern/density.hpp"

#include "bindings.hpp"

namespace ecokern::bindings {

void bind_density(py::module_& m) {
  using namespace density;
  using Values = const Array<double>&;
  PYBIND11_NUMPY_DTYPE(Box, key, moments);

  m.def("choose_bandwidth", [](Values x, Values weights, double lower, double upper, bool by_rule,
                               const py::object& runner) {
    return run(runner, [&](const Execution& execution) {
      const Data data{view(x), view(weights)};
      return by_rule ? silverman_bandwidth(data, {lower, upper})
                     : cross_validated_bandwidth(data, {lower, upper}, execution);
    });
  });

  m.def("make_boxes", [](Values x, Values weights, double lower, double upper, double bandwidth,
                         const py::object& runner) {
    return to_numpy(run(runner, [&](const Execution& /*execution*/) {
      return make_boxes({view(x), view(weights)}, {lower, upper}, bandwidth);
    }));
  });

  m.def("kernel_sum", [](const Array<Box>& boxes, double lower, double upper, double bandwidth,
                         Values points, bool cumulative, const py::object& runner) {
    return to_numpy(run(runner, [&](const Execution& execution) {
      return (cumulative ? cdf : pdf)({bandwidth, {lower, upper}, view(boxes)}, view(points),
                                      execution);
    }));
  });
}

}  // namespace ecokern::bindings
