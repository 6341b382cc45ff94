// Views of a table of presences that the accumulation kernels share.
#pragma once

#include <cstdint>
#include <vector>

#include "ecokern/richness.hpp"

namespace ecokern::richness {

void check_incidence(const Incidence& incidence);

inline Index species_count(const Incidence& incidence) { return incidence.offsets.size() - 1; }

inline Span<const std::int32_t> sites_of(const Incidence& incidence, Index species) {
  const Index start = incidence.offsets[species];
  return {incidence.sites.begin() + start, incidence.offsets[species + 1] - start};
}

/// Entry k counts the species that occupy k sites.
std::vector<Index> occupancy_counts(const Incidence& incidence);

/// Species split at an occupancy: the rare ones are listed, the common ones held as bit sets.
struct SplitSpecies {
  SplitSpecies(const Incidence& incidence, double common_from);

  [[nodiscard]] const std::uint64_t* bits_of(Index i) const { return &bits[i * words]; }

  Index words;
  std::vector<Index> rare, common;
  std::vector<std::uint64_t> bits;
};

inline bool has_site(const std::uint64_t* bits, std::uint32_t site) {
  return ((bits[site / 64] >> (site % 64)) & 1U) != 0;
}

}  // namespace ecokern::richness
