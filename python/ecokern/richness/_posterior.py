"""From a model of detection to the posterior of richness.

A species has an intensity x, its expected number per quadrat, drawn from an unknown abundance
distribution. A method says what x implies for the plot and for the sample. This module averages
over abundance distributions, each weighted by its likelihood given that a species was seen.
The prior is described, with its reasons, in docs/richness.md.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from ecokern._checks import Floats, Integers
from ecokern._community import Community

# Nodes in log intensity, relative to the occupancy of the most widespread species. They reach
# far below one individual in the largest plot allowed.
_LOG_NODES = np.arange(-32, 10, 0.2)

# No real community has exactly one of the prior's shapes. The likelihood is tempered to weigh at
# most as much as this many species, so that intervals do not shrink around a wrong shape.
_MOST_EFFECTIVE_SPECIES = 500

_N_POSTERIOR_POINTS = 200
_TINY = 1e-300


@dataclass(frozen=True)
class Unseen:
    """The number of species that the sample missed."""

    count: float
    interval: tuple[float, float]
    se: float


@dataclass(frozen=True)
class Detection:
    """At each of the `intensities`, the chances of being in the plot and in each data class."""

    present: Floats
    classes: Floats


def intensities(community: Community) -> Floats:
    widest = int(community.occupancy.max()) / community.n_sites
    return np.asarray(widest * np.exp(_LOG_NODES))


def average_over_shapes(detection: Detection, class_sizes: Integers, level: float) -> Unseen:
    """The posterior, given how many species fell in each class of `detection`."""
    shapes, log_prior = _prior()
    observed = int(class_sizes.sum())
    used = class_sizes > 0
    columns = [detection.present, detection.classes.sum(axis=1), detection.classes[:, used]]
    # Chances that small make products subnormal, which is slow and changes nothing.
    chances = np.column_stack(columns).T
    logs = np.log(np.where(chances > 1e-150, chances, 0) @ shapes + _TINY)
    log_likelihood = class_sizes[used] @ logs[2:] - observed * logs[1]
    log_posterior = log_prior + log_likelihood / (1 + observed / _MOST_EFFECTIVE_SPECIES)
    weights = np.exp(log_posterior - log_posterior.max())
    return summarise(observed, np.minimum(logs[1] - logs[0], 0), weights / weights.sum(), level)


def summarise(observed: int, log_seen: Floats, weights: Floats, level: float) -> Unseen:
    """Summarise a posterior over 1 - rho, the chance that a species of the plot is seen.

    The estimate is s / (1 - rho), averaged on the log scale. With a prior of 1 / S on richness,
    the number missed is negative binomial given rho.
    """
    count = observed * np.expm1(-weights @ log_seen)
    order = np.argsort(log_seen)
    shares = (np.arange(_N_POSTERIOR_POINTS) + 0.5) / _N_POSTERIOR_POINTS
    seen = np.exp(log_seen[order[np.searchsorted(np.cumsum(weights[order]), shares)]])
    means = observed * (1 / seen - 1)
    se = float(np.sqrt(np.mean(means / seen) + means.var()))

    # Bisect for both quantiles at once, within Cantelli's bound.
    tails = np.array([1 - level, 1 + level]) / 2
    below = np.full(2, -1.0)
    above = np.ceil(means.mean() + se * np.sqrt(tails / (1 - tails)))
    while (above - below > np.maximum(1, 1e-9 * above)).any():
        middle = np.ceil((below + above) / 2)
        reached = special.betainc(observed, middle[:, None] + 1, seen).mean(axis=1) >= tails
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)
    return Unseen(float(count), (float(min(above[0], count)), float(max(above[1], count))), se)


@cache
def _prior() -> tuple[Floats, Floats]:
    """Species per unit of log intensity (nodes x shapes), and the log prior of each shape."""
    families = [
        (0.50, _log_series(np.arange(-0.85, 0.9, 0.05), veils=None)),
        (0.40, _log_series(np.arange(-0.2, 0.21, 0.1), veils=np.exp(np.arange(-6, 0.5, 0.35)))),
        (0.10, _lognormal()),
    ]
    logs = np.concatenate([logs.reshape(len(_LOG_NODES), -1) for _, (logs, _) in families], axis=1)
    logs -= logs.max(axis=0)
    log_prior = [np.log(share * prior / prior.sum()).ravel() for share, (_, prior) in families]
    return np.exp(np.maximum(logs, -300, out=logs), out=logs), np.concatenate(log_prior)


def _log_series(slopes: Floats, veils: Floats | None) -> tuple[Floats, Floats]:
    """x^slope exp(-x / scale): Fisher's at slope 0. A veil removes the species rarer than it."""
    log_x = _LOG_NODES[:, None, None]
    slope, log_scale = slopes[:, None], np.arange(-3, 8, 0.5)
    logs = slope * log_x - np.exp(log_x - log_scale)
    prior = (1 + (slope / 0.08) ** 2 / 4) ** -2.5 * _bell(log_scale, 0, 2)  # Student's t(4)
    if veils is None:
        return logs, prior
    return (
        logs[..., None] - (veils / np.exp(log_x[..., None])) ** 2,
        prior[..., None] * veils**2 * np.exp(-2 * veils / 0.15),  # gamma(2) with mean 0.15
    )


def _lognormal() -> tuple[Floats, Floats]:
    centre, log_spread = np.arange(-10, 5, 0.25)[:, None], np.arange(-0.7, 1.7, 0.125)
    logs = -0.5 * ((_LOG_NODES[:, None, None] - centre) / np.exp(log_spread)) ** 2
    return logs, _bell(centre, -2, 2) * _bell(log_spread, np.log(2), 0.4)


def _bell(x: Floats, centre: float, spread: float) -> Floats:
    return np.exp(-0.5 * ((x - centre) / spread) ** 2)
