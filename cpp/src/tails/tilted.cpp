// Families in which a = ln(x / reference) has a density proportional to exp(p a - c b(a)), for
// theta = (p, c). The lognormal has b = a^2. The gamma and the Pareto with a cutoff have
// b = e^a - 1 - a, and the discrete bounded Pareto has c = 0. The density is log-concave and the
// log-likelihood concave, so one quadrature and one Newton iteration serve them all.
#include <algorithm>
#include <cmath>

#include "runtime/special.hpp"
#include "tails/model.hpp"
#include "tails/quadrature.hpp"

namespace ecokern::tails {
namespace {

constexpr double kLeastGammaShape = 1e-9;

Shape shape_of(const Distribution& d) {
  return {d.family == Family::kLognormal, d.theta[0], d.theta[1]};
}

/// The tail's means of a and b.
Pair targets(const Distribution& d, const Summary& summary) {
  const double a = summary.mean_log - std::log(d.reference);
  if (d.family == Family::kLognormal) return {a, summary.variance_log + a * a};
  // For values that barely differ, the mean of b is lost to rounding but is half the variance.
  const double b = summary.mean / d.reference - 1 - a;
  return {a, summary.variance_log < 1e-10 ? summary.variance_log / 2 : b};
}

/// ln of the integral of the lognormal's exp(shape) from a on, through Mills's ratio.
double log_normal_mass(Shape shape, double a) {
  const double sigma = 1 / std::sqrt(2 * shape.c);
  const double z = (2 * shape.c * a - shape.p) * sigma;
  if (z > 25) {
    const double r = 1 / (z * z);
    const double series = 1 - r * (1 - r * (3 - r * (15 - r * (105 - r * 945))));
    return shape(a) + std::log(sigma * series / z);
  }
  const double peak = shape.p * shape.p / (4 * shape.c);
  return peak + std::log(sigma * std::sqrt(kTwoPi) * std::erfc(z / std::sqrt(2.0)) / 2);
}

class Tilted final : public Model {
 public:
  explicit Tilted(const Distribution& d)
      : d_(d), shape_(shape_of(d)), log_mass_(log_mass(d.xmin)) {}

  [[nodiscard]] double log_at_least(double x) const override {
    return std::min(log_mass(x) - log_mass_, 0.0);
  }

  [[nodiscard]] double log_density(double x) const override {
    return shape_(std::log(x / d_.reference)) - std::log(x) - log_mass_;
  }

  [[nodiscard]] double log_likelihood(const Tail& tail) const override {
    const auto [a, b] = targets(d_, tail.summary);
    return tail.summary.count * (shape_.p * a - shape_.c * b - tail.summary.mean_log - log_mass_);
  }

  [[nodiscard]] Pair parameters() const override {
    const auto [quadratic, p, c] = shape_;
    if (quadratic) return {std::log(d_.reference) + p / (2 * c), 1 / std::sqrt(2 * c)};
    if (d_.family == Family::kGamma) return {p + c, c / d_.reference};
    return {1 - p - c, d_.family == Family::kCutoffPareto ? c / d_.reference : kNaN};
  }

 private:
  [[nodiscard]] double log_mass(double from) const {
    if (shape_.quadratic && std::isinf(d_.xmax)) {
      return log_normal_mass(shape_, std::log(from / d_.reference));
    }
    return integrate(shape_, d_, from).log_mass;
  }

  Distribution d_;
  Shape shape_;
  double log_mass_;
};

/// Newton's method on the mean log-likelihood, in both parameters or along one line.
class Ascent {
 public:
  Ascent(const Distribution& d, const Tail& tail) : d_(d), target_(targets(d, tail.summary)) {}

  /// With `line`, theta moves only in that direction.
  bool run(Pair start, std::optional<Pair> line, double least_c) {
    d_.theta = start;
    at_ = moments(d_);
    for (int iteration = 0; iteration < 200; ++iteration) {
      const Pair gradient{target_[0] - at_.mean_a, at_.mean_b - target_[1]};
      const Pair step = newton_step(gradient, line, least_c);
      const double gain = step[0] * gradient[0] + step[1] * gradient[1];
      if (!(gain > 1e-18) || !take(step, gain)) return gain < 1e-8;
      if (gain < 1e-10) return true;
    }
    return false;
  }

  [[nodiscard]] const Distribution& distribution() const { return d_; }
  [[nodiscard]] bool wants_more_curvature() const { return at_.mean_b > target_[1]; }

 private:
  static Moments moments(const Distribution& d) { return integrate(shape_of(d), d, d.xmin); }

  [[nodiscard]] double value(const Distribution& d, const Moments& moments) const {
    return d.theta[0] * target_[0] - d.theta[1] * target_[1] - moments.log_mass;
  }

  [[nodiscard]] Pair newton_step(Pair gradient, std::optional<Pair> line, double least_c) const {
    const double c = d_.theta[1];
    const auto limited = [&](double step) { return std::max(step, std::max(c / 30, least_c) - c); };
    if (line) {
      const auto [u, v] = *line;
      const double curvature =
          u * u * at_.variance_a + (v == 0 ? 0 : v * (v * at_.variance_b - 2 * u * at_.covariance));
      const double length = (u * gradient[0] + v * gradient[1]) / curvature;
      const double allowed = v == 0 ? length : limited(length * v) / v;
      return {allowed * u, allowed * v};
    }
    const double slope = at_.covariance / at_.variance_a;
    const double step_c =
        limited((gradient[1] + slope * gradient[0]) / (at_.variance_b - slope * at_.covariance));
    return {gradient[0] / at_.variance_a + slope * step_c, step_c};
  }

  bool take(Pair step, double gain) {
    for (int shrinks = 0; shrinks < 20; ++shrinks) {
      const double length = std::pow(3.0, -shrinks);
      Distribution trial = d_;
      trial.theta = {d_.theta[0] + length * step[0], d_.theta[1] + length * step[1]};
      const Moments there = moments(trial);
      // A gain below the quadrature's error cannot be seen, and is near enough to trust.
      if (value(trial, there) > value(d_, at_) - (gain < 1e-7 ? 1e-7 : 0)) {
        d_ = trial;
        at_ = there;
        return true;
      }
    }
    return false;
  }

  Distribution d_;
  Pair target_;
  Moments at_{};
};

}  // namespace

std::unique_ptr<Model> make_tilted(const Distribution& distribution) {
  return std::make_unique<Tilted>(distribution);
}

double least_curvature(const Distribution& d, const Tail& tail) {
  return (d.family == Family::kLognormal ? 1e-10 : 1e-30) / targets(d, tail.summary)[1];
}

Estimate fit_tilted(Distribution d, const Tail& tail) {
  d.reference = std::exp(tail.summary.mean_log);
  Ascent ascent(d, tail);
  const bool is_pareto = parameter_count(d.family) == 1;
  const double least_c = is_pareto ? 0 : least_curvature(d, tail);
  if (d.xmin > 0 && d.family != Family::kGamma) {
    const double p = -1 / std::log(d.reference / (d.xmin - (d.discrete ? 0.5 : 0)));
    const bool converged = ascent.run({p, least_c}, Pair{1, 0}, least_c);
    if (is_pareto) return {ascent.distribution(), converged};
    if (!ascent.wants_more_curvature()) return {ascent.distribution(), false};
  }
  const double c = 1 / (2 * targets(d, tail.summary)[1]);
  const bool converged = ascent.run({0, c}, std::nullopt, least_c);
  const Pair theta = ascent.distribution().theta;
  if (d.family != Family::kGamma || theta[0] + theta[1] > kLeastGammaShape) {
    return {ascent.distribution(), converged};
  }
  ascent.run({kLeastGammaShape - c, c}, Pair{-1, 1}, least_c);
  return {ascent.distribution(), false};
}

}  // namespace ecokern::tails
