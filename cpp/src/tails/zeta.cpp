// The discrete Pareto, P(x) = x^-alpha / zeta(alpha, xmin), with theta[0] = alpha - 1.
#include <algorithm>
#include <cmath>

#include "runtime/special.hpp"
#include "tails/model.hpp"

namespace ecokern::tails {
namespace {

// The Bernoulli numbers B(2j) over (2j)!.
constexpr std::array<double, 6> kEulerMaclaurin{
    1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600, 1.0 / 47900160, -691.0 / 1307674368000};

/// A function of alpha, with its first two derivatives.
struct Jet {
  double value, first, second;

  Jet operator*(const Jet& other) const {
    return {value * other.value, first * other.value + value * other.first,
            second * other.value + 2 * first * other.first + value * other.second};
  }
  void add(const Jet& other, double times = 1) {
    value += times * other.value;
    first += times * other.first;
    second += times * other.second;
  }
};

/// Hurwitz's zeta(1 + rate, q) times q^(1 + rate), which neither overflows nor underflows.
Jet scaled_zeta(double rate, double q) {
  const double alpha = 1 + rate;
  Jet sum{0, 0, 0};
  Jet term{1, 0, 0};
  double x = q;
  for (int k = 1; x < 10 + 1.5 * alpha; ++k) {
    sum.add(term);
    x = q + k;
    const double log_ratio = std::log1p(k / q);
    const double power = std::exp(-alpha * log_ratio);
    term = {power, -log_ratio * power, log_ratio * log_ratio * power};
    if (k > 1 && power < -1e-17 * sum.first) return sum;
  }
  const double inverse = 1 / x;
  Jet rest{x / rate + 0.5, -x / (rate * rate), 2 * x / (rate * rate * rate)};
  Jet rising{alpha * inverse, inverse, 0};
  double next = alpha + 1;
  for (const double coefficient : kEulerMaclaurin) {
    rest.add(rising, coefficient);
    if (std::abs(coefficient) * rising.value < 1e-11 * inverse) break;
    const double square = inverse * inverse;
    rising = rising * Jet{next * (next + 1) * square, (2 * next + 1) * square, 2 * square};
    next += 2;
  }
  sum.add(term * rest);
  return sum;
}

class Zeta final : public Model {
 public:
  explicit Zeta(const Distribution& d)
      : rate_(d.theta[0]), xmin_(d.xmin), sum_(scaled_zeta(rate_, xmin_).value) {}

  [[nodiscard]] double log_at_least(double x) const override {
    return std::log(scaled_zeta(rate_, x).value / sum_) - (1 + rate_) * std::log(x / xmin_);
  }

  [[nodiscard]] double log_density(double x) const override {
    return -(1 + rate_) * std::log(x / xmin_) - std::log(sum_);
  }

  [[nodiscard]] double log_likelihood(const Tail& tail) const override {
    if (rate_ <= 0) return kImpossible;
    return tail.summary.count * log_density(std::exp(tail.summary.mean_log));
  }

  [[nodiscard]] Pair parameters() const override { return {1 + rate_, kNaN}; }

 private:
  double rate_, xmin_, sum_;
};

}  // namespace

std::unique_ptr<Model> make_zeta(const Distribution& distribution) {
  return std::make_unique<Zeta>(distribution);
}

Estimate fit_zeta(Distribution d, const Tail& tail) {
  const double target = tail.summary.mean_log - std::log(d.xmin);
  double& rate = d.theta[0];
  rate = 1 / (target - std::log1p(-0.5 / d.xmin));
  // Newton's method on the log of the mean of ln(x / xmin), which is convex in the rate.
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Jet sum = scaled_zeta(rate, d.xmin);
    const double mean = -sum.first / sum.value;
    const double variance = sum.second / sum.value - mean * mean;
    const double step = std::log(mean / target) * mean / variance;
    rate = std::max(rate + step, rate / 4);
    if (std::abs(step) < 1e-6 * rate) return {d};
  }
  return {d, false};
}

}  // namespace ecokern::tails
