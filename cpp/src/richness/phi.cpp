// Chooses, for each species, how its cell is counted.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>

#include "ecokern/richness.hpp"
#include "richness/largest_bin.hpp"
#include "richness/occupancy.hpp"
#include "richness/recurrence.hpp"
#include "runtime/parallel.hpp"
#include "runtime/special.hpp"

namespace ecokern::richness {
namespace {

// Cells with few partitions or few bins are the ones that a smooth approximation suits least.
// The short budget for listing partitions takes under half a millisecond.
constexpr Index kShortListing = 20'000;
constexpr Index kLongListing = 1'000'000;
constexpr Index kFewBins = 15;

// So are small plots in which one bin holds most individuals. Counting the rest takes milliseconds.
constexpr Index kMaxBinsToPeel = 100;
constexpr Index kMaxRestToPeel = 200;

// An approximate distribution is followed down to this log of its ratio to the centre.
constexpr double kNegligibleLog = -30;
constexpr Index kTailBlock = 16;

// Bounds the memory for the distributions that one run of the recurrence fills.
constexpr Index kBatchEntries = 30'000'000;

bool may_approximate(const PhiOptions& options) {
  return options.weighting == Weighting::kCompositions && !options.exact;
}

/// An exact answer for a large total that does not need the whole recurrence.
std::optional<Occupancy> exact_shortcut(const Cell& cell, const PhiOptions& options) {
  if (cell.total <= kAlwaysExactTotal) return std::nullopt;
  const bool has_fallback = cell.total <= max_counted_total(options.weighting) ||
                            (may_approximate(options) && cell.bins > kFewBins);
  auto law = list_occupancy(cell, options.weighting, has_fallback ? kShortListing : kLongListing);
  if (law || !may_approximate(options) || cell.bins > kMaxBinsToPeel) return law;
  return peel_occupancy(cell, kMaxRestToPeel);
}

bool is_approximated(const Cell& cell, const PhiOptions& options) {
  return may_approximate(options) &&
         cell.total >
             (cell.bins > kFewBins ? kAlwaysExactTotal : max_counted_total(options.weighting));
}

/// The arrays that are empty in q given bins are the arrays of the other Q - q.
double approximate_miss(const Cell& cell, Index n_sampled) {
  const Cell unsampled{cell.bins - n_sampled, cell.total, cell.pairs};
  return n_sampled == 0 ? 1 : std::min(std::exp(log_count_ratio(unsampled, cell)), 1.0);
}

/// Applies `exact(i, occupancy)` or `approximate(i, cell)` to each species.
template <class Exact, class Approximate>
std::vector<double> evaluate(Span<const Moments> species, const PhiOptions& options,
                             const Execution& execution, Exact exact, Approximate approximate) {
  std::vector<double> values(species.size(), kNaN);
  std::vector<std::optional<Cell>> to_count(species.size());
  parallel_for(species.size(), execution, [&](Index i) {
    const std::optional<Cell> cell = nearest_cell(species[i]);
    if (!cell) return;
    if (const auto law = exact_shortcut(*cell, options)) {
      values[i] = exact(i, *law);
    } else if (is_approximated(*cell, options)) {
      values[i] = approximate(i, *cell);
    } else {
      check_countable(cell->total, options.weighting);
      to_count[i] = cell;
    }
  });

  for (Index next = 0; next < species.size();) {
    std::vector<Index> batch;
    std::vector<Cell> cells;
    for (Index entries = 0; next < species.size() && entries < kBatchEntries; ++next) {
      if (const std::optional<Cell>& cell = to_count[next]) {
        batch.push_back(next);
        cells.push_back(*cell);
        entries += 10 + std::min(cell->bins, cell->total);
      }
    }
    if (cells.empty()) break;
    const std::vector<Occupancy> laws = count_occupancy(cells, options.weighting, execution);
    for (std::size_t j = 0; j < batch.size(); ++j) values[batch[j]] = exact(batch[j], laws[j]);
  }
  return values;
}

/// The log of the chance of k + `direction` occupied bins over that of k. The arrays with k
/// occupied bins are, less one individual from each, the arrays of k bins.
double log_step(const Cell& cell, Index k, Index direction) {
  const Index low = std::min(k, k + direction);
  if (low < 1 || low >= std::min(cell.bins, cell.total)) return kImpossible;
  const auto thinned = [&](Index bins) {
    return Cell{bins, cell.total - bins, cell.pairs - (cell.total - bins)};
  };
  const double log_ways = log_placements(cell.bins, {low, low + 1}, Weighting::kCompositions)[1];
  return static_cast<double>(direction) * log_ways +
         log_count_ratio(thinned(k + direction), thinned(k));
}

Occupancy approximate_occupancy(const Cell& cell, const Execution& execution) {
  const double zeros = static_cast<double>(cell.bins) * approximate_miss(cell, 1);
  const Index centre = std::clamp<Index>(cell.bins - std::llround(zeros), 1, cell.total);
  Job job(execution);
  const auto tail = [&](Index direction) {
    std::vector<double> log_weights{0};
    while (log_weights.back() > kNegligibleLog) {
      const auto done = static_cast<Index>(log_weights.size());
      log_weights.resize(done + kTailBlock);
      job.parallel_for(kTailBlock, 0, [&](Index i) {
        log_weights[done + i] = log_step(cell, centre + direction * (done - 1 + i), direction);
      });
      std::partial_sum(log_weights.begin() + done - 1, log_weights.end(),
                       log_weights.begin() + done - 1);
    }
    return log_weights;
  };
  std::vector<double> log_weights = tail(-1);
  const Index fewest = centre + 1 - static_cast<Index>(log_weights.size());
  std::reverse(log_weights.begin(), log_weights.end());
  const std::vector<double> upper = tail(+1);
  log_weights.insert(log_weights.end(), upper.begin() + 1, upper.end());
  return from_log_weights(cell.bins, fewest, log_weights);
}

}  // namespace

std::vector<double> phi(Span<const Moments> species, const PhiOptions& options,
                        const Execution& execution) {
  return evaluate(
      species, options, execution, [](Index, const Occupancy& law) { return law.mean_zeros(); },
      [](Index, const Cell& cell) {
        return static_cast<double>(cell.bins) * approximate_miss(cell, 1);
      });
}

std::vector<double> miss_probability(Span<const Moments> species, Span<const Index> n_sampled,
                                     const PhiOptions& options, const Execution& execution) {
  if (n_sampled.size() != species.size()) throw InputError("n_sampled needs a value per species");
  for (Index i = 0; i < species.size(); ++i) {
    if (n_sampled[i] < 0 || n_sampled[i] > species[i].n_bins) {
      throw InputError("n_sampled must be between 0 and n_bins (" +
                       std::to_string(species[i].n_bins) + "), not " +
                       std::to_string(n_sampled[i]));
    }
  }
  return evaluate(
      species, options, execution,
      [&](Index i, const Occupancy& law) { return law.miss_probability(n_sampled[i]); },
      [&](Index i, const Cell& cell) { return approximate_miss(cell, n_sampled[i]); });
}

std::vector<std::uint8_t> is_exact(Span<const Moments> species, const PhiOptions& options,
                                   const Execution& execution) {
  std::vector<std::uint8_t> exact(species.size());
  parallel_for(species.size(), execution, [&](Index i) {
    const std::optional<Cell> cell = nearest_cell(species[i]);
    exact[i] = !cell || !is_approximated(*cell, options) || exact_shortcut(*cell, options) ? 1 : 0;
  });
  return exact;
}

ZeroDistribution zero_distribution(const Moments& species, const PhiOptions& options,
                                   const Execution& execution) {
  const std::optional<Cell> cell = nearest_cell(species);
  if (!cell) throw InputError("no array of counts has this mean and variance");
  std::optional<Occupancy> law = exact_shortcut(*cell, options);
  const bool exact = law || !is_approximated(*cell, options);
  if (!exact) law = approximate_occupancy(*cell, execution);
  if (!law) law = count_occupancy({&*cell, 1}, options.weighting, execution).front();
  const std::vector<double>& probabilities = law->probabilities;
  return {cell->bins - law->fewest - static_cast<Index>(probabilities.size()) + 1,
          {probabilities.rbegin(), probabilities.rend()},
          exact};
}

}  // namespace ecokern::richness
