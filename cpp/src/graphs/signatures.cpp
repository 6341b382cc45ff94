#include "graphs/signatures.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

#include "runtime/vector.hpp"

namespace ecokern::graphs {
namespace {

constexpr double kDominantShare = 0.9;
constexpr Index kMostBoxDimensions = 256;
constexpr Index kLeafSize = SignatureTree::kLeafSize;

/// The fewest of the largest eigenvalues that reach the share. Without edges, all of them.
Index dominant_count(Span<const double> spectrum) {
  const double trace = std::accumulate(spectrum.begin(), spectrum.end(), 0.0);
  const double enough = kDominantShare * trace * (1 - 1e-10);  // an exact 90% reaches it
  Index count = 0;
  for (double sum = 0; count < spectrum.size() && (sum < enough || trace == 0);) {
    sum += spectrum[spectrum.size() - ++count];
  }
  return count;
}

double at(Span<const double> row, Index i) { return i < row.size() ? row[i] : 0; }

/// `values` holds the lanes' lengths, and then `depth` rows of their values.
ECOKERN_VECTORISED void compare_lanes(Span<const double> query, const double* values, Index depth,
                                      bool truncating, double* result) {
  const double* lengths = values;
  SignatureTree::Sums sums{};
  const Index common = std::min(query.size(), depth);
  if (truncating) {
    for (Index i = 0; i < common; ++i) {
      const double* row = values + (i + 1) * kLeafSize;
      for (Index l = 0; l < kLeafSize; ++l) {
        const double difference = query[i] - row[l];
        sums[l] += static_cast<double>(i) < lengths[l] ? difference * difference : 0;
      }
    }
  } else {
    for (Index i = 0; i < depth; ++i) {
      const double* row = values + (i + 1) * kLeafSize;
      const double own = at(query, i);
      for (Index l = 0; l < kLeafSize; ++l) sums[l] += (own - row[l]) * (own - row[l]);
    }
    for (Index i = depth; i < query.size(); ++i) {
      for (Index l = 0; l < kLeafSize; ++l) sums[l] += query[i] * query[i];
    }
  }
  std::copy(sums.begin(), sums.end(), result);
}

ECOKERN_VECTORISED double box_distance(const double* query, const double* lows, const double* highs,
                                       Index size) {
  return vector::sum(size, [=](Index i) {
    const double below = lows[i] - query[i];
    const double above = query[i] - highs[i];
    const double outside = (below > 0 ? below : 0) + (above > 0 ? above : 0);
    return outside * outside;
  });
}

}  // namespace

void check_rows(Rows rows) {
  const auto& [offsets, values] = rows;
  if (offsets.size() < 1 || offsets[0] != 0 || offsets[rows.size()] != values.size() ||
      !std::is_sorted(offsets.begin(), offsets.end())) {
    throw InputError("offsets must rise from zero to the number of eigenvalues");
  }
  if (!std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); })) {
    throw InputError("eigenvalues must be finite");
  }
}

Spectra signatures(Rows spectra, Metric metric) {
  check_rows(spectra);
  Spectra result{{0}, {}};
  result.values.reserve(spectra.values.size());
  for (Index i = 0; i < spectra.size(); ++i) {
    const Span<const double> own = spectra[i];
    const Index count = metric == Metric::kSpectral ? own.size() : dominant_count(own);
    if (metric == Metric::kMadsen2016) {
      result.values.insert(result.values.end(), own.begin(), own.begin() + count);
    } else {
      std::reverse_copy(own.end() - count, own.end(), std::back_inserter(result.values));
    }
    result.offsets.push_back(result.offsets.back() + count);
  }
  return result;
}

SignatureTree::SignatureTree(Rows rows, bool truncating)
    : truncating_(truncating), order_(rows.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  for (Index i = 0; i < rows.size(); ++i) box_size_ = std::max(box_size_, rows[i].size());
  box_size_ = std::min(box_size_, kMostBoxDimensions);
  build(rows, 0, rows.size());
}

Index SignatureTree::build(Rows rows, Index begin, Index end) {
  const auto self = static_cast<Index>(nodes_.size());
  Node node{begin, end, 0, std::numeric_limits<Index>::max(), 0, 0};
  lows_.resize(lows_.size() + box_size_, std::numeric_limits<double>::max());
  highs_.resize(highs_.size() + box_size_, std::numeric_limits<double>::lowest());
  double* lows = lows_.data() + self * box_size_;
  double* highs = highs_.data() + self * box_size_;
  for (Index position = begin; position < end; ++position) {
    const Span<const double> row = rows[order_[position]];
    node.shortest = std::min(node.shortest, row.size());
    node.longest = std::max(node.longest, row.size());
    for (Index i = 0; i < box_size_; ++i) {
      lows[i] = std::min(lows[i], at(row, i));
      highs[i] = std::max(highs[i], at(row, i));
    }
  }
  if (end - begin <= kLeafSize) pack(rows, node);
  nodes_.push_back(node);
  if (end - begin <= kLeafSize) return self;

  Index widest = 0;
  for (Index i = 1; i < (truncating_ ? std::min(box_size_, node.shortest) : box_size_); ++i) {
    if (highs[i] - lows[i] > highs[widest] - lows[widest]) widest = i;
  }
  // Whole leaves go to the left, so that only the last leaf has empty lanes.
  const Index middle = begin + (end - begin + kLeafSize - 1) / kLeafSize / 2 * kLeafSize;
  std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                   [&](Index a, Index b) { return at(rows[a], widest) < at(rows[b], widest); });
  build(rows, begin, middle);
  const Index right = build(rows, middle, end);
  nodes_[self].right = right;
  return self;
}

void SignatureTree::pack(Rows rows, Node& leaf) {
  leaf.values = static_cast<Index>(values_.size());
  values_.resize(values_.size() + (leaf.longest + 1) * kLeafSize);
  for (Index lane = 0; lane < leaf.end - leaf.begin; ++lane) {
    const Span<const double> row = rows[member(leaf, lane)];
    double* column = &values_[leaf.values + lane];
    column[0] = static_cast<double>(row.size());
    for (Index i = 0; i < row.size(); ++i) column[(i + 1) * kLeafSize] = row[i];
  }
}

void SignatureTree::compare(Span<const double> query, const Node& leaf, Sums& sums) const {
  compare_lanes(query, &values_[leaf.values], leaf.longest, truncating_, sums.data());
}

double SignatureTree::lower_bound(Span<const double> query, Index node) const {
  const Index size =
      std::min({query.size(), box_size_, truncating_ ? nodes_[node].shortest : box_size_});
  const Index box = node * box_size_;
  // The two sums round differently.
  return box_distance(query.begin(), lows_.data() + box, highs_.data() + box, size) * (1 - 1e-12);
}

}  // namespace ecokern::graphs
