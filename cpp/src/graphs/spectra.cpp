#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "graphs/eigenvalues.hpp"
#include "graphs/laplacian.hpp"
#include "graphs/signatures.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/vector.hpp"

namespace ecokern::graphs {
namespace {

// Sixteen lanes keep the divider busy. Larger matrices take eight, to stay in the cache, and a
// few graphs take two.
constexpr Index kMostNodesForSixteen = 100;
constexpr Index kFewestForEight = 4;

// Relative to the largest degree: entries below the first cannot matter, and eigenvalues below
// the second are rounded zeros.
constexpr double kLeastEntry = 1e-25;
constexpr double kLeastEigenvalue = 1e-14;

ECOKERN_VECTORISED bool solve(LaneSolver<16> solver) { return solver.solve(); }
ECOKERN_VECTORISED bool solve(LaneSolver<8> solver) { return solver.solve(); }
ECOKERN_VECTORISED bool solve(LaneSolver<2> solver) { return solver.solve(); }

class Batches {
 public:
  Batches(Span<const Graph> graphs, bool normalized, Spectra& result)
      : graphs_(graphs), normalized_(normalized), result_(result), order_(graphs.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(),
                     [&](Index a, Index b) { return graphs[a].n_nodes > graphs[b].n_nodes; });
    for (Index start = 0; start < graphs.size();) {
      const Index n = nodes_at(start);
      const Index widest =
          std::min<Index>(n <= kMostNodesForSixteen ? 16 : 8, graphs.size() - start);
      Index count = 1;
      while (count < widest && 2 * nodes_at(start + count) >= n) ++count;
      start += count < kFewestForEight ? std::min<Index>(count, 2) : count;
      starts_.push_back(start);
    }
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(starts_.size()) - 1; }

  void run(Index batch) {
    const Span<const Index> members(&order_[starts_[batch]], starts_[batch + 1] - starts_[batch]);
    if (members.size() > 8) {
      run<16>(members);
    } else if (members.size() > 2) {
      run<8>(members);
    } else {
      run<2>(members);
    }
  }

 private:
  [[nodiscard]] Index nodes_at(Index position) const { return graphs_[order_[position]].n_nodes; }

  /// Smaller graphs get isolated nodes at the end, which the solver passes over unchanged.
  template <Index kWidth>
  void run(Span<const Index> members) {
    const Index size = graphs_[members[0]].n_nodes;
    std::vector<Lanes<kWidth>> matrix(packed_row(size) + 3 * size);
    Lanes<kWidth>* work = &matrix[packed_row(size)];
    Scratch dense(size * size);
    std::array<double, kWidth> scales{};
    for (Index l = 0; l < members.size(); ++l) {
      const Graph& graph = graphs_[members[l]];
      const Index n = graph.n_nodes;
      check(graph, members[l]);
      write_laplacian(graph, normalized_, dense.data());
      double largest = 1e-300;
      for (Index i = 0; i < n; ++i) largest = std::max(largest, dense[i * n + i]);
      scales[l] = std::ldexp(1.0, std::ilogb(largest) + 1);
      const double inverse = 1 / scales[l];
      for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j <= i; ++j) {
          // Adding and taking away a small number clears smaller ones without a branch.
          matrix[packed_row(i) + j][l] = (dense[i * n + j] * inverse + kLeastEntry) - kLeastEntry;
        }
      }
    }
    if (!solve(LaneSolver<kWidth>(matrix.data(), work, size))) {
      throw std::runtime_error("the QR iteration did not converge");
    }
    for (Index l = 0; l < members.size(); ++l) {
      const Index n = graphs_[members[l]].n_nodes;
      double* values = &result_.values[result_.offsets[members[l]]];
      for (Index i = 0; i < n; ++i)
        values[i] = work[i][l] > kLeastEigenvalue ? work[i][l] * scales[l] : 0;
      std::sort(values, values + n);
    }
  }

  Span<const Graph> graphs_;
  bool normalized_;
  Spectra& result_;
  std::vector<Index> order_;  // from the largest graph down
  std::vector<Index> starts_{0};
};

ECOKERN_VECTORISED void heat_trace(Span<const double> spectrum, Span<const double> times,
                                   double* trace) {
  const double share = 1 / static_cast<double>(spectrum.size());
  for (const double eigenvalue : spectrum) {
#pragma omp simd
    for (Index t = 0; t < times.size(); ++t)
      trace[t] += share * vector::exp(-times[t] * eigenvalue);
  }
}

}  // namespace

Spectra spectra(Span<const Graph> graphs, bool normalized, const Execution& execution) {
  Spectra result{{0}, {}};
  for (Index i = 0; i < graphs.size(); ++i) {
    if (graphs[i].n_nodes < 1) check(graphs[i], i);
    check_dense_size(graphs[i]);
    result.offsets.push_back(result.offsets.back() + graphs[i].n_nodes);
  }
  result.values.resize(result.offsets.back());
  Batches batches(graphs, normalized, result);
  parallel_for(batches.size(), execution, [&](Index batch) { batches.run(batch); });
  return result;
}

std::vector<double> heat_traces(Rows spectra, Span<const double> times,
                                const Execution& execution) {
  check_rows(spectra);
  std::vector<double> traces(spectra.size() * times.size());
  parallel_for(spectra.size(), execution,
               [&](Index i) { heat_trace(spectra[i], times, traces.data() + i * times.size()); });
  return traces;
}

}  // namespace ecokern::graphs
