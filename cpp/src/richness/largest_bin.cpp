// Bins cannot share a variance above M (1 + M): the excess condenses into one of them, and the
// local limit theorem fails. Given the largest count x it holds again for the other bins, so
// count(Q, N, T) = Q sum_x count(Q - 1, N - x, T - x (x - 1) / 2; no bin above x).
#include "richness/largest_bin.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <vector>

#include "richness/saddle_point.hpp"
#include "runtime/special.hpp"

namespace ecokern::richness {
namespace {

// Below this criticality no bin stands out, and one saddle point serves.
constexpr double kEvenCriticality = 0.3;
// Above this one the other bins condense in turn, and the second largest is summed over too.
constexpr double kCondensedCriticality = 1.2;

// Shares of the sum that may lie between two nodes, or on a node whose second bin is not summed.
constexpr double kUnresolvedShare = 0.04;
constexpr double kUnresolvedShareOfSecond = 0.15;
constexpr double kCondensedShare = 0.02;
constexpr std::size_t kMaxNodes = 100;

// Congruences change a count by about 2^(-Q/2).
constexpr Index kMaxBinsForCongruences = 20;

using Cells = std::array<Cell, 2>;
using LogCounts = std::array<double, 2>;

Cells without(const Cells& cells, Index x) { return {without(cells[0], x), without(cells[1], x)}; }

/// With `below_largest`, the bins lie under a largest one of `cap`. An array in which m of them
/// tie with it is met m + 1 times, and m is taken to be Poisson.
LogCounts saddle_counts(const Cells& cells, Index cap, bool below_largest) {
  const Range largest = largest_count(cells[0], cap);
  if (largest.empty()) return {kImpossible, kImpossible};
  SaddlePoint saddle(cells[0], largest.last);
  LogCounts counts{};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [log_count, ties] = saddle.count(cells[i]);
    const bool tied = below_largest && largest.last == cap && ties > 1e-9;
    counts[i] = log_count + (tied ? std::log(-std::expm1(-ties) / ties) : 0);
  }
  return counts;
}

/// The trapezoid rule over the largest count, on nodes added where the terms are large.
class LargestBinSum {
 public:
  LargestBinSum(const Cells& cells, Index cap, bool is_second)
      : cells_(cells), is_second_(is_second) {
    const Range range = largest_count(cells[0], cap);
    if (range.empty()) return;
    nodes_.push_back(node_at(range.first));
    if (range.size() > 2) nodes_.push_back(node_at((range.first + range.last) / 2));
    if (range.size() > 1) nodes_.push_back(node_at(range.last));
  }

  LogCounts total() {
    LogCounts sums = weigh_nodes();
    while (split_a_gap() || sum_a_second_bin()) sums = weigh_nodes();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += std::log(static_cast<double>(std::max<Index>(cells_[i].bins, 0)));
    }
    return sums;
  }

 private:
  struct Node {
    Index x;
    LogCounts counts;
    bool condensed;
    double width = 0;
    double share = 0;  // of either sum, per unit of width
  };

  [[nodiscard]] Node node_at(Index x) const {
    const Cells rest = without(cells_, x);
    return {x, saddle_counts(rest, x, true),
            !is_second_ && criticality(rest[0]) > kCondensedCriticality};
  }

  LogCounts weigh_nodes() {
    for (std::size_t j = 0; j < nodes_.size(); ++j) {
      const Index before = j > 0 ? nodes_[j - 1].x : nodes_[j].x - 1;
      const Index after = j + 1 < nodes_.size() ? nodes_[j + 1].x : nodes_[j].x + 1;
      nodes_[j].width = static_cast<double>(after - before) / 2;
      nodes_[j].share = 0;
    }
    LogCounts sums{kImpossible, kImpossible};
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (const Node& node : nodes_) sums[i] = std::max(sums[i], node.counts[i]);
      if (sums[i] == kImpossible) continue;
      double sum = 0;
      for (const Node& node : nodes_) sum += node.width * std::exp(node.counts[i] - sums[i]);
      sums[i] += std::log(sum);
      for (Node& node : nodes_)
        node.share = std::max(node.share, std::exp(node.counts[i] - sums[i]));
    }
    return sums;
  }

  bool split_a_gap() {
    double worst = is_second_ ? kUnresolvedShareOfSecond : kUnresolvedShare;
    auto after = nodes_.end();
    for (std::size_t j = 1; j < nodes_.size(); ++j) {
      const Index gap = nodes_[j].x - nodes_[j - 1].x - 1;
      const double share =
          static_cast<double>(gap) * std::max(nodes_[j - 1].share, nodes_[j].share);
      if (share <= worst) continue;
      worst = share;
      after = nodes_.begin() + static_cast<Index>(j);
    }
    if (after == nodes_.end() || nodes_.size() >= kMaxNodes) return false;
    nodes_.insert(after, node_at(((after - 1)->x + after->x) / 2));
    return true;
  }

  bool sum_a_second_bin() {
    const auto at_stake = [](const Node& node) {
      return node.condensed ? node.share * node.width : 0;
    };
    const auto worst = std::max_element(
        nodes_.begin(), nodes_.end(), [&](auto& a, auto& b) { return at_stake(a) < at_stake(b); });
    if (worst == nodes_.end() || at_stake(*worst) <= kCondensedShare) return false;
    worst->counts = LargestBinSum(without(cells_, worst->x), worst->x, true).total();
    worst->condensed = false;
    return true;
  }

  Cells cells_;
  bool is_second_;
  std::vector<Node> nodes_;
};

/// How much more often than on average the total and the pairs of widely spread counts take the
/// cell's residues: the singular series of the circle method, cut at the prime 7.
double log_congruence_factor(const Cell& cell) {
  if (cell.bins < 1 || cell.bins > kMaxBinsForCongruences) return 0;
  double factor = 1;
  for (const Index modulus : {8, 9, 5, 7}) {
    std::vector<std::complex<double>> roots(modulus);
    for (Index i = 0; i < modulus; ++i) {
      roots[i] = std::polar(1.0, kTwoPi * static_cast<double>(i) / static_cast<double>(modulus));
    }
    double density = 0;
    for (Index frequency = 0; frequency < modulus * modulus; ++frequency) {
      const auto wave = [&](Index total, Index pairs) {
        return roots[(frequency / modulus * total + frequency % modulus * pairs) % modulus];
      };
      std::complex<double> one_bin = 0;
      for (Index x = 0; x < 2 * modulus; ++x) one_bin += wave(x, pairs_in(x));
      one_bin /= static_cast<double>(2 * modulus);
      std::complex<double> term = std::conj(wave(cell.total, cell.pairs));
      for (Index bin = 0; bin < cell.bins; ++bin) term *= one_bin;
      density += term.real();
    }
    factor *= std::max(density, 1e-3);
  }
  return std::log(factor);
}

}  // namespace

double log_count_ratio(const Cell& other, const Cell& cell) {
  if (largest_count(other, other.total).empty()) return kImpossible;
  const Cells cells{cell, other};
  LogCounts counts{kImpossible, kImpossible};
  if (criticality(cell) >= kEvenCriticality)
    counts = LargestBinSum(cells, cell.total, false).total();
  if (counts[0] == kImpossible) counts = saddle_counts(cells, cell.total, false);
  if (counts[0] == kImpossible) return kImpossible;
  return counts[1] - counts[0] + log_congruence_factor(other) - log_congruence_factor(cell);
}

}  // namespace ecokern::richness
