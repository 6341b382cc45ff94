// Exact counts of arrays with no empty bin, by total, pairs and number of bins.
#pragma once

#include <functional>
#include <vector>

#include "richness/cells.hpp"

namespace ecokern::richness {

/// The weights of the arrays of `occupied` positive counts that sum to `total`, from
/// `pairs.first` to `pairs.last`, each divided by exp(log_scale(total, pairs)).
struct CountRow {
  Index total;
  Index occupied;
  Range pairs;
  const double* weights;
};

/// Doubles hold the weights of arrays with totals up to this.
constexpr Index max_counted_total(Weighting weighting) {
  return weighting == Weighting::kMultinomial ? 400 : 1000;
}

/// Throws above that limit.
void check_countable(Index total, Weighting weighting);

class Recurrence {
 public:
  Recurrence(Weighting weighting, Index max_total);

  /// Calls `consume` with the rows of at most `max_occupied` bins that meet `wanted[total]`,
  /// a range of pairs. Calls that overlap in time have different totals.
  void run(const std::vector<Range>& wanted, Index max_occupied, const Execution& execution,
           const std::function<void(const CountRow&)>& consume) const;

  /// The log of the factor that was taken out of a weight to keep it within range.
  [[nodiscard]] double log_scale(Index total, Index pairs) const {
    return log_scale_of_total_[total] - pair_tilt_ * static_cast<double>(pairs);
  }

  /// No positive weight in a row has a log further from zero than this.
  [[nodiscard]] double log_range() const;

 private:
  class Evaluation;

  [[nodiscard]] bool by_bin() const { return weighting_ == Weighting::kMultinomial; }

  template <class Visit>
  void for_each_source(Index excess, Index occupied, Visit visit) const;

  Weighting weighting_;
  Index max_total_;
  double pair_tilt_ = 0;
  std::vector<double> log_scale_of_total_;
  std::vector<double> coefficients_;
};

/// For each number of occupied bins in the range, the log of the number of ways to place them
/// among `bins`, relative to the first.
std::vector<double> log_placements(Index bins, Range occupied, Weighting weighting);

}  // namespace ecokern::richness
