// Choosing the tail of a sample.
#pragma once

#include <optional>

#include "tails/model.hpp"

namespace ecokern::tails {

struct ChosenTail {
  Tail tail;
  double xmin;
};

/// The tail from the given xmin, or from the value that leaves the least Kolmogorov-Smirnov
/// distance to the family (Clauset, Shalizi and Newman 2009). Of equals the lowest wins.
/// Nothing if the tail has too few distinct values for `family` or for `other`.
std::optional<ChosenTail> choose_tail(const Sample& sample, Family family, Family other,
                                      const TailOptions& options, const Execution& execution);

/// Throws if searching a sample of this size would take too long, once or in each replicate.
void check_search_size(Index distinct, Family family, const TailOptions& options, bool resampled);

}  // namespace ecokern::tails
