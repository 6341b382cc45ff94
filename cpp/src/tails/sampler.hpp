// Random samples, drawn already sorted.
#pragma once

#include "runtime/random.hpp"
#include "tails/model.hpp"

namespace ecokern::tails {

/// Appends `count` draws with replacement from the source's first `end` distinct values.
void append_resample(Sample& sample, const Sample& source, Index end, Index count, Stream& stream);

/// The means of x and ln x in a sample like the fit's, a continuous Pareto or exponential with
/// no xmax. The values are summed as they are drawn, and never stored.
Summary draw_means(const Fit& fit, Stream& stream);

class Sampler {
 public:
  /// Prepares for samples of about `usual_count`.
  Sampler(const Distribution& distribution, double usual_count);

  /// Appends `count` draws. The sample must hold nothing above xmin.
  void append(Sample& sample, Index count, Stream& stream) const;

 private:
  void tabulate_whole_numbers(double usual_count);
  void tabulate_quantiles();
  void interpolate(Span<double> values) const;
  void append_discrete(Sample& sample, Index count, Stream& stream) const;
  [[nodiscard]] double solve(double log_survival, double from) const;

  Distribution distribution_;
  std::unique_ptr<Model> model_;
  std::vector<double> x_, log_survival_;
};

}  // namespace ecokern::tails
