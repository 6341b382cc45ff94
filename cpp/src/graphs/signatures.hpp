// Spectra as the metrics compare them, and a tree of them for comparing many at once.
#pragma once

#include <array>
#include <vector>

#include "ecokern/graphs.hpp"

namespace ecokern::graphs {

void check_rows(Rows rows);

/// The values that a metric compares, in its order.
Spectra signatures(Rows spectra, Metric metric);

/// A k-d tree whose leaves hold their signatures side by side, one in each vector lane.
class SignatureTree {
 public:
  static constexpr Index kLeafSize = 32;
  using Sums = std::array<double, kLeafSize>;

  struct Node {
    Index begin, end;  ///< in `order`
    Index right;       ///< the left child follows its parent; zero for a leaf
    Index shortest, longest;
    Index values;  ///< where a leaf's values start
  };

  /// With `truncating`, a pair is compared over its shorter length, and otherwise with zeros
  /// after the shorter one's end.
  SignatureTree(Rows rows, bool truncating);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] Index member(const Node& leaf, Index lane) const {
    return order_[leaf.begin + lane];
  }

  /// The sums of squared differences from the query to each member of a leaf.
  void compare(Span<const double> query, const Node& leaf, Sums& sums) const;

  /// No member of the node has a smaller sum.
  [[nodiscard]] double lower_bound(Span<const double> query, Index node) const;

 private:
  Index build(Rows rows, Index begin, Index end);
  void pack(Rows rows, Node& leaf);

  bool truncating_;
  Index box_size_ = 0;
  std::vector<Index> order_;
  std::vector<Node> nodes_;
  std::vector<double> lows_, highs_, values_;
};

}  // namespace ecokern::graphs
