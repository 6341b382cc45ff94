// Python's graphs as the core's views. networkx's own conversions take far longer than a
// spectrum does, so its adjacency dicts are walked here.
#pragma once

#include <vector>

#include "bindings.hpp"
#include "ecokern/graphs.hpp"

namespace ecokern::bindings {

class GraphList {
 public:
  /// A (count, n, n) array.
  void add_stack(const Array<double>& matrices);
  void add_edges(Index n_nodes, const Array<graphs::Edge>& edges);
  /// networkx's dict of dicts. `weight` names an edge attribute, or is None.
  void add_adjacency(const py::dict& adjacency, bool multigraph, const py::object& weight);

  std::vector<graphs::Graph> graphs;
  /// Among the adjacency dicts with edges: those with and without any weight.
  Index n_weighted = 0, n_unweighted = 0;

 private:
  std::vector<py::object> owners_;
  std::vector<std::vector<graphs::Edge>> edge_lists_;
};

}  // namespace ecokern::bindings
