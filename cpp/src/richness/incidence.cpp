#include "richness/incidence.hpp"

#include <algorithm>
#include <bitset>
#include <functional>
#include <limits>
#include <mutex>
#include <numeric>
#include <utility>

#include "runtime/parallel.hpp"
#include "runtime/vector.hpp"

namespace ecokern::richness {
namespace {

constexpr double kMaxPairSteps = 2e11;
constexpr Index kMaxTasks = 2048;
constexpr double kStepsPerTask = 1e6;

// Two species in a share p of n sites meet p^2 n times in the lists, while their bit sets take
// n / 64 steps. Bit sets win from about this share.
constexpr double kCommonShare = 0.04;

ECOKERN_VECTORISED void count_unions(const std::uint64_t* own, const std::uint64_t* others,
                                     Index n_others, Index words, Index* unions) {
  for (Index j = 0; j < n_others; ++j, others += words) {
    std::size_t size = 0;
    for (Index w = 0; w < words; ++w) size += std::bitset<64>(own[w] | others[w]).count();
    ++unions[size];
  }
}

/// Counts unordered pairs of species by the size of their union.
class PairCounter {
 public:
  explicit PairCounter(const Incidence& incidence)
      : incidence_(incidence),
        split_(incidence, kCommonShare * static_cast<double>(incidence.n_sites)),
        order_(split_.common),
        site_starts_(incidence.n_sites + 1) {
    order_.insert(order_.end(), split_.rare.begin(), split_.rare.end());
    for (const std::int32_t site : incidence.sites) ++site_starts_[site + 1];
    std::partial_sum(site_starts_.begin(), site_starts_.end(), site_starts_.begin());
    for (const Index species : order_) {
      occupancy_.push_back(static_cast<std::int32_t>(sites_of(incidence, species).size()));
    }
    if (split_.rare.empty()) return;
    std::vector<Index> next(site_starts_);
    at_site_.resize(incidence.sites.size());
    for (std::size_t i = 0; i < order_.size(); ++i) {
      for (const std::int32_t site : sites_of(incidence, order_[i])) {
        at_site_[next[site]++] = static_cast<std::int32_t>(i);
      }
    }
  }

  [[nodiscard]] double steps() const {
    const auto common = static_cast<double>(split_.common.size());
    double steps = common * common * static_cast<double>(split_.words) / 2;
    for (const Index species : split_.rare) {
      for (const std::int32_t site : sites_of(incidence_, species)) {
        steps += static_cast<double>(site_starts_[site + 1] - site_starts_[site]) / 2;
      }
    }
    return steps;
  }

  /// Pairs every `stride`-th species from `first` with those before it. Pairs with a rare member
  /// are only moved from where they would be if they shared no site.
  void count(Index first, Index stride, std::vector<Index>& unions) const {
    std::vector<std::int32_t> shared(order_.size());
    std::vector<std::int32_t> met(order_.size() + 1);
    for (Index i = first; i < static_cast<Index>(order_.size()); i += stride) {
      if (i < static_cast<Index>(split_.common.size())) {
        count_unions(split_.bits_of(i), split_.bits_of(0), i, split_.words, unions.data());
        continue;
      }
      Index n_met = 0;
      for (const std::int32_t site : sites_of(incidence_, order_[i])) {
        for (const std::int32_t* j = &at_site_[site_starts_[site]]; *j < i; ++j) {
          met[n_met] = *j;
          n_met += shared[*j]++ == 0 ? 1 : 0;
        }
      }
      for (Index m = 0; m < n_met; ++m) {
        const Index apart = occupancy_[i] + occupancy_[met[m]];
        --unions[apart];
        ++unions[apart - std::exchange(shared[met[m]], 0)];
      }
    }
  }

  /// Adds the pairs with a rare member as if they shared no site.
  void count_as_disjoint(std::vector<Index>& unions) const {
    const std::vector<Index> counts = occupancy_counts(incidence_);
    std::vector<Index> sizes;
    for (Index k = 0; k <= incidence_.n_sites; ++k) {
      if (counts[k] > 0) sizes.push_back(k);
    }
    for (auto k = sizes.begin(); k != sizes.end(); ++k) {
      if (static_cast<double>(*k) >= kCommonShare * static_cast<double>(incidence_.n_sites)) break;
      unions[2 * *k] += counts[*k] * (counts[*k] - 1) / 2;
      for (auto other = k + 1; other != sizes.end(); ++other) {
        unions[*k + *other] += counts[*k] * counts[*other];
      }
    }
  }

 private:
  const Incidence& incidence_;
  SplitSpecies split_;
  std::vector<Index> order_;  // the common species, then the rare ones
  std::vector<std::int32_t> occupancy_;
  std::vector<Index> site_starts_;
  std::vector<std::int32_t> at_site_;  // positions in order_, ascending within each site
};

}  // namespace

void check_incidence(const Incidence& incidence) {
  const auto& [n_sites, offsets, sites] = incidence;
  constexpr Index kMaxSize = std::numeric_limits<std::int32_t>::max() / 2;
  if (n_sites < 1 || n_sites > kMaxSize || offsets.size() > kMaxSize) {
    throw InputError("a table needs between 1 and 1e9 sites, and at most 1e9 species");
  }
  if (offsets.size() < 1 || offsets[0] != 0 || offsets[offsets.size() - 1] != sites.size() ||
      !std::is_sorted(offsets.begin(), offsets.end())) {
    throw InputError("offsets must rise from zero to the number of presences");
  }
  for (Index species = 0; species < species_count(incidence); ++species) {
    const auto own = sites_of(incidence, species);
    if (own.size() > 0 &&
        (own[0] < 0 || own[own.size() - 1] >= n_sites ||
         std::adjacent_find(own.begin(), own.end(), std::greater_equal<>()) != own.end())) {
      throw InputError("the sites of each species must ascend within [0, n_sites)");
    }
  }
}

std::vector<Index> occupancy_counts(const Incidence& incidence) {
  std::vector<Index> counts(incidence.n_sites + 1);
  for (Index s = 0; s < species_count(incidence); ++s) ++counts[sites_of(incidence, s).size()];
  return counts;
}

SplitSpecies::SplitSpecies(const Incidence& incidence, double common_from)
    : words((incidence.n_sites + 63) / 64) {
  for (Index species = 0; species < species_count(incidence); ++species) {
    const auto occupancy = static_cast<double>(sites_of(incidence, species).size());
    (occupancy >= common_from ? common : rare).push_back(species);
  }
  bits.resize(common.size() * words);
  for (std::size_t i = 0; i < common.size(); ++i) {
    for (const std::uint32_t site : sites_of(incidence, common[i])) {
      bits[i * words + site / 64] |= std::uint64_t{1} << (site % 64);
    }
  }
}

std::vector<Index> union_sizes(const Incidence& incidence, const Execution& execution) {
  check_incidence(incidence);
  const PairCounter counter(incidence);
  const double steps = counter.steps();
  if (steps > kMaxPairSteps) {
    throw InputError(
        "comparing all pairs of species would pass the limit of 2e11 steps: use permutations for "
        "an accumulation curve, or another estimator than the bootstrap");
  }

  std::vector<Index> unions(2 * incidence.n_sites + 1);
  counter.count_as_disjoint(unions);
  const Index n_tasks = std::min(1 + static_cast<Index>(steps / kStepsPerTask), kMaxTasks);
  std::mutex mutex;
  parallel_for(n_tasks, execution, [&](Index task) {
    std::vector<Index> part(unions.size());
    counter.count(task, n_tasks, part);
    const std::scoped_lock lock(mutex);
    std::transform(part.begin(), part.end(), unions.begin(), unions.begin(), std::plus<>());
  });

  std::vector<Index> ordered = occupancy_counts(incidence);
  for (std::size_t u = 0; u < ordered.size(); ++u) ordered[u] += 2 * unions[u];
  return ordered;
}

}  // namespace ecokern::richness
