// Distances between a tail and a distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/special.hpp"
#include "tails/model.hpp"

namespace ecokern::tails {

/// P(X >= x) and P(X > x) at one of the tail's values.
struct Survival {
  double at_least, above;
};

/// Gives the survival at the tail's j-th value.
class ModelSurvival {
 public:
  ModelSurvival(const Distribution& distribution, const Tail& tail)
      : model_(make_model(distribution)), distribution_(distribution), x_(tail.x) {}

  Survival operator()(Index j) const {
    const double x = x_[j];
    const double at_least = std::exp(model_->log_at_least(x));
    if (!distribution_.discrete) return {at_least, at_least};
    return {at_least, x < distribution_.xmax ? std::exp(model_->log_at_least(x + 1)) : 0};
  }

 private:
  std::unique_ptr<Model> model_;
  Distribution distribution_;
  const double* x_;
};

/// The Kolmogorov-Smirnov distance on both sides of every step. Both curves fall, so two
/// evaluated values bound the gap between them, and most values are never evaluated.
class KsDistance {
 public:
  struct Worst {
    double distance;
    Index at;
  };

  /// The gap between the curves at the j-th of the values that `below` counts.
  static double gap(const double* below, Index size, Index j, double unit, Survival model) {
    return std::max(std::abs((below[size] - below[j]) * unit - model.at_least),
                    std::abs((below[size] - below[j + 1]) * unit - model.above));
  }

  /// Stops at the first gap found above `enough`, looking coarsely before finely.
  template <class SurvivalAt>
  Worst operator()(const double* below, Index size, const SurvivalAt& survival,
                   double enough = kInfinity) {
    const double unit = 1 / (below[size] - below[0]);
    Worst worst{0, 0};
    stretches_.assign(1, {0, size, 1, 0});
    for (std::size_t next = 0; next < stretches_.size() && worst.distance <= enough; ++next) {
      const auto [begin, end, highest, lowest] = stretches_[next];
      const double bound = std::max((below[size] - below[begin]) * unit - lowest,
                                    highest - (below[size] - below[end]) * unit);
      if (bound <= worst.distance) continue;
      const Index j = (begin + end) / 2;
      const Survival model = survival(j);
      const double distance = gap(below, size, j, unit, model);
      if (std::isnan(distance)) return {kInfinity, j};
      if (distance > worst.distance) worst = {distance, j};
      if (begin < j) stretches_.emplace_back(begin, j, highest, model.at_least);
      if (j + 1 < end) stretches_.emplace_back(j + 1, end, model.above, lowest);
    }
    return worst;
  }

 private:
  /// Values in [begin, end), whose survivals lie between the two given.
  struct Stretch {
    Stretch(Index from, Index to, double high, double low)
        : begin(from), end(to), highest(high), lowest(low) {}
    Index begin, end;
    double highest, lowest;
  };

  std::vector<Stretch> stretches_;
};

double distance(Statistic statistic, const Distribution& distribution, const Tail& tail);

}  // namespace ecokern::tails
