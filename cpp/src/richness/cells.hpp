// Cells: the sets of count arrays that share a mean and a variance.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ecokern/richness.hpp"

namespace ecokern::richness {

/// The arrays of `bins` counts x with sum x = total and sum x (x - 1) / 2 = pairs.
struct Cell {
  Index bins;
  Index total;
  Index pairs;
};

constexpr Index pairs_in(Index count) { return count * (count - 1) / 2; }

/// The pairs of the most even array.
constexpr Index min_pairs(Index bins, Index total) {
  if (total <= bins) return 0;
  const Index level = total / bins;
  return bins * pairs_in(level) + (total % bins) * level;
}

/// The pairs of the least even array with no count above `cap`.
constexpr Index max_pairs(Index total, Index cap) {
  return total <= cap ? pairs_in(total) : total / cap * pairs_in(cap) + pairs_in(total % cap);
}

/// What is left of a cell without `copies` bins of `count` individuals each.
constexpr Cell without(const Cell& cell, Index count, Index copies = 1) {
  return {cell.bins - copies, cell.total - copies * count, cell.pairs - copies * pairs_in(count)};
}

/// A closed range of whole numbers.
struct Range {
  Index first;
  Index last;

  [[nodiscard]] bool empty() const { return first > last; }
  [[nodiscard]] Index size() const { return last - first + 1; }
};

/// Bounds on the largest count of an array in the cell, given that none exceeds `cap`.
Range largest_count(const Cell& cell, Index cap);

/// `copies` bins that each hold `count` individuals.
struct Run {
  Index count;
  Index copies;
};

/// Calls `visit` with every partition in the cell, as runs of descending count. Gives up and
/// returns false after `budget` steps.
bool for_each_partition(const Cell& cell, Index budget,
                        const std::function<void(const std::vector<Run>&)>& visit);

void check_bins(Index n_bins);

/// The attainable cell nearest to the moments, or nothing outside the feasible bounds.
std::optional<Cell> nearest_cell(const Moments& species);

}  // namespace ecokern::richness
