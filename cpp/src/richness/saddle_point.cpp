// Give every bin an independent count x with probability proportional to
// exp(linear x + quadratic x (x - 1) / 2). All arrays of a cell are then equally likely, so their
// number is the probability of the cell over that of one array. With the tilt that centres the
// two sums on the cell, the local limit theorem gives the probability of the cell.
#include "richness/saddle_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/special.hpp"
#include "runtime/vector.hpp"

namespace ecokern::richness {
namespace {

constexpr int kMaxSteps = 100;
constexpr double kPanelGrowth = 1.4;

double mean_of(const Cell& cell) {
  return static_cast<double>(cell.total) / static_cast<double>(cell.bins);
}

/// The same arrays with the whole part of the mean taken from every bin. Its pairs are zero for
/// the most even array, which keeps nearly even cells free of cancellation.
Cell levelled(const Cell& cell) {
  return {cell.bins, cell.total % cell.bins, cell.pairs - min_pairs(cell.bins, cell.total)};
}

double variance_of(const Cell& cell) {
  const Cell level = levelled(cell);
  const double fraction = mean_of(level);
  return 2 * static_cast<double>(level.pairs) / static_cast<double>(cell.bins) +
         fraction * (1 - fraction);
}

}  // namespace

double criticality(const Cell& cell) {
  if (cell.total == 0 || cell.bins == 0) return 0;
  const double mean = mean_of(cell);
  return variance_of(cell) / (mean * (1 + mean));
}

/// One bin's distribution under a tilt. The two statistics a and b are measured from their
/// targets, so the saddle is the minimum of `log_sum`, where both means are zero.
struct SaddlePoint::Tilted {
  double log_sum, mean_a, mean_b, variance_a, slope, residual_b;

  [[nodiscard]] Tilt newton_step() const {
    const double quadratic = -(mean_b - slope * mean_a) / residual_b;
    return {-mean_a / variance_a - slope * quadratic, quadratic};
  }
};

SaddlePoint::SaddlePoint(const Cell& cell, Index cap) : cap_(cap) {
  if (cell.total == 0) return;
  // Weight lies around the mean and, when variance condenses, against the cap.
  const double width = 0.7 * std::min(mean_of(cell), std::sqrt(variance_of(cell)));
  const Index centre = std::min(cell.total / cell.bins, cap);
  const Index middle = centre + (cap - centre) / 2;
  if (centre > 0) add_graded_panels(centre - 1, 0, width);
  add_graded_panels(centre, middle, width);
  if (middle < cap) add_graded_panels(cap, middle + 1, width);
  while (nodes_.size() % vector::kLanes != 0) {
    nodes_.push_back(0);
    log_weights_.push_back(std::numeric_limits<double>::lowest());
  }
  for (auto* buffer : {&linear_, &quadratic_, &scratch_}) buffer->resize(nodes_.size());
}

/// Gauss's three-point rule for a sum over whole numbers.
void SaddlePoint::add_panel(Index first, Index last) {
  const auto size = static_cast<double>(last - first + 1);
  if (size <= 3) {
    for (Index x = first; x <= last; ++x) nodes_.push_back(static_cast<double>(x));
    log_weights_.resize(nodes_.size());
    return;
  }
  const double centre = static_cast<double>(first + last) / 2;
  const double offset = std::sqrt((3 * size * size - 7) / 20);
  const double outer = size * (size * size - 1) / (24 * offset * offset);
  nodes_.insert(nodes_.end(), {centre - offset, centre, centre + offset});
  log_weights_.insert(log_weights_.end(),
                      {std::log(outer), std::log(size - 2 * outer), std::log(outer)});
}

void SaddlePoint::add_graded_panels(Index from, Index to, double width) {
  const Index length = std::abs(to - from) + 1;
  width = std::max(width, 2.0);
  for (Index done = 0; done < length; width *= kPanelGrowth) {
    const Index end = std::min(length, done + static_cast<Index>(width));
    if (from <= to) {
      add_panel(from + done, from + end - 1);
    } else {
      add_panel(from - end + 1, from - done);
    }
    done = end;
  }
}

SaddlePoint::Tilt SaddlePoint::first_guess(const Cell& cell) const {
  const double mean = mean_of(cell);
  const double variance = variance_of(cell);
  const double decay = std::log1p(1 / mean);
  if (variance < mean * mean / 2) {  // normal
    const double precision = 1 / std::max(variance, 0.3);
    return {(mean_of(levelled(cell)) - 0.5) * precision, -precision};
  }
  const double excess = variance - mean * (1 + mean);
  if (excess <= 0 || cap_ < 2) return {-decay, 0};  // geometric
  // Geometric, bent upwards until the weight at the cap carries the excess variance.
  const auto cap = static_cast<double>(cap_);
  const double quadratic = std::max(0.0, decay * cap + std::log(excess / (cap * cap))) /
                           static_cast<double>(pairs_in(cap_));
  return {quadratic * std::floor(mean) - decay, quadratic};
}

SaddlePoint::Tilted SaddlePoint::evaluate(Tilt tilt) {
  const auto size = static_cast<Index>(nodes_.size());
  for (Index i = 0; i < size; ++i) {
    scratch_[i] = log_weights_[i] + tilt.linear * linear_[i] + tilt.quadratic * quadratic_[i];
  }
  // The heaviest node is added apart, so that a sum of 1 and very little keeps its digits.
  const Index top = std::max_element(scratch_.begin(), scratch_.end()) - scratch_.begin();
  const double shift = std::exchange(scratch_[top], std::numeric_limits<double>::lowest());
  const auto rest =
      vector::weighted_sums(scratch_.data(), shift, linear_.data(), quadratic_.data(), size);
  const double a = linear_[top];
  const double b = quadratic_[top];
  const double sum = 1 + rest[0];

  Tilted tilted{};
  tilted.log_sum = shift + std::log1p(rest[0]);
  tilted.mean_a = (rest[1] + a) / sum;
  tilted.mean_b = (rest[2] + b) / sum;
  constexpr double kTiny = 1e-100;
  tilted.variance_a = std::max((rest[3] + a * a) / sum - tilted.mean_a * tilted.mean_a, kTiny);
  const double covariance = (rest[4] + a * b) / sum - tilted.mean_a * tilted.mean_b;
  const double variance_b = (rest[5] + b * b) / sum - tilted.mean_b * tilted.mean_b;
  tilted.slope = covariance / tilted.variance_a;
  tilted.residual_b = std::max(variance_b - tilted.slope * covariance, 1e-13 * variance_b + kTiny);
  return tilted;
}

SaddlePoint::Count SaddlePoint::count(const Cell& cell) {
  if (largest_count(cell, cap_).empty()) return {kImpossible, 0};
  if (cell.total == 0) return {0, 0};
  const auto bins = static_cast<double>(cell.bins);
  const Cell level = levelled(cell);
  const double origin = std::floor(mean_of(cell));
  const auto a_at = [&](double x) { return x - origin - static_cast<double>(level.total) / bins; };
  const auto b_at = [&](double x) {
    return (x - origin) * (x - origin - 1) / 2 - static_cast<double>(level.pairs) / bins;
  };
  std::transform(nodes_.begin(), nodes_.end(), linear_.begin(), a_at);
  std::transform(nodes_.begin(), nodes_.end(), quadratic_.begin(), b_at);

  Tilt tilt = first_guess(cell);
  Tilted at = evaluate(tilt);
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    const Tilt step = at.newton_step();
    const double gain = -(step.linear * at.mean_a + step.quadratic * at.mean_b);
    if (bins * gain < 1e-3 / bins || gain < 1e-15 * std::abs(at.log_sum)) break;
    if (at.log_sum < -1) return {kImpossible, 0};  // an entropy cannot be negative
    for (double length = 1; steps < kMaxSteps; length /= 4, ++steps) {
      const Tilt trial{tilt.linear + length * step.linear,
                       tilt.quadratic + length * step.quadratic};
      const Tilted there = evaluate(trial);
      if (there.log_sum < at.log_sum) {
        tilt = trial;
        at = there;
        break;
      }
    }
  }

  // The added ones keep the probability below 1 where a sum hardly varies.
  const double log_spread =
      std::log1p(kTwoPi * bins * at.variance_a) + std::log1p(kTwoPi * bins * at.residual_b);
  const auto cap = static_cast<double>(cap_);
  return {bins * at.log_sum - log_spread / 2,
          bins * std::exp(tilt.linear * a_at(cap) + tilt.quadratic * b_at(cap) - at.log_sum)};
}

}  // namespace ecokern::richness
