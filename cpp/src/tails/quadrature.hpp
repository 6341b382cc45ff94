// Integrals and sums of exp(p a - c b(a)), for a = ln(x / reference).
#pragma once

#include <cmath>

#include "ecokern/tails.hpp"
#include "runtime/special.hpp"
#include "runtime/vector.hpp"

namespace ecokern::tails {

struct Moments {
  double log_mass, mean_a, mean_b, variance_a, covariance, variance_b;
};

struct Shape {
  bool quadratic;
  double p, c;

  [[nodiscard]] double b(double a) const { return quadratic ? a * a : vector::expm1(a) - a; }
  [[nodiscard]] double operator()(double a) const { return p * a - c * b(a); }
  [[nodiscard]] double mode() const {
    if (c == 0) return p > 0 ? kInfinity : -kInfinity;
    if (quadratic) return p / (2 * c);
    return p + c > 0 ? std::log1p(p / c) : -kInfinity;
  }
};

/// Over the part of the distribution's support from `from` on.
Moments integrate(Shape shape, const Distribution& distribution, double from);

}  // namespace ecokern::tails
