"""Taylor's (2023) estimator s / (1 - rho), with rho the mean of lambda_q over f(M, V)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ecokern._checks import Floats, finite_numbers
from ecokern._community import Community
from ecokern._errors import InputError
from ecokern.richness._dispersion import ScatteredLaw
from ecokern.richness._phi import miss_probability, variance_bounds
from ecokern.richness._posterior import (
    Detection,
    Unseen,
    average_over_shapes,
    intensities,
    summarise,
)

# Cells with totals up to this are counted exactly. Species above it are seldom missed, and the
# Dirichlet-multinomial with their mean and variance stands in for the cell.
_EXACT_TOTAL = 100

# Species with more individuals than this in the sample count only as "abundant".
_MOST_RARE = 30

_N_VARIANCES = 15


@dataclass(frozen=True)
class Sampling:
    """`sampled` of a plot's `total` quadrats, and how the arrays of a cell are weighted."""

    sampled: int
    total: int
    weighting: str
    n_threads: int | None

    def miss(self, totals: Floats, variances: Floats) -> Floats:
        """lambda_q for flat arrays of cells inside the feasible bounds."""
        miss = np.exp(self._log_smooth_miss(totals, self._shape(totals, variances)))
        exact = totals <= _EXACT_TOTAL
        miss[exact] = miss_probability(
            self.total,
            totals[exact] / self.total,
            variances[exact],
            self.sampled,
            weighting=self.weighting,
            n_threads=self.n_threads,
        )
        return miss

    def sample_totals(self, totals: Floats, variances: Floats) -> Floats:
        """The chance (cells x classes) of 1, 2, ... individuals in the sample, and of more.

        Φ gives the chance of being seen. The beta-binomial with the cell's mean and variance
        divides it among the classes.
        """
        shape = self._shape(totals, variances)
        log_none = self._log_smooth_miss(totals, shape)[:, None]
        n = np.arange(_MOST_RARE)
        left = np.maximum(totals[:, None] - n, 1e-200)  # a log of zero, without the warning
        inside, outside = self.sampled * shape, (self.total - self.sampled) * shape
        steps = (
            left * (n + inside[:, None]) / (n + 1) / (np.maximum(left - 1, 0) + outside[:, None])
        )
        rare = np.exp(log_none + np.cumsum(np.log(steps), axis=1)) / -np.expm1(log_none)
        abundant = np.maximum(1 - rare.sum(axis=1), 0) * (totals > _MOST_RARE)
        classes: Floats = np.column_stack([rare, abundant])
        return classes * (1 - self.miss(totals, variances))[:, None]

    def _shape(self, totals: Floats, variances: Floats) -> Floats:
        """The Dirichlet parameter per quadrat under which the expected variance is the cell's."""
        poisson = totals / self.total * (1 - 1 / self.total)
        correlation = (variances / poisson - 1) / np.maximum(totals - 1, 1)
        correlation = np.clip(correlation, 1e-3 / totals, 1 - 1e-6)
        return (1 / correlation - 1) / self.total

    def _log_smooth_miss(self, totals: Floats, shape: Floats) -> Floats:
        inside, outside = self.sampled * shape, (self.total - self.sampled) * shape
        log_miss = special.betaln(inside, outside + totals) - special.betaln(inside, outside)
        # No species is missed more often than a single individual is.
        return np.asarray(np.minimum(log_miss, np.log1p(-self.sampled / self.total)))


def unseen_by_learned_f(
    community: Community, law: ScatteredLaw, sampling: Sampling, level: float
) -> Unseen:
    """f is an abundance distribution, averaged over its posterior, times the scattered law."""
    expected = intensities(community) * sampling.total
    small = np.arange(1.0, _EXACT_TOTAL + 1)
    totals = np.concatenate([small, np.maximum(np.round(expected), _EXACT_TOTAL + 1)])
    totals, node = np.unique(totals, return_inverse=True)

    # Equally likely variances for each total. Each goes to the nearest attainable cell.
    means = totals[:, None] / sampling.total
    scores = special.ndtri((np.arange(_N_VARIANCES) + 0.5) / _N_VARIANCES)
    variances = law.a * means**law.b * np.exp(law.scatter * scores)
    variances = np.clip(variances, *variance_bounds(sampling.total, means))
    by_cell = sampling.sample_totals(np.repeat(totals, _N_VARIANCES), variances.ravel())
    by_total = by_cell.reshape(totals.size, _N_VARIANCES, -1).mean(axis=1)[node]

    log_poisson = small * np.log(expected[:, None]) - expected[:, None] - special.gammaln(small + 1)
    classes = np.exp(log_poisson) @ by_total[:_EXACT_TOTAL]
    classes += special.pdtrc(_EXACT_TOTAL, expected)[:, None] * by_total[_EXACT_TOTAL:]
    found = np.minimum(community.abundances(), _MOST_RARE + 1) - 1
    return average_over_shapes(
        Detection(-np.expm1(-expected), classes),
        np.bincount(found, minlength=_MOST_RARE + 1),
        level,
    )


def unseen_by_given_f(
    community: Community, distribution: pd.DataFrame, sampling: Sampling, level: float
) -> Unseen:
    totals, variances, weights = _cells_of(distribution, sampling.total)
    seen = 1 - np.average(sampling.miss(totals, variances), weights=weights)
    return summarise(community.incidences().size, np.log([seen]), np.ones(1), level)


def _cells_of(distribution: pd.DataFrame, n_bins: int) -> tuple[Floats, Floats, Floats]:
    """The totals, variances and weights of the rows that stand for a species in the plot."""
    if not isinstance(distribution, pd.DataFrame) or {"mean", "variance"} - set(distribution):
        raise InputError("distribution must be a DataFrame with columns mean and variance")
    table = distribution.assign(weight=distribution.get("weight", 1.0))
    names = ["mean", "variance", "weight"]
    means, variances, weights = (finite_numbers(f"distribution's {x}", table[x]) for x in names)
    if (negative := (means < 0) | (variances < 0) | (weights < 0)).any():
        raise InputError(
            f"row '{table.index[int(np.argmax(negative))]}' of distribution is negative"
        )
    totals = np.round(means * n_bins)
    present = (totals > 0) & (weights > 0)
    if not present.any():
        raise InputError("distribution gives no weight to a mean of one individual in the plot")
    bounds = variance_bounds(n_bins, totals[present] / n_bins)
    return totals[present], np.clip(variances[present], *bounds), weights[present]
