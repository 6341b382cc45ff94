// Sums of Gaussian kernels by the fast Gauss transform.
#pragma once

#include <array>
#include <vector>

#include "density/boxes.hpp"

namespace ecokern::density {

/// How a box adds to the polynomial and the mass at a given number of boxes from it.
struct alignas(64) Translation {
  std::array<Terms, kTerms> density;
  Terms mass;
};

class KernelSum {
 public:
  explicit KernelSum(const Density& density);

  /// Writes the density, or the distribution function, at each point.
  void evaluate(Span<const double> points, bool cumulative, double* values) const;

 private:
  /// The sum near one box, as a polynomial in the offset from its centre.
  struct Local {
    double key;
    Terms coefficients;
    double mass_below;
  };

  [[nodiscard]] Local expand(double key, bool cumulative) const;
  [[nodiscard]] double unreflected(double x, bool cumulative, std::vector<Local>& cache) const;
  [[nodiscard]] double reflected(double x, bool cumulative, std::vector<Local>& cache) const;

  Span<const Box> boxes_;
  Bounds bounds_;
  double bandwidth_, width_;
  Index reach_;
  std::vector<Translation> translations_;
  std::vector<double> mass_before_;
};

}  // namespace ecokern::density
