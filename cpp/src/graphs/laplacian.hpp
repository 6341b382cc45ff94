// From a graph to its dense Laplacian.
#pragma once

#include "ecokern/graphs.hpp"

namespace ecokern::graphs {

void check_dense_size(const Graph& graph);

/// Writes the n x n Laplacian of a graph that has been checked.
void write_laplacian(const Graph& graph, bool normalized, double* matrix);

}  // namespace ecokern::graphs
