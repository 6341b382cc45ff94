// Families in which an increasing t(x), zero at xmin, is exponential with the rate theta[0].
// With y = (x - xmin) / reference, z = x / reference and s = theta[1]:
//
//   Pareto        t = ln(x / xmin)        Weibull              t = (z^s - z_min^s) / s
//   exponential   t = y                   generalised Pareto   t = ln(1 + s y) / s
//
// Given s the best rate has a formula, so the last two are fitted over s alone.
#include <algorithm>
#include <cmath>

#include "runtime/special.hpp"
#include "runtime/vector.hpp"
#include "tails/maximise.hpp"
#include "tails/model.hpp"

namespace ecokern::tails {
namespace {

constexpr double kLargestLog = 322;  // of a draw: 1e140

/// The constants of t. Exactly zero for s would be 0 / 0, and nearly zero is as good.
struct Transform {
  explicit Transform(const Distribution& d)
      : family(d.family == Family::kBoundedPareto ? Family::kPareto : d.family),
        xmin(d.xmin),
        log_xmin(std::log(d.xmin)),
        reference(d.reference),
        log_reference(std::log(d.reference)),
        s(d.theta[1] == 0 ? 1e-30 : d.theta[1]) {}

  [[nodiscard]] double weibull(double log_x) const {
    const double power = vector::exp(std::min(s * (log_x - log_reference), 700.0));
    return -power * vector::expm1(s * (log_xmin - log_x)) / s;
  }

  /// ln dt/dx is linear in ln x and t, so it also turns their means into its own.
  [[nodiscard]] double log_slope(double log_x, double t) const {
    switch (family) {
      case Family::kPareto:
        return -log_x;
      case Family::kWeibull:
        return s * (log_x - log_reference) - log_x;
      case Family::kExponential:
        return -log_reference;
      default:
        return -s * t - log_reference;
    }
  }

  [[nodiscard]] double operator()(double x) const {
    if (std::isinf(x)) return x;
    const double y = (x - xmin) / reference;
    switch (family) {
      case Family::kPareto:
        return std::log(x / xmin);
      case Family::kWeibull:
        return x > xmin ? weibull(std::log(x)) : 0;
      case Family::kExponential:
        return y;
      default:
        return s * y > -1 ? std::log1p(s * y) / s : kInfinity;
    }
  }

  Family family;
  double xmin, log_xmin, reference, log_reference, s;
};

ECOKERN_VECTORISED double mean_of(Transform t, const Tail& tail) {
  if (t.family == Family::kPareto) return tail.summary.mean_log - t.log_xmin;
  if (t.family == Family::kExponential) return (tail.summary.mean - t.xmin) / t.reference;
  if (t.family == Family::kWeibull) {
    const auto term = [&](Index i) { return tail.count(i) * t.weibull(tail.log_x[i]); };
    return vector::sum(tail.size, term) / tail.summary.count;
  }
  const double scale = t.s / t.reference;
  if (scale * (tail.largest() - t.xmin) <= -1) return kInfinity;
  const auto term = [&](Index i) {
    return tail.count(i) * vector::log1p(scale * (tail.x[i] - t.xmin));
  };
  return vector::sum(tail.size, term) / (t.s * tail.summary.count);
}

/// Turns values / divisor, which are values of t, into x.
ECOKERN_VECTORISED void invert_all(Transform t, double divisor, double* values, Index size) {
  const double unit = 1 / divisor;
  const auto capped_exp = [](double log_x) { return vector::exp(std::min(log_x, kLargestLog)); };
  if (t.family == Family::kPareto) {
#pragma omp simd
    for (Index i = 0; i < size; ++i) values[i] = capped_exp(t.log_xmin + values[i] * unit);
  } else if (t.family == Family::kExponential) {
#pragma omp simd
    for (Index i = 0; i < size; ++i) values[i] = t.xmin + t.reference * unit * values[i];
  } else if (t.family == Family::kWeibull) {
    const double start = vector::expm1(t.s * (t.log_xmin - t.log_reference));
#pragma omp simd
    for (Index i = 0; i < size; ++i) {
      const double power = std::max(start + t.s * unit * values[i], -1 + 0x1p-53);
      values[i] = capped_exp(t.log_reference + vector::log1p(power) / t.s);
    }
  } else {
#pragma omp simd
    for (Index i = 0; i < size; ++i) {
      const double exponent = std::min(t.s * unit * values[i], kLargestLog);
      values[i] = t.xmin + t.reference / t.s * vector::expm1(exponent);
    }
  }
}

/// ln of the integral of exp(-rate t) over [0, length], for a rate of either sign.
double log_mass(double rate, double length) {
  if (std::isinf(length)) return rate > 0 ? -std::log(rate) : kNaN;
  const double w = std::abs(rate) * length;
  if (w < 1e-300) return std::log(length);
  return std::log(-std::expm1(-w) / std::abs(rate)) + (rate < 0 ? w : 0);
}

/// The rate at which an exponential cut at `length` has this mean.
double best_rate(double mean, double length) {
  if (!(length < 50 * mean)) return 1 / mean;
  if (mean > length / 2) return -best_rate(length - mean, length);
  // The mean over the length is 1 / w - 1 / (e^w - 1) for w = rate x length. It is convex, so
  // Newton's method rises to the root.
  const double share = mean / length;
  double w = 12 * (0.5 - share);
  for (int i = 0; i < 100 && w > 1e-3; ++i) {
    const double odds = 1 / std::expm1(w);
    const double step = (1 / w - odds - share) / (1 / (w * w) - odds * (1 + odds));
    w += step;
    if (step < 1e-9 * w) break;
  }
  return w / length;
}

class Transformed final : public Model {
 public:
  explicit Transformed(const Distribution& d)
      : t_(d), rate_(d.theta[0]), length_(t_(d.xmax)), log_mass_(log_mass(rate_, length_)) {}

  [[nodiscard]] double log_at_least(double x) const override {
    const double t = t_(x);
    if (t >= length_) return kImpossible;
    return -rate_ * t + (std::isinf(length_) ? 0 : log_mass(rate_, length_ - t) - log_mass_);
  }

  [[nodiscard]] double log_density(double x) const override {
    return mean_log_density(std::log(x), t_(x));
  }

  [[nodiscard]] double log_likelihood(const Tail& tail) const override {
    return tail.summary.count * mean_log_density(tail.summary.mean_log, mean_of(t_, tail));
  }

  [[nodiscard]] double mean_log_density(double log_x, double t) const {
    return std::isinf(t) ? kImpossible : t_.log_slope(log_x, t) - rate_ * t - log_mass_;
  }

  [[nodiscard]] Pair parameters() const override {
    switch (t_.family) {
      case Family::kPareto:
        return {1 + rate_, kNaN};
      case Family::kExponential:
        return {rate_ / t_.reference, kNaN};
      case Family::kWeibull:
        return {t_.s, t_.reference * std::pow(t_.s / rate_, 1 / t_.s)};
      default:
        return {t_.s / rate_, t_.reference / rate_};
    }
  }

  [[nodiscard]] bool invert(Span<double> values) const override {
    if (std::isinf(length_)) {
      invert_all(t_, -rate_, values.begin(), values.size());
      return true;
    }
    // Measured from the end that holds the mass, so that nothing overflows.
    const double rate = std::max(std::abs(rate_), 1e-100 / length_);
    const double mass = std::expm1(-rate * length_);
    for (double& value : values) {
      const double share = rate_ < 0 ? std::exp(value) : -std::expm1(value);
      const double distance = std::min(-std::log1p(share * mass) / rate, length_);
      value = rate_ < 0 ? length_ - distance : distance;
    }
    invert_all(t_, 1, values.begin(), values.size());
    return true;
  }

 private:
  Transform t_;
  double rate_, length_, log_mass_;
};

/// Sets the best rate for the distribution's s, and returns the mean log-likelihood.
double profile(Distribution& d, const Tail& tail) {
  const Transform t(d);
  const double mean = mean_of(t, tail);
  d.theta[0] = best_rate(mean, t(d.xmax));
  if (parameter_count(d.family) == 2) d.theta[0] = std::max(d.theta[0], 1e-9 / mean);
  // Below a shape of -1 the generalised Pareto's likelihood has no maximum.
  if (d.family == Family::kGeneralizedPareto && d.theta[1] < -d.theta[0]) return kImpossible;
  return Transformed(d).mean_log_density(tail.summary.mean_log, mean);
}

/// Searches over v, where s = to_s(v).
template <class ToS>
Estimate fit_over(Distribution d, const Tail& tail, double start, double least, ToS to_s) {
  const auto value = [&](Pair v) {
    d.theta[1] = to_s(v[0]);
    return profile(d, tail);
  };
  const Maximum best = maximise({value, 1, {least, -kInfinity}}, {start, 0});
  value(best.at);
  return {d, best.converged};
}

}  // namespace

std::unique_ptr<Model> make_transformed(const Distribution& distribution) {
  return std::make_unique<Transformed>(distribution);
}

Estimate fit_transformed(Distribution d, const Tail& tail) {
  if (d.family == Family::kWeibull) {
    d.reference = std::exp(tail.summary.mean_log);
    const double unit = 1 / std::max(std::sqrt(tail.summary.variance_log),
                                     (tail.log_x[tail.size - 1] - tail.summary.mean_log) / 10);
    return fit_over(d, tail, 0.5, kLeastWeibullShape / unit, [=](double v) { return v * unit; });
  }
  d.reference = tail.summary.mean - d.xmin;
  if (d.family != Family::kGeneralizedPareto) {
    profile(d, tail);
    return {d};
  }
  // In v = ln(1 + s y_max) every value is allowed. The quartiles give the start.
  const double y_max = (tail.largest() - d.xmin) / d.reference;
  const double median = (tail.quantile(0.5) - d.xmin) / d.reference;
  const double upper = (tail.quantile(0.75) - d.xmin) / d.reference;
  const double s = median > 0 ? (upper - 2 * median) / (median * median) : 1;
  return fit_over(d, tail, std::log1p(std::max(s * y_max, -0.5)), -kInfinity,
                  [=](double v) { return v < 2 * kLargestLog ? std::expm1(v) / y_max : kNaN; });
}

}  // namespace ecokern::tails
