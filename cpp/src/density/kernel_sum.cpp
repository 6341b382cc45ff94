// The line is cut into boxes at most half a bandwidth wide. A box's kernels are a Taylor series
// in the offsets of its data, and their sum near another box is one in the offset of the point.
// With eight terms each errs by under 1e-7 of the peak. Only occupied boxes are stored, so the
// range of the data costs nothing, and their width is a power of two, so offsets are exact.
#include "density/kernel_sum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/parallel.hpp"
#include "runtime/special.hpp"
#include "runtime/vector.hpp"

namespace ecokern::density {
namespace {

constexpr double kReach = 6.5;  // bandwidths
constexpr Index kCacheSize = 4'096;
constexpr Index kChunk = 32'768;

/// The polynomial that the boxes make around `key`. `translations[d]` serves a box d below it.
ECOKERN_VECTORISED Terms translate(Span<const Box> boxes, double key,
                                   const Translation* translations) {
  Terms total{};
  for (const Box& box : boxes) {
    const auto& matrix = translations[static_cast<Index>(key - box.key)].density;
    const Terms& m = box.moments;
#pragma omp simd
    for (Index j = 0; j < kTerms; ++j) {
      total[j] += ((m[0] * matrix[0][j] + m[1] * matrix[1][j]) +
                   (m[2] * matrix[2][j] + m[3] * matrix[3][j])) +
                  ((m[4] * matrix[4][j] + m[5] * matrix[5][j]) +
                   (m[6] * matrix[6][j] + m[7] * matrix[7][j]));
    }
  }
  return total;
}

std::vector<double> evaluate(const Density& density, Span<const double> points, bool cumulative,
                             const Execution& execution) {
  if (std::any_of(points.begin(), points.end(), [](double x) { return std::isnan(x); })) {
    throw InputError("points must not be NaN");
  }
  const KernelSum sum(density);
  std::vector<double> values(points.size());
  parallel_for((points.size() + kChunk - 1) / kChunk, execution, [&](Index chunk) {
    const Index start = chunk * kChunk;
    sum.evaluate({&points[start], std::min(kChunk, points.size() - start)}, cumulative,
                 &values[start]);
  });
  return values;
}

}  // namespace

KernelSum::KernelSum(const Density& density)
    : boxes_(density.boxes),
      bounds_(density.bounds),
      bandwidth_(effective_bandwidth(density.bandwidth, density.bounds)),
      width_(box_width(bandwidth_)),
      mass_before_{0} {
  check_bandwidth(bandwidth_);
  const double step = width_ / bandwidth_;
  reach_ = static_cast<Index>(kReach / step) + 1;
  for (const Box& box : boxes_) mass_before_.push_back(mass_before_.back() + box.moments[0]);
  if (!(mass_before_.back() > 0)) throw InputError("a density needs boxes that hold some weight");

  Terms inverse_factorials{1};
  for (Index k = 1; k < kTerms; ++k)
    inverse_factorials[k] = inverse_factorials[k - 1] / static_cast<double>(k);
  for (Index boxes_apart = -reach_; boxes_apart <= reach_; ++boxes_apart) {
    // The derivatives of the normal distribution function, per box, by Hermite's recurrence.
    const double z = step * static_cast<double>(boxes_apart);
    std::array<double, 2 * kTerms> derivatives{std::erfc(-z / std::sqrt(2.0)) / 2,
                                               step * std::exp(-z * z / 2) / std::sqrt(kTwoPi)};
    for (Index n = 2; n < 2 * kTerms; ++n) {
      derivatives[n] =
          -step * (z * derivatives[n - 1] + step * static_cast<double>(n - 2) * derivatives[n - 2]);
    }
    Translation& translation = translations_.emplace_back();
    for (Index k = 0; k < kTerms; ++k) {
      const double factor = (k % 2 == 0 ? 1 : -1) * inverse_factorials[k];
      translation.mass[k] = factor * derivatives[k];
      for (Index j = 0; j < kTerms; ++j) {
        translation.density[k][j] = factor * inverse_factorials[j] * derivatives[j + k + 1];
      }
    }
  }
}

KernelSum::Local KernelSum::expand(double key, bool cumulative) const {
  const auto reach = static_cast<double>(reach_);
  const Box* box = std::partition_point(boxes_.begin(), boxes_.end(),
                                        [&](const Box& b) { return key - b.key > reach; });
  const Box* end = box;
  while (end != boxes_.end() && end->key - key <= reach) ++end;
  const Translation* translations = &translations_[reach_];
  Local local{key, translate({box, end - box}, key, translations),
              mass_before_[box - boxes_.begin()]};
  for (; cumulative && box != end; ++box) {
    const Terms& mass = translations[static_cast<Index>(key - box->key)].mass;
    local.mass_below += std::inner_product(mass.begin(), mass.end(), box->moments.begin(), 0.0);
  }
  return local;
}

double KernelSum::unreflected(double x, bool cumulative, std::vector<Local>& cache) const {
  const double position = std::clamp(x, -10 * kLargest, 10 * kLargest) / width_;
  const double key = nearest_whole(position);
  const auto slot = static_cast<Index>(std::clamp(key, -0x1p62, 0x1p62));
  Local& local = cache[static_cast<std::size_t>(slot) & (cache.size() - 1)];
  if (local.key != key) local = expand(key, cumulative);
  const double offset = position - key;
  double sum = 0;
  if (!cumulative) {
    for (Index j = kTerms - 1; j >= 0; --j) sum = sum * offset + local.coefficients[j];
    return sum;
  }
  for (Index j = kTerms - 1; j >= 0; --j) {
    sum = sum * offset + local.coefficients[j] / static_cast<double>(j + 1);
  }
  return local.mass_below + offset * sum;
}

double KernelSum::reflected(double x, bool cumulative, std::vector<Local>& cache) const {
  const double total = mass_before_.back();
  const double reach = kReach * bandwidth_;
  const auto [lower, upper] = bounds_;
  double sum = unreflected(x, cumulative, cache);
  // Mirror the point in a bound, then that image in the other bound's image, and so on.
  for (const double outward : {-1.0, 1.0}) {
    const double bound = outward < 0 ? lower : upper;
    double beyond = std::abs(x - bound);
    double further = 2 * std::abs((outward < 0 ? upper : lower) - x);
    for (double sign = -1; beyond < reach; sign = -sign) {
      const double image = unreflected(bound + outward * beyond, cumulative, cache);
      sum += cumulative ? sign * (image - (outward > 0 ? total : 0)) : image;
      beyond += further;
      further = 2 * (upper - lower) - further;
    }
  }
  return sum;
}

void KernelSum::evaluate(Span<const double> points, bool cumulative, double* values) const {
  std::size_t cache_size = 16;
  while (static_cast<Index>(cache_size) < std::min(points.size(), kCacheSize)) cache_size *= 2;
  std::vector<Local> cache(cache_size, Local{kNaN, {}, 0});
  const double total = mass_before_.back();
  const auto [lower, upper] = bounds_;

  for (const double x : points) {
    if (x < lower || x > upper) {
      *values++ = cumulative && x > upper ? 1 : 0;
      continue;
    }
    const double sum = reflected(x, cumulative, cache);
    *values++ =
        cumulative ? std::clamp(sum / total, 0.0, 1.0) : std::max(sum, 0.0) / (total * width_);
  }
}

std::vector<double> pdf(const Density& density, Span<const double> points,
                        const Execution& execution) {
  return evaluate(density, points, false, execution);
}

std::vector<double> cdf(const Density& density, Span<const double> points,
                        const Execution& execution) {
  return evaluate(density, points, true, execution);
}

}  // namespace ecokern::density
