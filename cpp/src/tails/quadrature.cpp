#include "tails/quadrature.hpp"

#include <algorithm>
#include <limits>

#include "tails/model.hpp"

namespace ecokern::tails {
namespace {

// Panels are cut so that the log density falls by about kPanelDrop in each, until it has fallen
// by kDepth.
constexpr double kPanelDrop = 5;
constexpr double kDepth = 38;
constexpr std::array<double, 4> kGaussNodes{0.1834346424956498, 0.5255324099163290,
                                            0.7966664774136267, 0.9602898564975363};
constexpr std::array<double, 4> kGaussLogWeights{-1.014223944532758, -1.1592969785528304,
                                                 -1.5033629969804019, -2.290374582723498};

// Sums over whole numbers take this many terms at each end, and an integral between.
constexpr double kEndTerms = 64;

/// The length of a panel from a.
double reach(Shape shape, double a) {
  const auto [quadratic, p, c] = shape;
  const double bend = quadratic ? 2 * c : c * std::exp(a);
  const double slope = quadratic ? p - bend * a : p + c - bend;
  const double length = kPanelDrop / (std::abs(slope) + std::sqrt(kPanelDrop * bend));
  // The exponential's wall rises faster than its slope and its bend foretell.
  return quadratic ? length : std::min(length, std::clamp(-std::log(bend) / 4, 1.0, 1e3));
}

ECOKERN_VECTORISED void complete_nodes(Shape shape, const double* a, double* b, double* logs,
                                       Index size) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) {
    b[i] = shape.b(a[i]);
    logs[i] += shape.p * a[i] - shape.c * b[i];
  }
}

/// The moments of a and b between two values of x.
class Quadrature {
 public:
  Quadrature(Shape shape, const Distribution& d, double from)
      : shape_(shape), reference_(d.reference) {
    a_.reserve(kUsualNodes);
    logs_.reserve(kUsualNodes);
    const Pair range = add_integral(from, d.xmax);
    if (d.discrete) replace_by_sum(range, from, d.xmax);
  }

  Moments moments() {
    const auto size =
        static_cast<Index>(a_.size() + vector::kLanes - 1) / vector::kLanes * vector::kLanes;
    a_.resize(size);
    logs_.resize(size, std::numeric_limits<double>::lowest());
    std::vector<double> b(size);
    complete_nodes(shape_, a_.data(), b.data(), logs_.data(), size);
    const double shift = size == 0 ? 0 : *std::max_element(logs_.begin(), logs_.end());
    const auto [w, wa, wb, waa, wab, wbb] =
        vector::weighted_sums(logs_.data(), shift, a_.data(), b.data(), size);
    const double mean_a = wa / w;
    const double mean_b = wb / w;
    return {shift + std::log(w),
            mean_a,
            mean_b,
            waa / w - mean_a * mean_a,
            wab / w - mean_a * mean_b,
            wbb / w - mean_b * mean_b};
  }

 private:
  static constexpr std::size_t kUsualNodes = 256;

  /// Returns the range of a that holds the mass.
  Pair add_integral(double from, double to) {
    const Pair ends{std::log(from / reference_), std::min(std::log(to / reference_), 700.0)};
    const double mode =
        std::clamp(shape_.mode(), std::max(ends[0], -1e6), std::max(ends[0], ends[1]));
    const double floor = shape_(mode) - kDepth;
    Pair range{mode, mode};
    for (int side = 0; side < 2; ++side) {
      double& at = range[side];
      for (int panel = 0; panel < 200 && at != ends[side] && shape_(at) > floor; ++panel) {
        const double length = reach(shape_, at);
        const double next =
            side == 0 ? std::max(at - length, ends[0]) : std::min(at + length, ends[1]);
        add_panel((at + next) / 2, std::abs(next - at) / 2);
        at = next;
      }
    }
    return range;
  }

  void add_panel(double centre, double half) {
    const double log_half = std::log(half);
    for (std::size_t i = 0; i < kGaussNodes.size(); ++i) {
      for (const double sign : {-1.0, 1.0}) {
        a_.push_back(centre + sign * half * kGaussNodes[i]);
        logs_.push_back(log_half + kGaussLogWeights[i]);
      }
    }
  }

  /// A whole number x has the weight exp(shape) / x. Where many matter, the sum from K on is the
  /// integral from K - 1/2, plus a 24th of the derivative there (Euler and Maclaurin).
  void replace_by_sum(Pair range, double from, double to) {
    a_.clear();
    logs_.clear();
    const double first = std::max(from, std::floor(reference_ * std::exp(range[0])) - 2);
    const double last = std::min(to, std::ceil(reference_ * std::exp(range[1])) + 2);
    if (last - first < 3 * kEndTerms) {
      for (int i = 0; i <= last - first; ++i) add_term(first + i, 1);
      return;
    }
    add_end(first, +1);
    if (last == to) add_end(last, -1);
    add_integral(first + kEndTerms - 0.5, last == to ? last - kEndTerms + 0.5 : last);
  }

  void add_end(double end, double inward) {
    // The derivative is taken from the last three terms.
    constexpr std::array<double, 3> kCorrections{2.0 / 24, -3.0 / 24, 1.0 / 24};
    for (int i = 0; i < kEndTerms; ++i) {
      const auto back = static_cast<std::size_t>(kEndTerms - 1 - i);
      add_term(end + inward * i, 1 + (back < kCorrections.size() ? kCorrections[back] : 0));
    }
  }

  void add_term(double x, double weight) {
    a_.push_back(std::log(x / reference_));
    logs_.push_back(std::log(weight / x));
  }

  Shape shape_;
  double reference_;
  std::vector<double> a_, logs_;
};

}  // namespace

Moments integrate(Shape shape, const Distribution& distribution, double from) {
  return Quadrature(shape, distribution, from).moments();
}

}  // namespace ecokern::tails
