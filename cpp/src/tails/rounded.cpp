// Discrete families that round a continuous variable to the nearest whole number.
#include <algorithm>
#include <cmath>

#include "runtime/special.hpp"
#include "tails/maximise.hpp"
#include "tails/model.hpp"

namespace ecokern::tails {
namespace {

Distribution before_rounding(Distribution d) {
  d.discrete = false;
  d.xmin -= 0.5;
  d.xmax += 0.5;
  return d;
}

class Rounded final : public Model {
 public:
  explicit Rounded(const Distribution& d) : base_(make_model(before_rounding(d))) {}

  [[nodiscard]] double log_at_least(double x) const override {
    return base_->log_at_least(x - 0.5);
  }

  [[nodiscard]] double log_density(double x) const override {
    return log_between(x, log_at_least(x), log_at_least(x + 1));
  }

  [[nodiscard]] double log_likelihood(const Tail& tail) const override {
    double sum = 0;
    double next = 0;
    for (Index i = 0; i < tail.size; ++i) {
      const double x = tail.x[i];
      const double own = i > 0 && tail.x[i - 1] + 1 == x ? next : log_at_least(x);
      next = log_at_least(x + 1);
      sum += tail.count(i) * log_between(x, own, next);
    }
    return sum;
  }

  [[nodiscard]] Pair parameters() const override { return base_->parameters(); }

 private:
  /// Where the difference would lose its digits, the density barely changes across the interval.
  [[nodiscard]] double log_between(double x, double own, double next) const {
    if (own == kImpossible) return own;
    const bool cancels = own - next < (x > 1e3 ? 1e-5 : 1e-10) * (1 - own);
    return cancels ? base_->log_density(x) : own + std::log(-std::expm1(next - own));
  }

  std::unique_ptr<Model> base_;
};

}  // namespace

std::unique_ptr<Model> make_rounded(const Distribution& distribution) {
  return std::make_unique<Rounded>(distribution);
}

Estimate fit_rounded(Distribution d, const Tail& tail) {
  const Distribution start = maximum_likelihood(before_rounding(d), tail).distribution;
  d.reference = start.reference;
  d.theta = start.theta;
  if (d.family == Family::kExponential && std::isinf(d.xmax)) {  // geometric
    d.theta[0] = d.reference * std::log1p(1 / (tail.summary.mean - d.xmin));
    return {d};
  }
  const auto value = [&](Pair theta) {
    d.theta = theta;
    return Rounded(d).log_likelihood(tail) / tail.summary.count;
  };
  const Maximum best =
      maximise({value, parameter_count(d.family), lower_bounds(d, tail)}, start.theta);
  d.theta = best.at;
  return {d, best.converged};
}

}  // namespace ecokern::tails
