// The families behind one interface.
#pragma once

#include <array>
#include <memory>

#include "tails/sample.hpp"

namespace ecokern::tails {

using Pair = std::array<double, 2>;

/// A distribution, ready to evaluate. Arguments lie within its support.
class Model {
 public:
  virtual ~Model() = default;

  /// ln P(X >= x).
  [[nodiscard]] virtual double log_at_least(double x) const = 0;
  [[nodiscard]] virtual double log_density(double x) const = 0;
  [[nodiscard]] virtual double log_likelihood(const Tail& tail) const;
  [[nodiscard]] virtual Pair parameters() const = 0;

  /// Turns logs of P(X >= x) into the values x, in place, if there is a formula for it.
  [[nodiscard]] virtual bool invert(Span<double> /*values*/) const { return false; }
};

std::unique_ptr<Model> make_model(const Distribution& distribution);

struct Estimate {
  Distribution distribution;
  bool converged = true;
};

/// A family on a support, before its parameters are known.
Distribution unfitted(Family family, const TailOptions& options, double xmin, const Tail& tail);

Estimate maximum_likelihood(const Distribution& unfitted, const Tail& tail);

int parameter_count(Family family);

/// Whether a fit needs the tail's values, and not just its summary.
bool needs_values(Family family, bool discrete);

/// Whether the tail has enough distinct values for the family.
bool can_fit(Family family, const Sample& sample, Index first);

/// The least values of the working parameters.
Pair lower_bounds(const Distribution& distribution, const Tail& tail);

// The four constructions that make the families, each in the file of its name.
std::unique_ptr<Model> make_transformed(const Distribution& distribution);
std::unique_ptr<Model> make_tilted(const Distribution& distribution);
std::unique_ptr<Model> make_zeta(const Distribution& distribution);
std::unique_ptr<Model> make_rounded(const Distribution& distribution);
Estimate fit_transformed(Distribution distribution, const Tail& tail);
Estimate fit_tilted(Distribution distribution, const Tail& tail);
Estimate fit_zeta(Distribution distribution, const Tail& tail);
Estimate fit_rounded(Distribution distribution, const Tail& tail);

// Weibull and tilted families become Pareto laws as their second parameter falls to zero. Fits
// stop this close to it, where the likelihoods agree and the parameters are still finite.
constexpr double kLeastWeibullShape = 1e-8;
double least_curvature(const Distribution& distribution, const Tail& tail);

}  // namespace ecokern::tails
