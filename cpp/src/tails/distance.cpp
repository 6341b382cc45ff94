#include "tails/distance.hpp"

namespace ecokern::tails {
namespace {

/// An antiderivative in s of (level - s)^2, over s (1 - s) for Anderson and Darling's weight.
/// That weight is infinite at an end of the support, where a searched xmin always puts a value,
/// so it is held at the value that it has half an observation from the end.
class SquaredGap {
 public:
  SquaredGap(bool weighted, double count) : weighted_(weighted), edge_(0.5 / count) {}

  [[nodiscard]] double integral(double level, double from, double to) const {
    if (!weighted_) return cubic(level, from, to);
    const auto inside = [&](double s) { return std::clamp(s, edge_, 1 - edge_); };
    const double low = inside(from);
    const double high = inside(to);
    const double outside = cubic(level, from, to) - cubic(level, low, high);
    return outside / (edge_ * (1 - edge_)) + low - high + level * level * std::log(high / low) +
           (1 - level) * (1 - level) * std::log((1 - low) / (1 - high));
  }

  [[nodiscard]] double at(double level, double s) const {
    const double inside = std::clamp(s, edge_, 1 - edge_);
    return (level - s) * (level - s) / (weighted_ ? inside * (1 - inside) : 1);
  }

 private:
  static double cubic(double level, double from, double to) {
    const double a = from - level;
    const double b = to - level;
    return (b * b * b - a * a * a) / 3;
  }

  bool weighted_;
  double edge_;
};

/// n times the integral of the squared gap against the model. A discrete value that was seen
/// adds its probability times the gap between the middles of the two steps.
double integrated_gap(const SquaredGap& gap, const ModelSurvival& survival, const Tail& tail) {
  const double n = tail.summary.count;
  double sum = 0;
  double previous = 1;
  for (Index j = 0; j < tail.size; ++j) {
    const auto [at_least, above] = survival(j);
    const double level = (tail.below[tail.size] - tail.below[j]) / n;
    sum += gap.integral(level, at_least, previous);
    sum += (at_least - above) * gap.at(level - tail.count(j) / (2 * n), (at_least + above) / 2);
    previous = above;
  }
  return n * (sum + gap.integral(0, 0, previous));
}

}  // namespace

double distance(Statistic statistic, const Distribution& distribution, const Tail& tail) {
  const ModelSurvival survival(distribution, tail);
  if (statistic == Statistic::kKolmogorovSmirnov) {
    return KsDistance()(tail.below, tail.size, survival).distance;
  }
  const SquaredGap gap(statistic == Statistic::kAndersonDarling, tail.summary.count);
  return integrated_gap(gap, survival, tail);
}

}  // namespace ecokern::tails
