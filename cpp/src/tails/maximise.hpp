// Optimisation in one or two parameters, from values of the function alone.
#pragma once

#include <functional>

#include "tails/model.hpp"

namespace ecokern::tails {

/// A function of the first `dimensions` entries of a pair. It is NaN or minus infinity where it
/// is not defined, and a change of one in it is large, as in a log-likelihood per observation.
struct Objective {
  std::function<double(Pair)> value;
  int dimensions;
  Pair lower;
};

/// The gradient, and minus the second derivatives.
struct Expansion {
  Pair gradient{0, 0};
  Pair curvature{1, 1};
  double cross = 0;
  Pair steps{0, 0};

  [[nodiscard]] double determinant() const { return curvature[0] * curvature[1] - cross * cross; }
};

/// By central differences, over steps that lower the function by about `drop`.
Expansion expand(const Objective& objective, Pair at, double drop, Pair steps = {0, 0});

struct Maximum {
  Pair at;
  bool converged;  ///< false at a bound too
};

/// Newton's method, for a smooth function.
Maximum maximise(const Objective& objective, Pair start);

/// Nelder and Mead's method, for a function with corners.
Maximum maximise_roughly(const Objective& objective, Pair start, Pair steps);

}  // namespace ecokern::tails
