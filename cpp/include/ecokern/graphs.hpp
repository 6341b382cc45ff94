// Laplacian spectra of undirected graphs, and distances between them.
#pragma once

#include <cstdint>
#include <vector>

#include "ecokern/core.hpp"

namespace ecokern::graphs {

struct Edge {
  std::int32_t from, to;
  double weight;
};

/// Either a symmetric `matrix` of weights, or `edges` that are listed once each. Loops are
/// ignored, and parallel edges add.
struct Graph {
  Index n_nodes;
  const double* matrix;
  Span<const Edge> edges;
};

/// Row i is `values[offsets[i]]` up to `values[offsets[i + 1] - 1]`.
struct Rows {
  Span<const Index> offsets;
  Span<const double> values;

  [[nodiscard]] Index size() const { return offsets.size() - 1; }
  Span<const double> operator[](Index i) const {
    return {values.begin() + offsets[i], offsets[i + 1] - offsets[i]};
  }
};

struct Spectra {
  std::vector<Index> offsets;
  std::vector<double> values;

  [[nodiscard]] Rows rows() const { return {offsets, values}; }
};

/// The most nodes for which a dense Laplacian is made.
constexpr Index kMaxDenseNodes = 15'000;

/// Throws unless the graph is as described above, with finite weights that are not negative.
/// `number` is its place in the caller's list, for the message.
void check(const Graph& graph, Index number);

/// The edges that are not loops and have some weight, in either form of graph.
std::vector<Edge> edge_list(const Graph& graph);

/// D - A, or I - D^(-1/2) A D^(-1/2) with zero for an isolated node, as a dense matrix.
std::vector<double> laplacian(const Graph& graph, bool normalized);

/// The ascending eigenvalues of each Laplacian. This suits many graphs of up to a few hundred
/// nodes; for a large one, pass `laplacian` to LAPACK.
Spectra spectra(Span<const Graph> graphs, bool normalized = false, const Execution& execution = {});

/// In edges. For a disconnected graph, the largest among its components.
struct Extent {
  double mean_degree;
  Index radius, diameter;
};

std::vector<Extent> extents(Span<const Graph> graphs, const Execution& execution = {});

/// The mean of exp(-t lambda) over each spectrum, at each time: a row per graph.
std::vector<double> heat_traces(Rows spectra, Span<const double> times,
                                const Execution& execution = {});

/// A graph's k is the fewest of its largest eigenvalues that reach 90% of their sum.
enum class Metric : std::uint8_t {
  kSpectral,    ///< Euclidean, with the shorter spectrum padded with zeros at its low end
  kDominant,    ///< Euclidean over the largest min(k1, k2) eigenvalues
  kMadsen2016,  ///< the sum of squared differences of the smallest min(k1, k2)
};

/// A row per query and a column per reference. Both hold ascending spectra; under kSpectral, any
/// rows of one length.
std::vector<double> distance_matrix(Rows queries, Rows references, Metric metric,
                                    const Execution& execution = {});

struct Neighbour {
  double distance;
  Index index;
};

struct NeighbourOptions {
  Metric metric = Metric::kSpectral;
  Index count = 5;
  /// The queries are the references, and none is its own neighbour.
  bool leave_out_self = false;
};

/// The nearest references to each query in turn, nearest first and of equals the earliest.
std::vector<Neighbour> nearest_neighbours(Rows queries, Rows references,
                                          const NeighbourOptions& options,
                                          const Execution& execution = {});

}  // namespace ecokern::graphs
