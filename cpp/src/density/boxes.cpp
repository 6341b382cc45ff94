#include "density/boxes.hpp"

#include <cstdint>
#include <utility>

namespace ecokern::density {
namespace {

// Most data falls in a window of boxes that is indexed directly. The rest is sorted.
constexpr Index kMaxWindow = 32'768;

using vector::detail::bit_cast;

/// The slot of a position's box in a window, which is huge outside it, and the offset in the box.
[[gnu::always_inline]] inline std::pair<std::uint64_t, double> place(double position,
                                                                     double origin) {
  const double rounded = position + kRounder;
  return {bit_cast<std::uint64_t>(rounded) - bit_cast<std::uint64_t>(origin + kRounder),
          position - (rounded - kRounder)};
}

[[gnu::always_inline]] inline void add_powers(Terms& moments, double offset, double weight) {
  // Power k is a product over the bits of k, which lets all eight be made side by side.
  static constexpr std::array<Terms, 3> kBit{
      {{0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}}};
  const double square = offset * offset;
#pragma omp simd
  for (Index k = 0; k < kTerms; ++k) {
    moments[k] += (kBit[0][k] > 0 ? weight * offset : weight) * (kBit[1][k] > 0 ? square : 1) *
                  (kBit[2][k] > 0 ? square * square : 1);
  }
}

struct alignas(64) WindowBox : Terms {};

/// Adds the data to the window of boxes from `origin` on, and returns how many fell outside it.
ECOKERN_VECTORISED Index fill_window(Data data, double scale, double origin,
                                     Span<WindowBox> window) {
  Index n_strays = 0;
  for (Index i = 0; i < data.x.size(); ++i) {
    const auto [slot, offset] = place(data.x[i] * scale, origin);
    if (slot < static_cast<std::uint64_t>(window.size())) {
      add_powers(window[static_cast<Index>(slot)], offset,
                 data.weights.size() > 0 ? data.weights[i] : 1);
    } else {
      ++n_strays;
    }
  }
  return n_strays;
}

ECOKERN_VECTORISED bool all_between(Span<const double> x, double low, double high) {
  return vector::sum(x.size(), [=](Index i) { return x[i] >= low && x[i] <= high ? 0.0 : 1.0; }) ==
         0;
}

/// The first key and the size of a window that holds most of the data, from a few of them.
std::pair<double, Index> choose_window(Span<const double> x, double scale) {
  std::vector<double> keys;
  for (Index i = 0; i < x.size(); i += 1 + x.size() / 256) keys.push_back(std::round(x[i] * scale));
  std::sort(keys.begin(), keys.end());
  const double limit = static_cast<double>(std::min(kMaxWindow, x.size()));
  const double size = std::min(8 * (keys.back() - keys.front()) + 64, limit);
  const double median = keys[keys.size() / 2];
  if (std::abs(median) > 0x1p50) return {0, 0};  // beyond the reach of kRounder
  return {std::max(median - std::floor(size / 2), keys.front() - std::floor(size / 8)),
          static_cast<Index>(size)};
}

}  // namespace

void check_bandwidth(double bandwidth) {
  if (!(bandwidth >= 1 / kLargest && bandwidth <= kLargest)) {
    throw InputError("the bandwidth must be between 1e-140 and 1e140");
  }
}

void check_data(const Data& data, const Bounds& bounds) {
  if (!(bounds.upper - bounds.lower >= 1 / kLargest)) throw InputError("lower must be below upper");
  const double low = std::max(bounds.lower, -kLargest);
  const double high = std::min(bounds.upper, kLargest);
  if (data.x.size() == 0) throw InputError("a density needs at least one value");
  if (!all_between(data.x, low, high)) {
    throw InputError("values must lie between lower and upper, and within 1e140 of zero");
  }
  if (data.weights.size() == 0) return;
  const auto valid = [](double weight) { return weight >= 0 && weight <= kLargest; };
  if (data.weights.size() != data.x.size() ||
      !std::all_of(data.weights.begin(), data.weights.end(), valid) ||
      *std::max_element(data.weights.begin(), data.weights.end()) < 1 / kLargest) {
    throw InputError("weights need one value per point, none negative and not all zero");
  }
}

std::vector<Box> gather_boxes(const Data& data, const Bounds& bounds, double bandwidth) {
  const double scale = 1 / box_width(effective_bandwidth(bandwidth, bounds));
  const auto [origin, size] = choose_window(data.x, scale);
  std::vector<WindowBox> window(size);
  const Index n_strays = fill_window(data, scale, origin, {window.data(), size});

  struct Stray {
    double position, weight;
  };
  std::vector<Stray> strays;
  for (Index i = 0; static_cast<Index>(strays.size()) < n_strays; ++i) {
    if (place(data.x[i] * scale, origin).first < window.size()) continue;
    strays.push_back({data.x[i] * scale, data.weights.size() > 0 ? data.weights[i] : 1});
  }

  std::vector<Box> boxes;
  std::stable_sort(strays.begin(), strays.end(),
                   [](auto& a, auto& b) { return a.position < b.position; });
  for (const auto& [position, weight] : strays) {
    const double key = nearest_whole(position);
    if (boxes.empty() || boxes.back().key != key) boxes.push_back({key, {}});
    add_powers(boxes.back().moments, position - key, weight);
  }
  const auto n_stray_boxes = static_cast<Index>(boxes.size());
  for (Index i = 0; i < size; ++i) {
    if (window[i][0] > 0) boxes.push_back({origin + static_cast<double>(i), window[i]});
  }
  std::inplace_merge(boxes.begin(), boxes.begin() + n_stray_boxes, boxes.end(),
                     [](auto& a, auto& b) { return a.key < b.key; });
  return boxes;
}

std::vector<Box> make_boxes(const Data& data, const Bounds& bounds, double bandwidth) {
  check_data(data, bounds);
  check_bandwidth(bandwidth);
  return gather_boxes(data, bounds, bandwidth);
}

}  // namespace ecokern::density
