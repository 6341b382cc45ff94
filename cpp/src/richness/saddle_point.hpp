// The saddle-point approximation to the number of compositions in a cell.
#pragma once

#include <vector>

#include "richness/cells.hpp"

namespace ecokern::richness {

/// Approximates counts of compositions with no bin above a cap. Cells counted by one object
/// share its quadrature, so that the quadrature's error cancels from their ratios.
class SaddlePoint {
 public:
  /// Places the nodes to suit `cell`.
  SaddlePoint(const Cell& cell, Index cap);

  struct Count {
    double log_count;    ///< minus infinity if the cap or the bounds leave no array
    double bins_at_cap;  ///< the expected number of bins that reach the cap
  };

  Count count(const Cell& cell);

 private:
  struct Tilt {
    double linear, quadratic;
  };
  struct Tilted;

  void add_panel(Index first, Index last);
  void add_graded_panels(Index from, Index to, double width);
  [[nodiscard]] Tilt first_guess(const Cell& cell) const;
  Tilted evaluate(Tilt tilt);

  Index cap_;
  std::vector<double> nodes_, log_weights_;
  std::vector<double> linear_, quadratic_, scratch_;
};

/// The variance of a cell as a share of M (1 + M), the most that its bins can hold evenly.
double criticality(const Cell& cell);

}  // namespace ecokern::richness
