// Choosing the bandwidth. Plain likelihood cross-validation fails in two known ways: ties reward
// a bandwidth of zero, and one outlier demands a bandwidth that reaches it. Here ties are spread
// over the interval that they were rounded from, and held-out values are scored against the
// estimate plus a faint background that does not depend on the bandwidth.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "density/kernel_sum.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/special.hpp"
#include "runtime/vector.hpp"

namespace ecokern::density {
namespace {

constexpr Index kFolds = 5;

// The search starts at this multiple of Silverman's rule and halves, until this many steps in a
// row bring nothing or it has gone this many in all.
constexpr double kWidest = 16;
constexpr int kPatience = 3;
constexpr int kMaxHalvings = 24;

// The background is this share of a nearest-neighbour density, which follows any tail.
constexpr double kBackground = 0.2;

// Kernels narrower than this share of the rounding step show the steps as ripples.
constexpr double kLeastShareOfStep = 0.6;

/// Ascending values with positive weights.
struct Points {
  std::vector<double> x, weights;

  [[nodiscard]] Index size() const { return static_cast<Index>(x.size()); }
  [[nodiscard]] Data data() const { return {x, weights}; }
  void add(double value, double weight) {
    x.push_back(value);
    weights.push_back(weight);
  }
  [[nodiscard]] double total() const {
    return std::accumulate(weights.begin(), weights.end(), 0.0);
  }

  [[nodiscard]] double quantile(double share) const {
    double left = share * total();
    Index i = 0;
    for (; i + 1 < size() && left > weights[i]; ++i) left -= weights[i];
    return x[i];
  }

  /// Kish's number of equally weighted values that would be as informative.
  [[nodiscard]] double effective_size() const {
    return total() * total() /
           std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  }
};

Points sorted_points(const Data& data, const Bounds& bounds) {
  check_data(data, bounds);
  std::vector<Index> order(data.x.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::is_sorted(data.x.begin(), data.x.end())) {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return data.x[a] < data.x[b]; });
  }
  Points points;
  for (const Index i : order) {
    const double weight = data.weights.size() > 0 ? data.weights[i] : 1;
    if (weight > 0) points.add(data.x[i], weight);
  }
  if (!(points.x.back() - points.x.front() > 1e-130)) {
    throw InputError("the values have no spread to choose a bandwidth from: give one");
  }
  return points;
}

/// A standard deviation that outliers do not inflate.
double spread(const Points& points) {
  const double total = points.total();
  const double mean =
      std::inner_product(points.x.begin(), points.x.end(), points.weights.begin(), 0.0) / total;
  double variance = 0;
  for (Index i = 0; i < points.size(); ++i) {
    variance += points.weights[i] / total * (points.x[i] - mean) * (points.x[i] - mean);
  }
  const double sd = std::sqrt(variance / std::max(1 - 1 / points.effective_size(), 0.5));
  const double robust = (points.quantile(0.75) - points.quantile(0.25)) / 1.349;
  return robust > 0 ? std::min(sd, robust) : sd;
}

double rule_of_thumb(const Points& points) {
  return 0.9 * spread(points) * std::pow(points.effective_size(), -0.2);
}

struct Untied {
  Points points;
  double rounding_step;  ///< zero unless most values are tied
};

/// A run of equal values among evenly spaced ones was rounded, and is spread over its step. Any
/// other run becomes one heavier value, which then falls in one fold. A run far larger than its
/// neighbours is a point mass, and is first thinned to their size.
Untied untie(const Points& points, const Bounds& bounds) {
  const double noise = 1e-9 * spread(points);  // as in differences of rounded values
  std::vector<Index> starts;
  for (Index i = 0; i < points.size(); ++i) {
    if (i == 0 || points.x[i] - points.x[i - 1] > noise) starts.push_back(i);
  }
  const auto n_runs = static_cast<Index>(starts.size());
  starts.push_back(points.size());
  const auto length = [&](Index r) { return r < 0 || r >= n_runs ? 0 : starts[r + 1] - starts[r]; };
  const auto gap = [&](Index r) {
    return r < 0 || r + 1 >= n_runs ? kInfinity : points.x[starts[r + 1]] - points.x[starts[r]];
  };

  Untied result{{}, 0};
  std::vector<double> steps;
  for (Index r = 0; r < n_runs; ++r) {
    const double x = points.x[starts[r]];
    const double step = std::min(gap(r - 1), gap(r));
    const Index kept = std::min(length(r), 3 * std::max(length(r - 1), length(r + 1)));
    // Long runs are no accident, so their steps may vary, as those of the logs of counts do.
    const double tolerance = kept >= 10 ? 0.75 : 0.01;
    const auto is_step = [&](Index other) {
      return std::abs(gap(other) - step) < tolerance * step;
    };
    if (kept == 1 ||
        !((is_step(r - 1) && (is_step(r) || is_step(r - 2))) || (is_step(r) && is_step(r + 1)))) {
      const auto weights = points.weights.begin() + starts[r];
      result.points.add(x, std::accumulate(weights, weights + kept, 0.0));
      continue;
    }
    const double low = std::max(x - step / 2, bounds.lower);
    const double high = std::min(x + step / 2, bounds.upper);
    for (Index i = 0; i < kept; ++i) {
      const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(kept);
      result.points.add(low + share * (high - low), points.weights[starts[r] + i]);
    }
    steps.insert(steps.end(), kept, step);
  }
  if (static_cast<Index>(steps.size()) > result.points.size() / 2) {
    const auto middle = steps.begin() + static_cast<Index>(steps.size() / 2);
    std::nth_element(steps.begin(), middle, steps.end());
    result.rounding_step = *middle;
  }
  return result;
}

ECOKERN_VECTORISED double score(const double* density, const double* background,
                                const double* weights, Index size) {
  return vector::sum(size,
                     [=](Index i) { return weights[i] * vector::log(density[i] + background[i]); });
}

class CrossValidation {
 public:
  CrossValidation(const Points& points, const Bounds& bounds, const Execution& execution)
      : bounds_(bounds), job_(execution) {
    // A fixed shuffle of the sorted values: random folds that the input's order cannot change.
    std::vector<Index> folds(points.size());
    for (Index i = 0; i < points.size(); ++i) folds[i] = i % kFolds;
    Stream(0, 0).shuffle(Span<Index>(folds.data(), points.size()));
    std::vector<double> below{0};
    std::partial_sum(points.weights.begin(), points.weights.end(), std::back_inserter(below));
    const double least_span = 1e-6 * spread(points);
    const auto reach = static_cast<Index>(std::sqrt(static_cast<double>(points.size())) / 2);
    for (Index i = 0; i < points.size(); ++i) {
      const Index first = std::max<Index>(i - reach, 0);
      const Index last = std::min(i + reach, points.size() - 1);
      const double span = std::max(points.x[last] - points.x[first], least_span);
      const double share = (below[last + 1] - below[first]) / below.back();
      held_out_[folds[i]].add(points.x[i], points.weights[i]);
      background_[folds[i]].push_back(kBackground * share / span + 1e-300);
    }
  }

  /// Each fold's estimate is reflected on its own, so no held-out value meets its mirror image.
  double operator()(double bandwidth) {
    std::array<std::vector<Box>, kFolds> boxes;
    job_.parallel_for(kFolds, 0.02, [&](Index f) {
      boxes[f] = gather_boxes(held_out_[f].data(), bounds_, bandwidth);
    });
    std::array<double, kFolds> scores{};
    job_.parallel_for(kFolds, 0.05, [&](Index f) {
      const std::vector<Box> training = merge_all_but(boxes, f);
      const Points& test = held_out_[f];
      std::vector<double> density(test.size());
      KernelSum({bandwidth, bounds_, training}).evaluate(test.x, false, density.data());
      scores[f] = score(density.data(), background_[f].data(), test.weights.data(), test.size());
    });
    return std::accumulate(scores.begin(), scores.end(), 0.0);
  }

 private:
  static std::vector<Box> merge_all_but(const std::array<std::vector<Box>, kFolds>& boxes,
                                        Index left_out) {
    std::vector<Box> all;
    for (Index f = 0; f < kFolds; ++f) {
      if (f == left_out) continue;
      const auto added = all.insert(all.end(), boxes[f].begin(), boxes[f].end());
      std::inplace_merge(all.begin(), added, all.end(),
                         [](auto& a, auto& b) { return a.key < b.key; });
    }
    std::vector<Box> merged;
    for (const Box& box : all) {
      if (merged.empty() || merged.back().key != box.key) merged.push_back({box.key, {}});
      auto& sums = merged.back().moments;
      std::transform(sums.begin(), sums.end(), box.moments.begin(), sums.begin(), std::plus<>());
    }
    return merged;
  }

  Bounds bounds_;
  Job job_;
  std::array<Points, kFolds> held_out_;
  std::array<std::vector<double>, kFolds> background_;
};

}  // namespace

double silverman_bandwidth(const Data& data, const Bounds& bounds) {
  return rule_of_thumb(sorted_points(data, bounds));
}

double cross_validated_bandwidth(const Data& data, const Bounds& bounds,
                                 const Execution& execution) {
  const auto [points, rounding_step] = untie(sorted_points(data, bounds), bounds);
  const double least = kLeastShareOfStep * rounding_step;
  const double rule = rule_of_thumb(points);
  if (points.size() < 2 * kFolds) return std::max(rule, least);

  CrossValidation held_out_score(points, bounds, execution);
  double best = std::max(kWidest * rule, least);
  double best_score = held_out_score(best);
  const auto improves = [&](double bandwidth) {
    if (bandwidth < least) return false;
    const double found = held_out_score(bandwidth);
    if (found <= best_score) return false;
    best = bandwidth;
    best_score = found;
    return true;
  };
  double bandwidth = best;
  for (int step = 0, idle = 0; step < kMaxHalvings && (idle < kPatience || bandwidth > rule / 4);
       ++step) {
    bandwidth /= 2;
    idle = improves(bandwidth) ? 0 : idle + 1;
  }
  for (const double exponent : {0.5, 0.25, 0.125, 0.0625}) {
    const double factor = std::exp2(exponent);
    if (!improves(best * factor)) improves(best / factor);
  }
  return best;
}

}  // namespace ecokern::density
