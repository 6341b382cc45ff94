#include "tails/model.hpp"

#include <cmath>

#include "runtime/special.hpp"

namespace ecokern::tails {
namespace {

struct Construction {
  std::unique_ptr<Model> (*make)(const Distribution&);
  Estimate (*fit)(Distribution, const Tail&);
};

/// Discrete families built on x^-alpha give each whole number the continuous density's value,
/// renormalised. The others round a continuous variable, which for the exponential is the same.
Construction construction(const Distribution& distribution) {
  constexpr Construction kTransformed{make_transformed, fit_transformed};
  constexpr Construction kTilted{make_tilted, fit_tilted};
  constexpr Construction kRounded{make_rounded, fit_rounded};
  switch (distribution.family) {
    case Family::kPareto:
    case Family::kBoundedPareto:
      if (!distribution.discrete) return kTransformed;
      return std::isinf(distribution.xmax) ? Construction{make_zeta, fit_zeta} : kTilted;
    case Family::kGamma:
    case Family::kCutoffPareto:
      return kTilted;
    case Family::kLognormal:
      return distribution.discrete ? kRounded : kTilted;
    default:
      return distribution.discrete ? kRounded : kTransformed;
  }
}

}  // namespace

double Model::log_likelihood(const Tail& tail) const {
  double sum = 0;
  for (Index i = 0; i < tail.size; ++i) sum += tail.count(i) * log_density(tail.x[i]);
  return sum;
}

std::unique_ptr<Model> make_model(const Distribution& distribution) {
  return construction(distribution).make(distribution);
}

Distribution unfitted(Family family, const TailOptions& options, double xmin, const Tail& tail) {
  double xmax =
      options.xmax.value_or(family == Family::kBoundedPareto ? tail.largest() : kInfinity);
  if (options.discrete) {
    xmin = std::ceil(xmin);
    xmax = std::floor(xmax);
  }
  return {family, options.discrete, xmin, xmax, 1, {0, 0}};
}

Estimate maximum_likelihood(const Distribution& unfitted, const Tail& tail) {
  return construction(unfitted).fit(unfitted, tail);
}

int parameter_count(Family family) {
  const bool single = family == Family::kPareto || family == Family::kBoundedPareto ||
                      family == Family::kExponential;
  return single ? 1 : 2;
}

bool needs_values(Family family, bool discrete) {
  return family == Family::kWeibull || family == Family::kGeneralizedPareto ||
         (discrete && family == Family::kLognormal);
}

bool can_fit(Family family, const Sample& sample, Index first) {
  constexpr double kLeastSpread = 1e-9;  // relative; below it, rounding of the logs takes over
  return sample.size() - first >= Index{2} * parameter_count(family) &&
         sample.x.back() > sample.x[first] * (1 + kLeastSpread);
}

Pair lower_bounds(const Distribution& distribution, const Tail& tail) {
  switch (distribution.family) {
    case Family::kWeibull:
      return {-kInfinity, kLeastWeibullShape};
    case Family::kLognormal:
    case Family::kGamma:
    case Family::kCutoffPareto:
      return {-kInfinity, least_curvature(distribution, tail)};
    default:
      return {-kInfinity, -kInfinity};
  }
}

}  // namespace ecokern::tails
