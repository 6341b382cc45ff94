#include "tails/maximise.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/special.hpp"

namespace ecokern::tails {
namespace {

constexpr double kDrop = 1e-7;
constexpr double kEnoughGain = 1e-13;
constexpr int kMaxIterations = 100;

Pair moved(Pair at, Pair by, double times = 1) {
  return {at[0] + times * by[0], at[1] + times * by[1]};
}

double value_at(const Objective& objective, Pair at) {
  if (at[0] < objective.lower[0] || at[1] < objective.lower[1]) return kImpossible;
  const double value = objective.value(at);
  return std::isnan(value) ? kImpossible : value;
}

Pair newton_step(Expansion local, Pair at, Pair lower) {
  // Where the surface is not a cap, keep the scales and weaken the coupling until it is.
  for (double& curvature : local.curvature) curvature = std::abs(curvature) + 1e-300;
  const double limit = std::sqrt(local.curvature[0]) * std::sqrt(local.curvature[1]);
  if (!(std::abs(local.cross) < limit)) local.cross = std::copysign(0.99 * limit, local.cross);
  const auto [g0, g1] = local.gradient;
  const double second = (local.curvature[0] * g1 - local.cross * g0) / local.determinant();
  const double bounded = std::max(second, lower[1] - at[1]);
  return {std::max((g0 - local.cross * bounded) / local.curvature[0], lower[0] - at[0]), bounded};
}

}  // namespace

Expansion expand(const Objective& objective, Pair at, double drop, Pair steps) {
  Expansion local;
  Pair centre = at;  // moves off a bound, so that both sides of it can be reached
  Pair sums{};
  double middle = 0;
  for (int attempt = 0; attempt < 40; ++attempt) {
    for (int i = 0; i < objective.dimensions; ++i) {
      local.steps[i] = steps[i] > 0 ? steps[i] : 3e-4 * (std::abs(at[i]) + 0.1);
      centre[i] = std::max(at[i], objective.lower[i] + local.steps[i] * (1 + 1e-9));
    }
    middle = value_at(objective, centre);
    bool settled = true;
    for (int i = 0; i < objective.dimensions; ++i) {
      Pair by{0, 0};
      const double h = by[i] = steps[i] = local.steps[i];
      const double above = value_at(objective, moved(centre, by));
      const double below = value_at(objective, moved(centre, by, -1));
      sums[i] = above + below;
      local.gradient[i] = (above - below) / (2 * h);
      local.curvature[i] = (2 * middle - sums[i]) / (h * h);
      const double ratio = std::abs(middle - sums[i] / 2) / drop;
      if (ratio > 0.03 && ratio < 30) continue;
      steps[i] *= std::isfinite(ratio) ? std::clamp(1 / std::sqrt(ratio), 0.01, 30.0) : 0.1;
      settled = false;
    }
    if (settled) break;
  }
  if (objective.dimensions == 2) {
    const double diagonal = value_at(objective, moved(centre, local.steps)) +
                            value_at(objective, moved(centre, local.steps, -1));
    local.cross =
        (sums[0] + sums[1] - diagonal - 2 * middle) / (2 * local.steps[0] * local.steps[1]);
  }
  const Pair back = moved(centre, at, -1);
  local.gradient[0] += local.curvature[0] * back[0] + local.cross * back[1];
  local.gradient[1] += local.cross * back[0] + local.curvature[1] * back[1];
  return local;
}

Maximum maximise(const Objective& objective, Pair start) {
  Pair at = start;
  double value = value_at(objective, at);
  Expansion local;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    local = expand(objective, at, kDrop, local.steps);
    const Pair step = newton_step(local, at, objective.lower);
    const double gain = step[0] * local.gradient[0] + step[1] * local.gradient[1];
    bool rose = false;
    double length = 1;
    while (!rose && length * gain > kEnoughGain && length > 1e-12) {
      Pair trial = moved(at, step, length);
      for (int i = 0; i < 2; ++i) trial[i] = std::max(trial[i], objective.lower[i]);
      const double there = value_at(objective, trial);
      length /= 3;
      rose = there > value;
      if (rose) {
        at = trial;
        value = there;
      }
    }
    if (rose && gain > 1e-9) continue;
    const bool inside = at[0] - objective.lower[0] > 1e-6 * local.steps[0] &&
                        at[1] - objective.lower[1] > 1e-6 * local.steps[1];
    return {at, inside && gain < 1e-7};
  }
  return {at, false};
}

Maximum maximise_roughly(const Objective& objective, Pair start, Pair steps) {
  struct Corner {
    Pair at;
    double value;
  };
  const auto corner = [&](Pair at) { return Corner{at, value_at(objective, at)}; };
  const auto between = [](Pair from, Pair to, double share) {
    return moved(from, moved(to, from, -1), share);
  };
  std::vector<Corner> simplex{corner(start), corner(moved(start, {steps[0], 0}))};
  if (objective.dimensions == 2) simplex.push_back(corner(moved(start, {0, steps[1]})));

  for (int iteration = 0; iteration < 10 * kMaxIterations; ++iteration) {
    std::stable_sort(simplex.begin(), simplex.end(),
                     [](auto& a, auto& b) { return a.value > b.value; });
    const Corner& best = simplex.front();
    const Corner& next_worst = simplex[simplex.size() - 2];
    Corner& worst = simplex.back();
    const Pair size = moved(worst.at, best.at, -1);
    if (std::abs(size[0]) <= 1e-8 * steps[0] && std::abs(size[1]) <= 1e-8 * steps[1]) {
      return {best.at, true};
    }
    const Pair centre = between(best.at, next_worst.at, 0.5);
    const Corner reflected = corner(between(centre, worst.at, -1));
    if (reflected.value > best.value) {
      const Corner further = corner(between(centre, worst.at, -2));
      worst = further.value > reflected.value ? further : reflected;
    } else if (reflected.value > next_worst.value) {
      worst = reflected;
    } else if (const Corner nearer = corner(between(centre, worst.at, 0.5));
               nearer.value > worst.value) {
      worst = nearer;
    } else {
      for (std::size_t i = 1; i < simplex.size(); ++i) {
        simplex[i] = corner(between(best.at, simplex[i].at, 0.5));
      }
    }
  }
  return {simplex.front().at, false};
}

}  // namespace ecokern::tails
