#include "tails/sample.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/special.hpp"
#include "runtime/vector.hpp"

namespace ecokern::tails {
namespace {

// Within these, ratios and sums of values cannot overflow.
constexpr double kSmallest = 1e-140;
constexpr double kLargest = 1e140;
constexpr double kLargestWhole = 0x1p53;
constexpr Index kMaxValues = 1'000'000'000;

void check_value(double value, bool discrete) {
  if (!(value >= 0 && value <= kLargest) || (value > 0 && value < kSmallest)) {
    throw InputError("values must be zero or between 1e-140 and 1e140");
  }
  if (discrete && (value != std::floor(value) || value > kLargestWhole)) {
    throw InputError("discrete values must be whole numbers up to 9e15");
  }
}

ECOKERN_VECTORISED Summary summarise(const double* x, const double* log_x, const double* below,
                                     Index size) {
  const auto count = [=](Index i) { return below[i + 1] - below[i]; };
  Summary summary;
  summary.count = below[size] - below[0];
  summary.mean = vector::sum(size, [=](Index i) { return count(i) * x[i]; }) / summary.count;
  const double centre =
      vector::sum(size, [=](Index i) { return count(i) * log_x[i]; }) / summary.count;
  const auto square = [=](Index i) { return count(i) * (log_x[i] - centre) * (log_x[i] - centre); };
  summary.mean_log = centre;
  summary.variance_log = vector::sum(size, square) / summary.count;
  return summary;
}

}  // namespace

Index Sample::find(double value) const {
  return std::lower_bound(x.begin(), x.end(), value) - x.begin();
}

Sample make_sample(Span<const double> x, const TailOptions& options) {
  if (x.size() > kMaxValues) throw InputError("a sample is limited to 1e9 values");
  for (const double value : x) check_value(value, options.discrete);
  if (options.xmin) check_value(*options.xmin, false);
  if (options.xmax) check_value(*options.xmax, false);
  std::vector<double> sorted;
  if (!std::is_sorted(x.begin(), x.end())) {
    sorted.assign(x.begin(), x.end());
    std::sort(sorted.begin(), sorted.end());
    x = sorted;
  }
  const double* first = options.xmin == 0.0 ? x.begin() : std::upper_bound(x.begin(), x.end(), 0.0);
  const double* last = std::upper_bound(first, x.end(), options.xmax.value_or(kInfinity));

  Sample sample;
  sample.resize(last - first);
  Index size = 0;
  for (const double* value = first; value != last; ++value) {
    sample.x[size] = sample.log_x[size] = *value;
    sample.below[size + 1] = static_cast<double>(value + 1 - first);
    size += value + 1 == last || value[1] != *value ? 1 : 0;
  }
  sample.resize(size);
  vector::log_in_place(sample.log_x.data(), sample.size());  // a zero's is never read
  return sample;
}

Tail::Tail(const Sample& sample, Index first) : Tail(sample, first, {}) {
  summary = summarise(x, log_x, below, size);
}

double Tail::quantile(double share) const {
  return x[std::lower_bound(below + 1, below + size, below[0] + share * summary.count) - below - 1];
}

}  // namespace ecokern::tails
