#include <algorithm>

#include "graphs/laplacian.hpp"
#include "runtime/parallel.hpp"

namespace ecokern::graphs {
namespace {

using Neighbours = std::vector<std::vector<std::int32_t>>;

Neighbours neighbours_of(const Graph& graph) {
  Neighbours neighbours(graph.n_nodes);
  for (const Edge& edge : edge_list(graph)) {
    neighbours[edge.from].push_back(edge.to);
    neighbours[edge.to].push_back(edge.from);
  }
  for (auto& own : neighbours) {
    std::sort(own.begin(), own.end());
    own.erase(std::unique(own.begin(), own.end()), own.end());
  }
  return neighbours;
}

/// A breadth-first search from every node.
Extent extent_of(const Neighbours& neighbours) {
  const auto n = static_cast<Index>(neighbours.size());
  Extent extent{0, 0, 0};
  std::vector<Index> depth(n), visitor(n, -1), queue(n);
  std::vector<Index> radii(n);  // of each component, under its first node
  for (Index source = 0; source < n; ++source) {
    extent.mean_degree += static_cast<double>(neighbours[source].size());
    Index size = 0;
    const auto visit = [&](Index node, Index distance) {
      visitor[node] = source;
      depth[node] = distance;
      queue[size++] = node;
    };
    visit(source, 0);
    for (Index next = 0; next < size && size < n; ++next) {
      for (const Index node : neighbours[queue[next]]) {
        if (visitor[node] != source) visit(node, depth[queue[next]] + 1);
      }
    }
    const Index eccentricity = depth[queue[size - 1]];
    const Index first = *std::min_element(queue.begin(), queue.begin() + size);
    radii[first] = first == source ? eccentricity : std::min(radii[first], eccentricity);
    extent.diameter = std::max(extent.diameter, eccentricity);
  }
  extent.mean_degree /= static_cast<double>(n);
  extent.radius = *std::max_element(radii.begin(), radii.end());
  return extent;
}

}  // namespace

std::vector<Extent> extents(Span<const Graph> graphs, const Execution& execution) {
  std::vector<Extent> result(graphs.size());
  parallel_for(graphs.size(), execution, [&](Index i) {
    check_dense_size(graphs[i]);
    check(graphs[i], i);
    result[i] = extent_of(neighbours_of(graphs[i]));
  });
  return result;
}

}  // namespace ecokern::graphs
