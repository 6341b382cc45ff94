#include "graphs/laplacian.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "runtime/memory.hpp"
#include "runtime/vector.hpp"

namespace ecokern::graphs {
namespace {

// Sums of weights stay finite below this.
constexpr double kLargestWeight = 1e290;
// Two halves of a matrix that were computed apart, in single precision, may differ by this share.
constexpr double kAsymmetry = 1e-6;
constexpr Index kTile = 64;

[[noreturn]] void refuse(Index number, const std::string& fault) {
  throw InputError("graph " + std::to_string(number) + " " + fault);
}

void check_weight(double weight, Index number) {
  if (weight >= 0 && weight <= kLargestWeight) return;
  refuse(number, weight < 0 ? "has a negative weight: take absolute values, or drop those edges"
                            : "has a weight that is NaN or above 1e290: use zero for no edge");
}

/// The entries that are out of range, or differ from their mirror images.
ECOKERN_VECTORISED double count_suspects(const double* matrix, Index n) {
  const double count = vector::sum(
      n * n, [=](Index i) { return matrix[i] >= 0 && matrix[i] <= kLargestWeight ? 0.0 : 1.0; });
  Index unequal = 0;
  for (Index start = 0; start < n; start += kTile) {
    for (Index i = start; i < n; ++i) {
      for (Index j = start; j < std::min(i, start + kTile); ++j) {
        unequal += matrix[i * n + j] != matrix[j * n + i] ? 1 : 0;
      }
    }
  }
  return count + static_cast<double>(unequal);
}

void check_matrix(const double* matrix, Index n, Index number) {
  if (count_suspects(matrix, n) == 0) return;
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) {
      const double lower = matrix[i * n + j];
      const double upper = matrix[j * n + i];
      check_weight(lower, number);
      check_weight(upper, number);
      if (std::abs(lower - upper) <= kAsymmetry * lower) continue;
      refuse(number, "is not symmetric at row " + std::to_string(i) + ", column " +
                         std::to_string(j) +
                         ": symmetrise it, as with (A + A.T) / 2 or maximum(A, A.T)");
    }
  }
}

/// Turns rows of weights into rows of D - A. The two may be the same memory.
ECOKERN_VECTORISED void subtract_from_degrees(const double* weights, Index n, double* matrix) {
  for (Index i = 0; i < n; ++i) {
    double* row = matrix + i * n;
#pragma omp simd
    for (Index j = 0; j < n; ++j) row[j] = j == i ? 0 : 0 - weights[i * n + j];
    row[i] = 0 - vector::sum(n, [=](Index j) { return row[j]; });
  }
}

ECOKERN_VECTORISED void normalise(double* matrix, Index n, double* factors) {
  for (Index i = 0; i < n; ++i) {
    factors[i] = matrix[i * n + i] > 0 ? 1 / std::sqrt(matrix[i * n + i]) : 0;
  }
  for (Index i = 0; i < n; ++i) {
#pragma omp simd
    for (Index j = 0; j < n; ++j) matrix[i * n + j] = matrix[i * n + j] * factors[i] * factors[j];
  }
}

}  // namespace

void check(const Graph& graph, Index number) {
  const Index n = graph.n_nodes;
  if (n < 1 || n > std::numeric_limits<std::int32_t>::max())
    refuse(number, "must have from 1 to 2e9 nodes");
  if (graph.matrix != nullptr) check_matrix(graph.matrix, n, number);
  for (const auto& [from, to, weight] : graph.edges) {
    if (from < 0 || to < 0 || from >= n || to >= n)
      refuse(number, "has an edge to a node that it lacks");
    if (from != to) check_weight(weight, number);
  }
}

std::vector<Edge> edge_list(const Graph& graph) {
  std::vector<Edge> edges;
  const auto add = [&](Edge edge) {
    if (edge.from != edge.to && edge.weight != 0) edges.push_back(edge);
  };
  std::for_each(graph.edges.begin(), graph.edges.end(), add);
  for (std::int32_t i = 0; graph.matrix != nullptr && i < graph.n_nodes; ++i) {
    for (std::int32_t j = 0; j < i; ++j) add({i, j, graph.matrix[i * graph.n_nodes + j]});
  }
  return edges;
}

void check_dense_size(const Graph& graph) {
  if (graph.n_nodes <= kMaxDenseNodes) return;
  throw InputError("a whole spectrum is limited to 15,000 nodes, not " +
                   std::to_string(graph.n_nodes) +
                   ": use the heat metric, or n_largest eigenvalues");
}

void write_laplacian(const Graph& graph, bool normalized, double* matrix) {
  const Index n = graph.n_nodes;
  if (graph.matrix == nullptr) {
    std::fill_n(matrix, n * n, 0.0);
    for (const auto& [from, to, weight] : graph.edges) {
      matrix[from * n + to] += weight;
      matrix[to * n + from] += weight;
    }
  }
  subtract_from_degrees(graph.matrix == nullptr ? matrix : graph.matrix, n, matrix);
  if (normalized) normalise(matrix, n, Scratch(n).data());
}

std::vector<double> laplacian(const Graph& graph, bool normalized) {
  check_dense_size(graph);
  check(graph, 0);
  auto matrix = large_vector<double>(graph.n_nodes * graph.n_nodes);
  matrix.resize(graph.n_nodes * graph.n_nodes);
  write_laplacian(graph, normalized, matrix.data());
  return matrix;
}

}  // namespace ecokern::graphs
