#include "tails/fit.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/parallel.hpp"
#include "runtime/special.hpp"
#include "tails/distance.hpp"
#include "tails/maximise.hpp"

namespace ecokern::tails {
namespace {

// Second differences over this fall in the mean log-likelihood are clear of the quadrature's
// error, and still within the range where the surface is quadratic.
constexpr double kCurvatureDrop = 1e-6;

Distribution with(Distribution distribution, Pair theta) {
  distribution.theta = theta;
  return distribution;
}

Objective mean_log_likelihood(const Distribution& d, const Tail& tail) {
  const auto value = [d, &tail](Pair theta) {
    return make_model(with(d, theta))->log_likelihood(tail) / tail.summary.count;
  };
  return {value, parameter_count(d.family), lower_bounds(d, tail)};
}

/// From the observed information, carried to the family's parameters by the delta method.
Pair standard_errors(const Distribution& d, const Tail& tail) {
  const Expansion local = expand(mean_log_likelihood(d, tail), d.theta, kCurvatureDrop);
  std::array<Pair, 2> slopes{};  // of both parameters, along each working one
  for (int i = 0; i < parameter_count(d.family); ++i) {
    const double h = 1e-3 * local.steps[i];
    Distribution above = d;
    Distribution below = d;
    above.theta[i] += h;
    below.theta[i] -= h;
    const Pair high = parameters(above);
    const Pair low = parameters(below);
    slopes[i] = {(high[0] - low[0]) / (2 * h), (high[1] - low[1]) / (2 * h)};
  }
  Pair errors{};
  for (int k = 0; k < 2; ++k) {
    const double u = slopes[0][k];
    const double v = slopes[1][k];
    const double form =
        u * u * local.curvature[1] - 2 * u * v * local.cross + v * v * local.curvature[0];
    errors[k] = std::sqrt(form / (local.determinant() * tail.summary.count));
  }
  return errors;
}

template <class Function>
std::vector<double> map(Span<const double> x, const Execution& execution, Function function) {
  constexpr Index kChunk = 16'384;
  std::vector<double> values(x.size());
  parallel_for((x.size() + kChunk - 1) / kChunk, execution, [&](Index chunk) {
    for (Index i = chunk * kChunk; i < std::min(x.size(), (chunk + 1) * kChunk); ++i) {
      if (std::isnan(x[i])) throw InputError("points must not be NaN");
      values[i] = function(x[i]);
    }
  });
  return values;
}

bool in_support(const Distribution& d, double x) {
  return x >= d.xmin && x <= d.xmax && std::isfinite(x) && (!d.discrete || x == std::floor(x));
}

}  // namespace

std::array<double, 2> parameters(const Distribution& distribution) {
  return make_model(distribution)->parameters();
}

std::vector<double> log_density(const Distribution& d, Span<const double> x,
                                const Execution& execution) {
  const auto model = make_model(d);
  return map(x, execution, [&](double value) {
    // A density on the log scale has only a limit at zero.
    const double inside = d.discrete ? value : std::max(value, 1e-150);
    return in_support(d, value) ? model->log_density(inside) : kImpossible;
  });
}

std::vector<double> log_survival(const Distribution& d, Span<const double> x,
                                 const Execution& execution) {
  const auto model = make_model(d);
  return map(x, execution, [&](double value) {
    if (value >= d.xmax) return kImpossible;
    const double next = d.discrete ? std::floor(value) + 1 : value;
    return next <= d.xmin ? 0 : model->log_at_least(next);
  });
}

ChosenTail observed_tail(const Sample& sample, Family family, Family other,
                         const TailOptions& options, const Execution& execution) {
  check_search_size(sample.size(), family, options, false);
  const std::optional<ChosenTail> chosen = choose_tail(sample, family, other, options, execution);
  if (!chosen) {
    throw InputError(
        "the tail has no spread to fit: it needs two distinct values for each parameter, at or "
        "above xmin and up to xmax");
  }
  return *chosen;
}

void check_support(Family family, const TailOptions& options, const ChosenTail& chosen) {
  if (chosen.xmin > 0 || family == Family::kExponential) return;
  if (options.discrete || parameter_count(family) == 1 || family == Family::kCutoffPareto) {
    throw InputError("xmin must be positive for this family");
  }
  if (chosen.tail.x[0] == 0 && family != Family::kGeneralizedPareto) {
    throw InputError("this family gives a value of zero no likelihood: use a positive xmin");
  }
}

Estimate estimate(Family family, const TailOptions& options, const ChosenTail& chosen) {
  return maximum_likelihood(unfitted(family, options, chosen.xmin, chosen.tail), chosen.tail);
}

Fit describe(const Estimate& estimate, const Tail& tail) {
  const Distribution& d = estimate.distribution;
  const auto model = make_model(d);
  return {d,
          model->parameters(),
          estimate.converged ? standard_errors(d, tail) : Pair{kNaN, kNaN},
          static_cast<Index>(tail.summary.count),
          distance(Statistic::kKolmogorovSmirnov, d, tail),
          model->log_likelihood(tail),
          estimate.converged};
}

Fit fit(Span<const double> x, Family family, const TailOptions& tail, const Execution& execution) {
  const Sample sample = make_sample(x, tail);
  const ChosenTail chosen = observed_tail(sample, family, family, tail, execution);
  check_support(family, tail, chosen);
  return describe(estimate(family, tail, chosen), chosen.tail);
}

Fit fit_minimum_ks(Span<const double> x, Family family, const TailOptions& tail,
                   const Execution& execution) {
  Distribution d = fit(x, family, tail, execution).distribution;
  const Sample sample = make_sample(x, tail);
  const Tail values(sample, sample.find(d.xmin));
  Objective objective = mean_log_likelihood(d, values);
  const Pair steps = expand(objective, d.theta, 1e-3).steps;
  objective.value = [&](Pair theta) {
    const Distribution trial = with(d, theta);
    if (family == Family::kGamma && parameters(trial)[0] <= 0) return kImpossible;
    if (!std::isfinite(make_model(trial)->log_density(values.quantile(0.5)))) return kImpossible;
    return -distance(Statistic::kKolmogorovSmirnov, trial, values);
  };
  // A simplex can collapse on a ridge, and a second one gets off it.
  const Maximum best =
      maximise_roughly(objective, maximise_roughly(objective, d.theta, steps).at, steps);
  Fit result = describe({with(d, best.at), false}, values);
  result.converged = best.converged;
  return result;
}

}  // namespace ecokern::tails
