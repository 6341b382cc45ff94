#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "ecokern/richness.hpp"
#include "richness/recurrence.hpp"
#include "runtime/memory.hpp"
#include "runtime/vector.hpp"

namespace ecokern::richness {
namespace {

constexpr Index kMaxTableTotal = 400;

// Doubles reach from e^-708 to e^709. The rest is room for sums and for up to 1e9 zeros.
constexpr double kUsableLog = 670;

using Bins = float;  // a number of bins; floats compare in full-width vectors on every CPU
constexpr Bins kNoBins = std::numeric_limits<Bins>::max();

ECOKERN_VECTORISED void add_row(const double* weights, Index size, double factor, double zeros,
                                Bins occupied, double* count, double* zero_sum, Bins* fewest,
                                Bins* most) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) {
    const double weight = factor * weights[i];
    count[i] += weight;
    zero_sum[i] += zeros * weight;
    const Bins lower = weights[i] > 0 ? occupied : kNoBins;
    const Bins upper = weights[i] > 0 ? occupied : Bins{0};
    fewest[i] = lower < fewest[i] ? lower : fewest[i];
    most[i] = upper > most[i] ? upper : most[i];
  }
}

/// Turns sums into log counts and means.
ECOKERN_VECTORISED void take_logs(Index size, double log_unit, double* count, double* zero_sum) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) {
    const bool any = count[i] > 0;
    zero_sum[i] = any ? zero_sum[i] / count[i] : 0.0;
    count[i] = any ? vector::log(count[i]) + log_unit : std::numeric_limits<double>::lowest();
  }
}

ECOKERN_VECTORISED void merge(Index size, const double* other_log, const double* other_mean,
                              double* log_count, double* mean) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) {
    const double larger = log_count[i] > other_log[i] ? log_count[i] : other_log[i];
    const double own = vector::exp(log_count[i] - larger);
    const double other = vector::exp(other_log[i] - larger);
    mean[i] = (own * mean[i] + other * other_mean[i]) / (own + other);
    log_count[i] = larger + vector::log(own + other);
  }
}

/// The cells of one total. The ways to place k occupied bins in a large plot span more than a
/// double can, so rows are summed in units of exp(log_unit), and the sums are moved to logs
/// whenever a row needs another unit.
class TotalSums {
 public:
  static constexpr Index kBytesPerCell = 2 * (sizeof(double) + sizeof(Bins));

  TotalSums(Index bins, Index total, double headroom, Arena& arena)
      : bins_(bins),
        total_(total),
        size_(pairs_in(total) + 1),
        headroom_(headroom),
        arena_(arena),
        fewest_(filled(kNoBins)),
        most_(filled<Bins>(0)) {}

  void add(const CountRow& row, double log_ways) {
    if (count_ && std::abs(log_ways - log_unit_) > headroom_) move_to_logs();
    if (!count_) {
      count_ = filled(0.0);
      zero_sum_ = filled(0.0);
      log_unit_ = log_ways;
    }
    const Index at = row.pairs.first;
    add_row(row.weights, row.pairs.size(), std::exp(log_ways - log_unit_),
            static_cast<double>(bins_ - row.occupied), static_cast<Bins>(row.occupied), &count_[at],
            &zero_sum_[at], &fewest_[at], &most_[at]);
  }

  [[nodiscard]] Index attainable() const {
    return std::count_if(most_.get(), most_.get() + size_, [](Bins k) { return k > 0; });
  }

  void append_to(std::vector<PhiRow>& table, const Recurrence& recurrence) {
    move_to_logs();
    const auto bins = static_cast<double>(bins_);
    for (Index pairs = 0; pairs < size_; ++pairs) {
      if (most_[pairs] == 0) continue;
      PhiRow& row = table.emplace_back();
      row.total = total_;
      row.sum_squares = 2 * pairs + total_;
      row.mean = static_cast<double>(total_) / bins;
      row.variance = static_cast<double>(bins_ * row.sum_squares - total_ * total_) / (bins * bins);
      row.log_count = log_count_[pairs] + recurrence.log_scale(total_, pairs);
      row.zeros_mean = zeros_mean_[pairs];
      row.zeros_min = bins_ - static_cast<Index>(most_[pairs]);
      row.zeros_max = bins_ - static_cast<Index>(fewest_[pairs]);
    }
  }

 private:
  template <class T>
  Buffer<T> filled(T value) {
    Buffer<T> values = arena_.take<T>(size_);
    std::fill_n(values.get(), size_, value);
    return values;
  }

  void move_to_logs() {
    Buffer<double> count = std::move(count_);
    Buffer<double> zeros = std::move(zero_sum_);
    take_logs(size_, log_unit_, count.get(), zeros.get());
    if (log_count_) {
      merge(size_, count.get(), zeros.get(), log_count_.get(), zeros_mean_.get());
    } else {
      log_count_ = std::move(count);
      zeros_mean_ = std::move(zeros);
    }
  }

  Index bins_, total_, size_;
  double headroom_;
  double log_unit_ = 0;
  Arena& arena_;
  Buffer<Bins> fewest_, most_;  // occupied bins
  Buffer<double> count_, zero_sum_, log_count_, zeros_mean_;
};

}  // namespace

std::vector<PhiRow> phi_table(Index n_bins, Index max_total, Weighting weighting,
                              const Execution& execution) {
  check_bins(n_bins);
  if (max_total < 1 || max_total > kMaxTableTotal) {
    throw InputError("max_total must be between 1 and the limit of 400, not " +
                     std::to_string(max_total) + ": phi gives single cells of larger totals");
  }
  const Recurrence recurrence(weighting, max_total);
  const Index max_occupied = std::min(n_bins, max_total);
  const std::vector<double> log_ways = log_placements(n_bins, {0, max_occupied}, weighting);

  Arena arena(max_total * max_total * max_total / 6 * TotalSums::kBytesPerCell);
  std::vector<Range> wanted;
  std::vector<TotalSums> sums;
  for (Index total = 0; total <= max_total; ++total) {
    wanted.push_back({0, pairs_in(total)});
    sums.emplace_back(n_bins, total, kUsableLog - recurrence.log_range(), arena);
  }
  recurrence.run(wanted, max_occupied, execution,
                 [&](const CountRow& row) { sums[row.total].add(row, log_ways[row.occupied]); });

  Index rows = 0;
  for (const TotalSums& total : sums) rows += total.attainable();
  auto table = large_vector<PhiRow>(rows);
  for (Index total = 1; total <= max_total; ++total) {
    TotalSums(std::move(sums[total])).append_to(table, recurrence);  // and free it at once
  }
  return table;
}

}  // namespace ecokern::richness
