#include "runtime/vector.hpp"

namespace ecokern::vector {
namespace {

using Sums = std::array<double, 6>;

ECOKERN_VECTORISED Sums sum_lanes(const double* logs, double shift, const double* a,
                                  const double* b, std::int64_t size) {
  std::array<std::array<double, kLanes>, 6> lanes{};
  for (std::int64_t start = 0; start < size; start += kLanes) {
#pragma omp simd
    for (std::int64_t lane = 0; lane < kLanes; ++lane) {
      const std::int64_t i = start + lane;
      const double w = vector::exp(logs[i] - shift);
      lanes[0][lane] += w;
      lanes[1][lane] += w * a[i];
      lanes[2][lane] += w * b[i];
      lanes[3][lane] += w * a[i] * a[i];
      lanes[4][lane] += w * a[i] * b[i];
      lanes[5][lane] += w * b[i] * b[i];
    }
  }
  Sums sums{};
  for (std::size_t k = 0; k < sums.size(); ++k) {
    for (const double lane : lanes[k]) sums[k] += lane;
  }
  return sums;
}

ECOKERN_VECTORISED void take_logs(double* values, std::int64_t size) {
#pragma omp simd
  for (std::int64_t i = 0; i < size; ++i) values[i] = log(values[i]);
}

}  // namespace

// The clones stay private, since compilers disagree on how other files should name them.
Sums weighted_sums(const double* logs, double shift, const double* a, const double* b,
                   std::int64_t size) {
  return sum_lanes(logs, shift, a, b, size);
}

void log_in_place(double* values, std::int64_t size) { take_logs(values, size); }

}  // namespace ecokern::vector
