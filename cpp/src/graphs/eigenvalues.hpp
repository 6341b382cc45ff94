// Eigenvalues of several symmetric matrices at once, one in each vector lane. A small matrix
// cannot fill a vector by itself, and its QR sweeps are one long chain of divisions.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "ecokern/core.hpp"

namespace ecokern::graphs {

template <Index kWidth>
struct alignas(std::min<Index>(8 * kWidth, 64)) Lanes : std::array<double, kWidth> {};

constexpr Index packed_row(Index i) { return i * (i + 1) / 2; }

/// Works on lower triangles, packed by rows, whose entries are at most about one in size.
template <Index kWidth>
class LaneSolver {
 public:
  using Pack = Lanes<kWidth>;

  /// `work` has room for three vectors of n. The first becomes the eigenvalues, in no order.
  LaneSolver(Pack* matrix, Pack* work, Index n)
      : matrix_(matrix), diagonal_(work), squares_(work + n), product_(work + 2 * n), n_(n) {}

  /// False if the iteration failed to converge.
  [[gnu::always_inline]] bool solve() {
    for (Index i = n_ - 1; i > 0; --i) reflect(i);
    diagonal_[0] = matrix_[0];
    for (Index last = n_ - 1; last > 0; --last) {
      for (int sweeps = 0; !is_split(last); ++sweeps) {
        if (sweeps == kMaxSweeps) return false;
        sweep(last);
      }
    }
    return true;
  }

 private:
  static constexpr int kMaxSweeps = 60;
  // An off-diagonal entry whose square is below the first moves no eigenvalue by more than
  // rounding does. Squares are kept above the second, which spares the sweeps 0 / 0 and underflow.
  static constexpr double kNegligible = 1e-29;
  static constexpr double kFloor = 1e-60;

  template <class Body>
  [[gnu::always_inline]] static void each(Body body) {
#pragma omp simd
    for (Index l = 0; l < kWidth; ++l) body(l);
  }

  /// Householder's reflection that clears row i left of its subdiagonal.
  [[gnu::always_inline]] void reflect(Index i) {
    Pack* v = matrix_ + packed_row(i);
    diagonal_[i] = v[i];
    Pack norm{};
    for (Index j = 0; j < i; ++j) each([&](Index l) { norm[l] += v[j][l] * v[j][l]; });
    Pack beta;
    each([&](Index l) {
      const double length = std::copysign(std::sqrt(norm[l]), v[i - 1][l]);
      const double half_square = norm[l] + length * v[i - 1][l];
      beta[l] = norm[l] > kFloor ? 1 / half_square : 0;
      v[i - 1][l] += length;
      squares_[i - 1][l] = norm[l] > kFloor ? norm[l] : kFloor;
    });

    // With w = beta A v less its part along v, the reflected A is A - v w' - w v'.
    Pack* w = product_;
    for (Index j = 0; j < i; ++j) {
      const Pack* row = matrix_ + packed_row(j);
      const Pack own = v[j];
      Pack sum;
      each([&](Index l) { sum[l] = row[j][l] * own[l]; });
      for (Index k = 0; k < j; ++k) {
        each([&](Index l) {
          sum[l] += row[k][l] * v[k][l];
          w[k][l] += row[k][l] * own[l];
        });
      }
      w[j] = sum;
    }
    Pack along{};
    for (Index j = 0; j < i; ++j) each([&](Index l) { along[l] += w[j][l] * v[j][l]; });
    for (Index j = 0; j < i; ++j) {
      each([&](Index l) { w[j][l] = beta[l] * (w[j][l] - 0.5 * beta[l] * along[l] * v[j][l]); });
      Pack* row = matrix_ + packed_row(j);
      const Pack own_v = v[j];
      const Pack own_w = w[j];
      for (Index k = 0; k <= j; ++k) {
        each([&](Index l) { row[k][l] -= own_v[l] * w[k][l] + own_w[l] * v[k][l]; });
      }
    }
  }

  [[nodiscard, gnu::always_inline]] bool is_split(Index last) const {
    const Pack& square = squares_[last - 1];
    return std::all_of(square.begin(), square.end(), [](double x) { return x <= kNegligible; });
  }

  /// One root-free QR step (Pal, Walker and Kahan) with Wilkinson's shift. Lanes that have
  /// converged stand still, so no matrix's result depends on its neighbours.
  [[gnu::always_inline]] void sweep(Index last) {
    Pack* d = diagonal_;
    Pack* e = squares_;
    const Pack open = e[last - 1];
    Pack shift, gamma, p, cosine, sine{};
    each([&](Index l) {
      const double half = (d[last - 1][l] - d[last][l]) / 2;
      shift[l] =
          d[last][l] - open[l] / (half + std::copysign(std::sqrt(half * half + open[l]), half));
      gamma[l] = d[0][l] - shift[l];
      p[l] = gamma[l] * gamma[l];
      cosine[l] = 1;
    });
    const auto store = [&](Pack& target, Index l, double value) {
      target[l] = open[l] > kNegligible ? value : target[l];
    };
    for (Index i = 0; i < last; ++i) {
      Pack& before = i > 0 ? e[i - 1] : product_[0];  // the first step has nothing to store
      each([&](Index l) {
        const double square = e[i][l];
        const double r = p[l] + square;
        store(before, l, sine[l] * r > kFloor ? sine[l] * r : kFloor);
        // The two reciprocals are independent, which takes a division out of the chain.
        const double inverse = 1 / r;
        const double ratio = r / p[l];
        const double old_gamma = gamma[l];
        const double if_singular = cosine[l] * square;
        cosine[l] = p[l] * inverse;
        sine[l] = square * inverse;
        gamma[l] = cosine[l] * (d[i + 1][l] - shift[l]) - sine[l] * old_gamma;
        store(d[i], l, old_gamma + (d[i + 1][l] - gamma[l]));
        p[l] = p[l] > kFloor * kFloor ? gamma[l] * gamma[l] * ratio : if_singular;
      });
    }
    each([&](Index l) {
      store(e[last - 1], l, sine[l] * p[l] > kFloor ? sine[l] * p[l] : kFloor);
      store(d[last], l, shift[l] + gamma[l]);
    });
  }

  Pack* matrix_;
  Pack* diagonal_;
  Pack* squares_;  // of the subdiagonal
  Pack* product_;
  Index n_;
};

}  // namespace ecokern::graphs
