// The observed sample, its tail and its fit, as every public function starts from them.
#pragma once

#include "tails/search.hpp"

namespace ecokern::tails {

/// As choose_tail, but checks the options and throws if there is no tail.
ChosenTail observed_tail(const Sample& sample, Family family, Family other,
                         const TailOptions& options, const Execution& execution);

/// Throws if the family cannot start at the tail's xmin.
void check_support(Family family, const TailOptions& options, const ChosenTail& chosen);

Estimate estimate(Family family, const TailOptions& options, const ChosenTail& chosen);

/// Adds the standard errors, the distance and the likelihood.
Fit describe(const Estimate& estimate, const Tail& tail);

}  // namespace ecokern::tails
