// A sample as its distinct values, which is all that fits and distances need.
#pragma once

#include "ecokern/tails.hpp"
#include "runtime/memory.hpp"

namespace ecokern::tails {

struct Sample {
  Scratch x;  ///< ascending
  Scratch log_x;
  Scratch below{0};  ///< the observations below each value, and then the total

  [[nodiscard]] Index size() const { return static_cast<Index>(x.size()); }
  [[nodiscard]] double count(Index i) const { return below[i + 1] - below[i]; }

  void reserve(Index capacity) {
    for (Scratch* column : {&x, &log_x, &below}) column->reserve(capacity + 1);
  }
  void resize(Index size) {
    x.resize(size);
    log_x.resize(size);
    below.resize(size + 1);
  }
  void add(double value, double log_value, double copies) {
    x.push_back(value);
    log_x.push_back(log_value);
    below.push_back(below.back() + copies);
  }

  /// The position of the first value that is at least `value`.
  [[nodiscard]] Index find(double value) const;
};

/// Checks the values, and keeps those up to xmax. Zeros stay only when xmin is zero.
Sample make_sample(Span<const double> x, const TailOptions& options);

/// The sufficient statistics of most families.
struct Summary {
  double count = 0, mean = 0, mean_log = 0, variance_log = 0;

  void add(double x, double log_x, double copies) {
    const double share = copies / (count + copies);
    const double offset = log_x - mean_log;
    count += copies;
    mean += share * (x - mean);
    mean_log += share * offset;
    variance_log = (1 - share) * (variance_log + share * offset * offset);
  }
};

/// The values of a sample from one position on.
struct Tail {
  Tail(const Sample& sample, Index first);
  Tail(const Sample& sample, Index first, const Summary& known)
      : x(sample.x.data() + first),
        log_x(sample.log_x.data() + first),
        below(sample.below.data() + first),
        size(sample.size() - first),
        summary(known) {}

  [[nodiscard]] double count(Index i) const { return below[i + 1] - below[i]; }
  [[nodiscard]] double largest() const { return x[size - 1]; }
  [[nodiscard]] double quantile(double share) const;

  const double* x;
  const double* log_x;
  const double* below;
  Index size;
  Summary summary;
};

}  // namespace ecokern::tails
