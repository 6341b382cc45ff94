// The exact distribution of the number of occupied bins in a cell.
#pragma once

#include <optional>
#include <vector>

#include "richness/cells.hpp"

namespace ecokern::richness {

/// `probabilities[i]` is the chance that `fewest + i` of the bins are occupied.
struct Occupancy {
  Index bins = 0;
  Index fewest = 0;
  std::vector<double> probabilities;

  [[nodiscard]] double mean_zeros() const;
  [[nodiscard]] double miss_probability(Index n_sampled) const;
};

/// Normalises weights given as logs, and drops the impossible values at either end.
Occupancy from_log_weights(Index bins, Index fewest, const std::vector<double>& log_weights);

/// For attainable cells, all from one run of the recurrence.
std::vector<Occupancy> count_occupancy(Span<const Cell> cells, Weighting weighting,
                                       const Execution& execution);

/// By listing the partitions of the cell, if that takes no more than `budget` steps.
std::optional<Occupancy> list_occupancy(const Cell& cell, Weighting weighting, Index budget);

/// For compositions in which one bin must hold all but `max_rest` individuals or fewer, and the
/// majority: by counting the other bins for each count that it may have.
std::optional<Occupancy> peel_occupancy(const Cell& cell, Index max_rest);

}  // namespace ecokern::richness
