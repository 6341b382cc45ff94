#include "richness/occupancy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "richness/recurrence.hpp"
#include "runtime/special.hpp"

namespace ecokern::richness {
namespace {

/// Places arrays of positive counts, weighted by number of bins, among the bins of the plot.
Occupancy place(Index bins, Index fewest, std::vector<double> log_weights, Weighting weighting) {
  const Range occupied{fewest, fewest + static_cast<Index>(log_weights.size()) - 1};
  const std::vector<double> log_ways = log_placements(bins, occupied, weighting);
  for (Index i = 0; i < occupied.size(); ++i) log_weights[i] += log_ways[i];
  return from_log_weights(bins, fewest, log_weights);
}

/// The number of occupied bins in a partition, and the log of its weight among those bins.
std::pair<Index, double> weigh(const std::vector<Run>& runs, Weighting weighting) {
  Index occupied = 0;
  double log_weight = 0;
  for (const Run& run : runs) {
    occupied += run.copies;
    if (run.copies > 1) log_weight -= log_factorial(run.copies);
    if (weighting == Weighting::kMultinomial) {
      log_weight -= static_cast<double>(run.copies) * log_factorial(run.count);
    }
  }
  return {occupied, weighting == Weighting::kPartitions ? 0 : log_weight + log_factorial(occupied)};
}

/// For each cell, the log weights of its arrays of 0, 1, 2, ... positive counts.
std::vector<std::vector<double>> count_by_occupied(Span<const Cell> cells, Weighting weighting,
                                                   const Execution& execution) {
  Index max_total = 0;
  Index max_bins = 0;
  for (const Cell& cell : cells) {
    max_total = std::max(max_total, cell.total);
    max_bins = std::max(max_bins, cell.bins);
  }
  const Recurrence recurrence(weighting, max_total);

  std::vector<Range> wanted(max_total + 1, Range{pairs_in(max_total) + 1, -1});
  std::vector<std::vector<Index>> with_total(max_total + 1);
  std::vector<std::vector<double>> log_weights(cells.size());
  for (Index i = 0; i < cells.size(); ++i) {
    const auto [bins, total, pairs] = cells[i];
    wanted[total] = {std::min(wanted[total].first, pairs), std::max(wanted[total].last, pairs)};
    with_total[total].push_back(i);
    log_weights[i].assign(std::min(bins, total) + 1, total == 0 ? 0.0 : kImpossible);
  }

  recurrence.run(wanted, max_bins, execution, [&](const CountRow& row) {
    for (const Index i : with_total[row.total]) {
      const Index at = cells[i].pairs - row.pairs.first;
      if (row.occupied > cells[i].bins || at < 0 || at >= row.pairs.size()) continue;
      log_weights[i][row.occupied] =
          std::log(row.weights[at]) + recurrence.log_scale(row.total, cells[i].pairs);
    }
  });

  return log_weights;
}

void add_in_logs(double& sum, double term) {
  if (term == kImpossible) return;
  sum = std::max(sum, term) + std::log1p(std::exp(-std::abs(sum - term)));
}

}  // namespace

double Occupancy::mean_zeros() const {
  double mean = 0;
  Index zeros = bins - fewest;
  for (const double probability : probabilities) mean += probability * static_cast<double>(zeros--);
  return mean;
}

double Occupancy::miss_probability(Index n_sampled) const {
  double mean = 0;
  Index occupied = fewest;
  double miss = chance_of_none(bins, occupied, n_sampled);
  for (const double probability : probabilities) {
    mean += probability * miss;
    if (occupied + n_sampled >= bins) break;
    miss *= static_cast<double>(bins - n_sampled - occupied) / static_cast<double>(bins - occupied);
    ++occupied;
  }
  return std::min(mean, 1.0);
}

Occupancy from_log_weights(Index bins, Index fewest, const std::vector<double>& log_weights) {
  const auto possible = [](double log_weight) { return log_weight > kImpossible; };
  const auto first = std::find_if(log_weights.begin(), log_weights.end(), possible);
  if (first == log_weights.end()) throw std::logic_error("an attainable cell holds no array");
  const auto last = std::find_if(log_weights.rbegin(), log_weights.rend(), possible).base();

  std::vector<double> weights(first, last);
  const double largest = *std::max_element(first, last);
  for (double& weight : weights) weight = std::exp(weight - largest);
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return {bins, fewest + (first - log_weights.begin()), std::move(weights)};
}

std::vector<Occupancy> count_occupancy(Span<const Cell> cells, Weighting weighting,
                                       const Execution& execution) {
  std::vector<std::vector<double>> log_weights = count_by_occupied(cells, weighting, execution);
  std::vector<Occupancy> laws;
  laws.reserve(cells.size());
  for (Index i = 0; i < cells.size(); ++i) {
    laws.push_back(place(cells[i].bins, 0, std::move(log_weights[i]), weighting));
  }
  return laws;
}

std::optional<Occupancy> list_occupancy(const Cell& cell, Weighting weighting, Index budget) {
  std::vector<std::pair<Index, double>> partitions;
  const bool complete = for_each_partition(
      cell, budget, [&](const auto& runs) { partitions.push_back(weigh(runs, weighting)); });
  if (!complete || partitions.empty()) return std::nullopt;

  const auto [fewest, most] = std::minmax_element(partitions.begin(), partitions.end());
  std::vector<double> log_weights(most->first - fewest->first + 1, kImpossible);
  for (const auto& [occupied, log_weight] : partitions) {
    add_in_logs(log_weights[occupied - fewest->first], log_weight);
  }
  return place(cell.bins, fewest->first, std::move(log_weights), weighting);
}

std::optional<Occupancy> peel_occupancy(const Cell& cell, Index max_rest) {
  const Range largest = largest_count(cell, cell.total);
  const Index rest = cell.total - largest.first;
  if (largest.empty() || rest >= largest.first || rest > max_rest) return std::nullopt;

  std::vector<Cell> others;
  for (Index x = largest.first; x <= largest.last; ++x) others.push_back(without(cell, x));
  std::vector<double> log_weights(std::min(cell.bins - 1, rest) + 1, kImpossible);
  for (const auto& own : count_by_occupied(others, Weighting::kCompositions, {1, {}})) {
    for (std::size_t k = 0; k < own.size(); ++k) {
      // The largest count goes into any of k + 1 places among the others.
      add_in_logs(log_weights[k], own[k] + std::log(static_cast<double>(k + 1)));
    }
  }
  return place(cell.bins, 1, std::move(log_weights), Weighting::kCompositions);
}

}  // namespace ecokern::richness
