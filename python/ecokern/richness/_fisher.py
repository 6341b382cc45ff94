"""Fisher's alpha."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import pandas as pd

from ecokern._checks import confidence_level
from ecokern._community import Counts, as_community
from ecokern._errors import InputError
from ecokern._results import Result, format_interval


@dataclass(frozen=True, eq=False)
class FisherAlpha(Result):
    """`alpha` for `observed` species among `individuals`, with its `interval` and `se`."""

    alpha: float
    interval: tuple[float, float]
    se: float
    level: float
    observed: int
    individuals: int

    def to_frame(self) -> pd.DataFrame:
        lower, upper = self.interval
        return pd.DataFrame([{"alpha": self.alpha, "lower": lower, "upper": upper, "se": self.se}])

    def __repr__(self) -> str:
        return f"FisherAlpha({self.alpha:.4g}, {format_interval(self.interval, self.level)})"


def fisher_alpha(counts: Counts, *, level: float = 0.95) -> FisherAlpha:
    """The root of S = alpha ln(1 + N / alpha), for S species among N individuals in all sites.

    The interval is normal in log alpha, from the variance of S given N under the log-series.

    References
    ----------
    Fisher, R. A., Corbet, A. S. and Williams, C. B. (1943). J. Anim. Ecol. 12, 42-58.

    Examples
    --------
    >>> round(fisher_alpha([10, 5, 2, 1, 1]).alpha, 3)
    2.212
    """
    level = confidence_level(level)
    abundances = as_community(counts).abundances()
    species, individuals = abundances.size, int(abundances.sum())
    if species == individuals:
        raise InputError("Fisher's alpha is unbounded when every species is a singleton")

    # S is increasing and concave in alpha, so Newton's method rises to the root from below.
    alpha = species / (2 * math.log(individuals / species) + 2)
    for _ in range(200):
        expected = alpha * math.log1p(individuals / alpha)
        variance = expected - alpha * individuals / (individuals + alpha)
        step = (species - expected) / variance
        if step < 1e-15:
            break
        alpha *= 1 + step

    log_se = 1 / math.sqrt(variance)
    factor = math.exp(NormalDist().inv_cdf((1 + level) / 2) * log_se)
    interval = (alpha / factor, alpha * factor)
    return FisherAlpha(alpha, interval, alpha * log_se, level, species, individuals)
