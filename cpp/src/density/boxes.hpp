// Data gathered into the boxes of the fast Gauss transform.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "ecokern/density.hpp"
#include "runtime/vector.hpp"

namespace ecokern::density {

constexpr Index kTerms = 8;
constexpr double kLargest = 1e140;

using Terms = std::array<double, kTerms>;
using vector::detail::kRounder;

/// Between two bounds, a kernel twice as wide as the interval is flat to 1e-8 already.
inline double effective_bandwidth(double bandwidth, const Bounds& bounds) {
  return std::min(bandwidth, 2 * (bounds.upper - bounds.lower));
}

inline double box_width(double bandwidth) { return std::ldexp(1.0, std::ilogb(bandwidth) - 1); }

/// Halves go to the even number, so that adding kRounder does the same.
inline double nearest_whole(double x) {
  return std::abs(x) < 0x1p51 ? (x + kRounder) - kRounder : std::nearbyint(x);
}

void check_bandwidth(double bandwidth);
void check_data(const Data& data, const Bounds& bounds);

/// As make_boxes, for data that has been checked.
std::vector<Box> gather_boxes(const Data& data, const Bounds& bounds, double bandwidth);

}  // namespace ecokern::density
