// Compositions at any size: saddle points, summed over the largest bin where they need it.
#pragma once

#include "richness/cells.hpp"

namespace ecokern::richness {

/// The log of the number of compositions in `other` over the number in `cell`. The two counts
/// are approximated alike, so the errors of similar cells cancel.
double log_count_ratio(const Cell& other, const Cell& cell);

}  // namespace ecokern::richness
