#include "richness/cells.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace ecokern::richness {
namespace {

constexpr Index kMaxBins = 1'000'000'000;
constexpr Index kMaxTotal = 100'000'000;

// Enough to settle every cell that the recurrence can count. Only plots of three or four bins
// with far larger totals exhaust it, and there the gaps between cells are negligible.
constexpr Index kSearchBudget = 100'000;

/// The first value in the range for which the monotone `holds` is true, or one past the last.
template <class Predicate>
Index first_where(Range range, Predicate holds) {
  while (!range.empty()) {
    const Index middle = range.first + (range.last - range.first) / 2;
    if (holds(middle)) {
      range.last = middle - 1;
    } else {
      range.first = middle + 1;
    }
  }
  return range.first;
}

/// As largest_count, for arrays whose pairs may exceed the cell's by up to `slack`.
Range largest_count_within(const Cell& cell, Index slack, Index cap) {
  const Range all{(cell.total + cell.bins - 1) / cell.bins, std::min(cap, cell.total)};
  const Index first =
      first_where(all, [&](Index x) { return max_pairs(cell.total, x) >= cell.pairs; });
  const Index end = first_where({first, all.last}, [&](Index x) {
    return pairs_in(x) + min_pairs(cell.bins - 1, cell.total - x) > cell.pairs + slack;
  });
  return {first, end - 1};
}

/// A depth-first walk over the partitions whose pairs are within `slack` above the cell's.
template <class Visit>
class PartitionWalk {
 public:
  PartitionWalk(Index slack, Index budget, Visit visit)
      : slack_(slack), budget_(budget), visit_(visit) {}

  /// False if the budget ran out or `visit` returned false.
  bool descend(const Cell& cell, Index cap) {
    if (--budget_ < 0) return false;
    if (cell.total == 0) return cell.pairs > 0 || cell.pairs + slack_ < 0 || visit_(runs_);
    const Range counts = largest_count_within(cell, slack_, cap);
    for (Index x = counts.last; x >= counts.first; --x) {
      if (--budget_ < 0) return false;
      const Range copies = copies_of_largest(cell, x);
      for (Index m = copies.last; m >= copies.first; --m) {
        runs_.push_back({x, m});
        if (!descend(without(cell, x, m), x - 1)) return false;
        runs_.pop_back();
      }
    }
    return true;
  }

 private:
  [[nodiscard]] Range copies_of_largest(const Cell& cell, Index x) const {
    const Range all{std::max<Index>(1, cell.total - cell.bins * (x - 1)),
                    std::min(cell.bins, cell.total / x)};
    const Index first = first_where(all, [&](Index m) {
      const Cell rest = without(cell, x, m);
      return max_pairs(rest.total, x - 1) >= rest.pairs;
    });
    const Index end = first_where({first, all.last}, [&](Index m) {
      const Cell rest = without(cell, x, m);
      return min_pairs(rest.bins, rest.total) > rest.pairs + slack_;
    });
    return {first, end - 1};
  }

  Index slack_;
  Index budget_;
  Visit visit_;
  std::vector<Run> runs_;
};

bool any_attainable(Index bins, Index total, Range pairs) {
  PartitionWalk walk(pairs.last - pairs.first, kSearchBudget,
                     [](const std::vector<Run>& /*runs*/) { return false; });
  return !walk.descend({bins, total, pairs.first}, total);
}

/// The distance to the first attainable number of pairs from `start` on, in steps of
/// `direction`. The most and the least even arrays end the search.
Index distance_to_attainable(const Cell& start, Index direction) {
  const auto found_within = [&](Index distance) {
    const Index end = start.pairs + direction * distance;
    return any_attainable(start.bins, start.total,
                          {std::min(start.pairs, end), std::max(start.pairs, end)});
  };
  Range distances{0, 0};
  while (!found_within(distances.last)) distances = {distances.last + 1, 2 * distances.last + 1};
  return first_where({distances.first, distances.last - 1}, found_within);
}

bool feasible(double bins, double mean, double variance) {
  const double fraction = mean - std::floor(mean);
  // Variances are often computed as E[x^2] - mean^2, sometimes in single precision.
  const double rounding = 1e-6 * variance + 1e-12 * mean * mean;
  return mean >= 0 && variance >= fraction * (1 - fraction) - rounding &&
         variance <= mean * mean * (bins - 1) + rounding;
}

}  // namespace

Range largest_count(const Cell& cell, Index cap) {
  if (cell.total == 0 && cell.pairs == 0 && cell.bins >= 0) return {0, 0};
  if (cell.total <= 0 || cell.bins <= 0) return {1, 0};
  return largest_count_within(cell, 0, cap);
}

bool for_each_partition(const Cell& cell, Index budget,
                        const std::function<void(const std::vector<Run>&)>& visit) {
  PartitionWalk walk(0, budget, [&](const std::vector<Run>& runs) {
    visit(runs);
    return true;
  });
  return walk.descend(cell, cell.total);
}

void check_bins(Index n_bins) {
  if (n_bins < 1 || n_bins > kMaxBins) {
    throw InputError("n_bins must be between 1 and 1e9, not " + std::to_string(n_bins));
  }
}

std::optional<Cell> nearest_cell(const Moments& species) {
  check_bins(species.n_bins);
  if (!std::isfinite(species.mean) || !std::isfinite(species.variance)) {
    throw InputError("mean and variance must be finite");
  }
  const auto bins = static_cast<double>(species.n_bins);
  const double total = std::round(bins * species.mean);
  if (species.mean < 0 || !(feasible(bins, species.mean, species.variance) ||
                            feasible(bins, total / bins, species.variance))) {
    return std::nullopt;
  }
  if (total > kMaxTotal) {
    throw InputError("n_bins x mean exceeds the limit of 1e8 individuals: use a smaller plot");
  }

  Cell below{species.n_bins, static_cast<Index>(total), 0};
  const double pairs = std::clamp((bins * species.variance + total * total / bins - total) / 2,
                                  static_cast<double>(min_pairs(below.bins, below.total)),
                                  static_cast<double>(pairs_in(below.total)));
  below.pairs = std::llround(pairs);
  if (any_attainable(below.bins, below.total, {below.pairs, below.pairs})) return below;
  Cell above = below;
  below.pairs -= distance_to_attainable(below, -1);
  above.pairs += distance_to_attainable(above, +1);
  return 2 * pairs <= static_cast<double>(below.pairs + above.pairs) ? below : above;
}

}  // namespace ecokern::richness
