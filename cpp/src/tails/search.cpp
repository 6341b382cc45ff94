// Every candidate is examined, but few in full. A candidate is out as soon as one of its gaps
// exceeds the best distance so far, and the value that put its neighbour out usually does it.
// Candidates are taken coarse to fine, so that the best so far is soon nearly the best.
#include "tails/search.hpp"

#include <atomic>
#include <mutex>
#include <string>

#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "tails/distance.hpp"

namespace ecokern::tails {
namespace {

constexpr Index kRefinement = 8;

bool has_formula(Family family, const TailOptions& options) {
  return family == Family::kPareto && !options.discrete && !options.xmax;
}

class Search {
 public:
  Search(const Sample& sample, Index n_candidates) : sample_(sample), n_candidates_(n_candidates) {}

  /// `survival_from(i)` fits the tail from i, and returns its survival by position in the tail.
  template <class SurvivalFrom>
  Index run(Index block, const Execution& execution, const SurvivalFrom& survival_from) {
    Job job(execution);
    Index coarsest = 1;
    while (coarsest * kRefinement < n_candidates_) coarsest *= kRefinement;
    for (Index stride = coarsest; stride > 0; stride /= kRefinement) {
      const Index count = (n_candidates_ + stride - 1) / stride;
      const double share = (1 - 1.0 / kRefinement) / static_cast<double>(stride);
      job.parallel_for((count + block - 1) / block, share, [&](Index b) {
        KsDistance distance;
        Index witness = 0;
        for (Index k = b * block; k < std::min(count, (b + 1) * block); ++k) {
          if (k % kRefinement == 0 && stride < coarsest) continue;
          examine(k * stride, survival_from(k * stride), distance, witness);
        }
      });
    }
    return best_first_;
  }

 private:
  template <class SurvivalAt>
  void examine(Index first, const SurvivalAt& survival, KsDistance& distance, Index& witness) {
    const double* below = &sample_.below[first];
    const Index size = sample_.size() - first;
    const double best = best_.load(std::memory_order_relaxed);
    const double unit = 1 / (below[size] - below[0]);
    const Index j = std::max<Index>(witness - first, 0);
    if (KsDistance::gap(below, size, j, unit, survival(j)) > best) return;
    if (j > 0 && KsDistance::gap(below, size, 0, unit, survival(0)) > best) return;

    const auto [found, at] = distance(below, size, survival, best);
    witness = first + at;
    if (found > best) return;
    const std::scoped_lock lock(mutex_);
    if (found < best_ || (found == best_ && first < best_first_)) {
      best_ = found;
      best_first_ = first;
    }
  }

  const Sample& sample_;
  Index n_candidates_;
  std::mutex mutex_;
  std::atomic<double> best_{kInfinity};
  Index best_first_ = 0;
};

/// The continuous Pareto needs only the sum of ln(x / xmin), and no model object.
Index search_pareto(const Sample& sample, Index n_candidates, const Execution& execution) {
  constexpr Index kBlock = 65'536;
  Scratch rates(sample.size());
  const double* log_x = sample.log_x.data();
  const double total = sample.below.back();
  double sum = 0;
  for (Index i = sample.size() - 2; i >= 0; --i) {
    sum += (total - sample.below[i + 1]) * (log_x[i + 1] - log_x[i]);
    rates[i] = (total - sample.below[i]) / sum;
  }
  return Search(sample, n_candidates).run(kBlock, execution, [&](Index first) {
    return [rate = rates[first], logs = log_x + first](Index j) {
      const double survival = std::exp(rate * (logs[0] - logs[j]));
      return Survival{survival, survival};
    };
  });
}

Index search_any(const Sample& sample, Index n_candidates, Family family,
                 const TailOptions& options, const Execution& execution) {
  std::vector<Summary> summaries(sample.size());
  Summary running;
  for (Index i = sample.size() - 1; i >= 0; --i) {
    running.add(sample.x[i], sample.log_x[i], sample.count(i));
    summaries[i] = running;
  }
  const Index block = needs_values(family, options.discrete) ? 32 : 1024;
  return Search(sample, n_candidates).run(block, execution, [&](Index first) {
    const Tail tail(sample, first, summaries[first]);
    const Distribution support = unfitted(family, options, tail.x[0], tail);
    return ModelSurvival(maximum_likelihood(support, tail).distribution, tail);
  });
}

}  // namespace

std::optional<ChosenTail> choose_tail(const Sample& sample, Family family, Family other,
                                      const TailOptions& options, const Execution& execution) {
  const auto fits = [&](Index first) {
    return can_fit(family, sample, first) && can_fit(other, sample, first);
  };
  Index first = options.xmin ? sample.find(*options.xmin) : 0;
  if (!fits(first)) return std::nullopt;
  if (!options.xmin) {
    Index n_candidates = sample.size();
    while (!fits(n_candidates - 1)) --n_candidates;
    first = has_formula(family, options)
                ? search_pareto(sample, n_candidates, execution)
                : search_any(sample, n_candidates, family, options, execution);
  }
  return ChosenTail{Tail(sample, first), options.xmin.value_or(sample.x[first])};
}

void check_search_size(Index distinct, Family family, const TailOptions& options, bool resampled) {
  if (options.xmin || has_formula(family, options)) return;
  Index limit = 10'000'000;
  if (needs_values(family, options.discrete)) limit = options.discrete ? 20'000 : 100'000;
  if (resampled) limit /= 20;
  if (distinct > limit) {
    throw InputError("searching xmin under this family is limited to " + std::to_string(limit) +
                     " distinct values here: give xmin, such as the Pareto's");
  }
}

}  // namespace ecokern::tails
