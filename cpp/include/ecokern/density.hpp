// Gaussian kernel density, reflected at bounds.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "ecokern/core.hpp"

namespace ecokern::density {

struct Bounds {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

/// Values, with a weight each or with none.
struct Data {
  Span<const double> x;
  Span<const double> weights;
};

/// The data in one short interval: its number along the line, and the weighted sums of the
/// powers 0 to 7 of their offsets from its centre.
struct Box {
  double key;
  std::array<double, 8> moments;
};

/// A density estimate, which no longer needs the data. `boxes` ascend by key.
struct Density {
  double bandwidth;
  Bounds bounds;
  Span<const Box> boxes;
};

std::vector<Box> make_boxes(const Data& data, const Bounds& bounds, double bandwidth);

/// Within 1e-6 of the exact kernel sum, relative to its peak.
std::vector<double> pdf(const Density& density, Span<const double> points,
                        const Execution& execution = {});
std::vector<double> cdf(const Density& density, Span<const double> points,
                        const Execution& execution = {});

/// 0.9 min(sd, IQR / 1.349) n^(-1/5).
double silverman_bandwidth(const Data& data, const Bounds& bounds = {});

/// The bandwidth with the best five-fold held-out likelihood.
double cross_validated_bandwidth(const Data& data, const Bounds& bounds = {},
                                 const Execution& execution = {});

}  // namespace ecokern::density
