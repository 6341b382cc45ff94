#include <algorithm>
#include <cmath>
#include <utility>

#include "graphs/signatures.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/special.hpp"
#include "runtime/vector.hpp"

namespace ecokern::graphs {
namespace {

constexpr Index kMaxEntries = 400'000'000;
constexpr Index kMaxNeighbours = 100'000'000;
// Queries meet each leaf this many at a time, while it is in the cache.
constexpr Index kQueryBlock = 8;

ECOKERN_VECTORISED void take_roots(double* sums, Index size, double unit) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) sums[i] = unit * std::sqrt(sums[i]);
}

/// Rounds each spectrum to 36 bits of its largest value. Graphs with one spectrum then tie
/// exactly, so the order of their nodes cannot decide which is the nearer neighbour.
Spectra rounded(Rows spectra) {
  check_rows(spectra);
  Spectra result{{spectra.offsets.begin(), spectra.offsets.end()}, {}};
  result.values.reserve(spectra.values.size());
  for (Index i = 0; i < spectra.size(); ++i) {
    double largest = 1e-290;
    for (const double value : spectra[i]) largest = std::max(largest, std::abs(value));
    // The factor keeps the step from changing at a power of two, where eigenvalues often lie.
    const double shift = std::ldexp(vector::detail::kRounder, std::ilogb(1.1 * largest) - 36);
    for (const double value : spectra[i]) result.values.push_back((value + shift) - shift);
  }
  return result;
}

/// Both sets of signatures, in a unit that keeps their squares within range.
class Comparison {
 public:
  Comparison(Rows queries, Rows references, Metric metric)
      : metric_(metric),
        queries_(signatures(queries, metric)),
        tree_(scaled_tree(signatures(references, metric))) {}

  [[nodiscard]] Span<const double> query(Index i) const { return queries_.rows()[i]; }
  [[nodiscard]] const SignatureTree& tree() const { return tree_; }

  void to_distances(double* sums, Index size) const {
    if (metric_ != Metric::kMadsen2016) {
      take_roots(sums, size, unit_);
    } else {
      std::for_each(sums, sums + size, [&](double& sum) { sum = sum * unit_ * unit_; });
    }
  }

 private:
  SignatureTree scaled_tree(Spectra references) {
    if (references.rows().size() == 0) throw InputError("there is no graph to compare with");
    double largest = 1e-300;
    for (const auto* values : {&queries_.values, &references.values}) {
      for (const double value : *values) largest = std::max(largest, std::abs(value));
    }
    // A largest value of 2^480 leaves the most room below it.
    unit_ = largest > 1e-50 && largest < 1e50
                ? 1
                : std::ldexp(1.0, std::max(std::ilogb(largest) - 480, -1000));
    for (auto* values : {&queries_.values, &references.values}) {
      for (double& value : *values) value *= 1 / unit_;
    }
    return {references.rows(), metric_ != Metric::kSpectral};
  }

  Metric metric_;
  double unit_ = 1;
  Spectra queries_;
  SignatureTree tree_;
};

/// A depth-first search of the tree, nearer child first.
class NearestSearch {
 public:
  NearestSearch(const SignatureTree& tree, Span<const double> query, Index left_out,
                Span<Neighbour> best)
      : tree_(tree), query_(query), left_out_(left_out), best_(best) {
    std::fill(best.begin(), best.end(), Neighbour{kInfinity, -1});
    visit(0);
    std::sort_heap(best.begin(), best.end(), is_nearer);
  }

 private:
  static bool is_nearer(const Neighbour& a, const Neighbour& b) {
    return std::pair(a.distance, a.index) < std::pair(b.distance, b.index);
  }

  void visit(Index index) {
    const SignatureTree::Node& node = tree_.nodes()[index];
    if (node.right == 0) {
      scan(node);
      return;
    }
    std::pair near(tree_.lower_bound(query_, index + 1), index + 1);
    std::pair far(tree_.lower_bound(query_, node.right), node.right);
    if (far < near) std::swap(near, far);
    if (near.first <= best_[0].distance) visit(near.second);
    if (far.first <= best_[0].distance) visit(far.second);
  }

  void scan(const SignatureTree::Node& leaf) {
    SignatureTree::Sums sums;
    tree_.compare(query_, leaf, sums);
    for (Index lane = 0; lane < leaf.end - leaf.begin; ++lane) {
      if (sums[lane] > best_[0].distance) continue;
      const Neighbour candidate{sums[lane], tree_.member(leaf, lane)};
      if (candidate.index == left_out_ || !is_nearer(candidate, best_[0])) continue;
      std::pop_heap(best_.begin(), best_.end(), is_nearer);
      best_[best_.size() - 1] = candidate;
      std::push_heap(best_.begin(), best_.end(), is_nearer);
    }
  }

  const SignatureTree& tree_;
  Span<const double> query_;
  Index left_out_;
  Span<Neighbour> best_;  // a heap, with the farthest first
};

}  // namespace

std::vector<double> distance_matrix(Rows queries, Rows references, Metric metric,
                                    const Execution& execution) {
  const Index width = references.size();
  if (width > 0 && queries.size() > kMaxEntries / width) {
    throw InputError(
        "a distance matrix is limited to 4e8 entries: nearest neighbours need no matrix");
  }
  const Comparison comparison(queries, references, metric);
  const SignatureTree& tree = comparison.tree();
  auto matrix = large_vector<double>(queries.size() * width);
  matrix.resize(queries.size() * width);
  parallel_for((queries.size() + kQueryBlock - 1) / kQueryBlock, execution, [&](Index block) {
    const Index begin = block * kQueryBlock;
    const Index end = std::min(begin + kQueryBlock, queries.size());
    SignatureTree::Sums sums;
    for (const SignatureTree::Node& leaf : tree.nodes()) {
      for (Index i = begin; leaf.right == 0 && i < end; ++i) {
        tree.compare(comparison.query(i), leaf, sums);
        for (Index lane = 0; lane < leaf.end - leaf.begin; ++lane) {
          matrix[i * width + tree.member(leaf, lane)] = sums[lane];
        }
      }
    }
    comparison.to_distances(&matrix[begin * width], (end - begin) * width);
  });
  return matrix;
}

std::vector<Neighbour> nearest_neighbours(Rows queries, Rows references,
                                          const NeighbourOptions& options,
                                          const Execution& execution) {
  const Index count = options.count;
  if (count < 1 || count > references.size() - (options.leave_out_self ? 1 : 0)) {
    throw InputError("n_neighbors must be from 1 to the number of other graphs");
  }
  if (queries.size() > kMaxNeighbours / count) {
    throw InputError("graphs x n_neighbors is above the limit of 1e8: ask for fewer");
  }
  const Comparison comparison(rounded(queries).rows(), rounded(references).rows(), options.metric);
  std::vector<Neighbour> result(queries.size() * count);
  // In the tree's order, successive queries need the same leaves.
  const SignatureTree& tree = comparison.tree();
  const bool same = options.leave_out_self && queries.size() == references.size();
  parallel_for(queries.size(), execution, [&](Index position) {
    const Index i = same ? tree.member(tree.nodes()[0], position) : position;
    const Span<Neighbour> best(&result[i * count], count);
    const NearestSearch search(tree, comparison.query(i), options.leave_out_self ? i : -1, best);
    for (Neighbour& neighbour : best) comparison.to_distances(&neighbour.distance, 1);
  });
  return result;
}

}  // namespace ecokern::graphs
