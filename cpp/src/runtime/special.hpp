// Constants and scalar functions that several kernels need.
#pragma once

#include <cmath>
#include <limits>

#include "ecokern/core.hpp"

namespace ecokern {

constexpr double kTwoPi = 6.283185307179586;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The log of a probability or a count of zero.
constexpr double kImpossible = -kInfinity;

/// ln Gamma(n) less Stirling's (n - 1/2) ln n - n, for n >= 1.
inline double stirling_remainder(Index n) {
  const auto x = static_cast<double>(n);
  if (n <= 20) {
    double factorial = 1;
    for (Index i = 2; i < n; ++i) factorial *= static_cast<double>(i);
    return std::log(factorial) - (x - 0.5) * std::log(x) + x;
  }
  const double r = 1 / (x * x);
  return std::log(kTwoPi) / 2 + (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / x;
}

/// ln n!. Unlike std::lgamma it is safe in threads.
inline double log_factorial(Index n) {
  const auto x = static_cast<double>(n + 1);
  return n < 2 ? 0 : (x - 0.5) * std::log(x) - x + stirling_remainder(n + 1);
}

}  // namespace ecokern
