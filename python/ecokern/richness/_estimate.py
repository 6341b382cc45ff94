"""`estimate`: one entry to every estimator of richness."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from ecokern._checks import confidence_level, one_of, whole_number
from ecokern._community import Community, Counts, as_community
from ecokern._errors import InputError
from ecokern._results import Result, format_interval
from ecokern._runtime import Runner
from ecokern.richness import _classics
from ecokern.richness._dispersion import ScatteredLaw, fit_scattered_law
from ecokern.richness._occupancy import unseen_by_occupancy
from ecokern.richness._phi import WEIGHTINGS
from ecokern.richness._phi_estimator import Sampling, unseen_by_given_f, unseen_by_learned_f
from ecokern.richness._posterior import Unseen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FOR_A_PLOT = ("occupancy", "phi", "chao_lin", "extrapolation")
_ON_INDIVIDUALS = ("chao1", "chao1_classic", "ace")
_LOWER_BOUNDS = ("chao1", "chao1_classic", "chao2", "chao_lin")
METHODS = ("auto", *_FOR_A_PLOT, *_ON_INDIVIDUALS, "chao2", "jackknife1", "jackknife2", "bootstrap")

_MOST_QUADRATS = 10**9


@dataclass(frozen=True, eq=False)
class RichnessEstimate(Result):
    """An estimate of the number of species, with its `interval` at `level` and its `se`.

    `method` is the one that ran. `lower_bound` says that it estimates a floor under the number
    of species rather than the number. `law` is the Taylor's law that ``method="phi"`` learned.
    """

    estimate: float
    interval: tuple[float, float]
    se: float
    observed: int
    method: str
    level: float
    lower_bound: bool
    n_quadrats: int
    total_quadrats: int | None
    law: ScatteredLaw | None = None

    def to_frame(self) -> pd.DataFrame:
        row = {
            "observed": self.observed,
            "estimate": self.estimate,
            "lower": self.interval[0],
            "upper": self.interval[1],
            "se": self.se,
            "level": self.level,
            "lower_bound": self.lower_bound,
        }
        return pd.DataFrame(row, index=pd.Index([self.method], name="method"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the observed count and the estimate. An accumulation curve can share the axes."""
        from ecokern.plot.richness import plot_estimate

        return plot_estimate(self, ax)

    def __repr__(self) -> str:
        kind = "at least " if self.lower_bound else ""
        interval = format_interval(self.interval, self.level, ".1f")
        bound = ", a lower bound" if self.lower_bound else ""
        return (
            f"RichnessEstimate({kind}{self.estimate:.1f} species, {interval}; "
            f"{self.observed} observed; {self.method}{bound})"
        )


def estimate(
    counts: Counts,
    *,
    total_quadrats: int | None = None,
    method: str = "auto",
    level: float = 0.95,
    distribution: pd.DataFrame | None = None,
    weighting: str = "partitions",
    n_threads: int | None = None,
) -> RichnessEstimate:
    """Estimate how many species a plot holds, from quadrats placed at random in it.

    Parameters
    ----------
    counts : DataFrame, array or sparse array
        Counts or presences, with a row for every quadrat sampled, empty ones included.
    total_quadrats : int, optional
        How many quadrats would cover the plot.
    method : str
        "auto" is "occupancy" given `total_quadrats`, and otherwise the lower bound "chao2"
        ("chao1" for a single row). "occupancy", "phi", "chao_lin" and "extrapolation" need
        `total_quadrats`. "chao1", "chao1_classic", "chao2", "ace", "jackknife1", "jackknife2" and
        "bootstrap" ignore it.
    level : float
        The coverage of the interval.
    distribution : DataFrame, optional
        For "phi": f(M, V), as columns mean, variance and optionally weight, over the whole plot.
        By default f is learned from the sample.
    weighting : str
        For "phi": as in `phi`.
    n_threads : int, optional
        By default, the cores allowed to the process.

    References
    ----------
    Taylor, R. (2023). A study of TPL in a multi-species population.

    Examples
    --------
    >>> counts = [[3, 1, 0, 0], [2, 0, 0, 1], [5, 0, 2, 0], [1, 0, 0, 4]]
    >>> estimate(counts).estimate
    5.5
    >>> estimate(counts, total_quadrats=4).interval
    (4.0, 4.0)
    """
    level = confidence_level(level)
    one_of("weighting", weighting, WEIGHTINGS)
    Runner("", n_threads)  # checks n_threads, also for the methods that start no kernel
    community = as_community(counts)
    observed = community.incidences().size
    total = _plot_size(total_quadrats, community.n_sites)
    method = _resolve(method, community.n_sites, total, distribution is not None)

    law = None
    if total is None or method not in _FOR_A_PLOT:
        unseen = _without_plot_size(method, community, level, n_threads)
    elif total == community.n_sites:
        unseen = Unseen(0.0, (0.0, 0.0), 0.0)
    elif method == "phi":
        sampling = Sampling(community.n_sites, total, weighting, n_threads)
        if distribution is None:
            law = fit_scattered_law(community)
            unseen = unseen_by_learned_f(community, law, sampling, level)
        else:
            unseen = unseen_by_given_f(community, distribution, sampling, level)
    elif method == "occupancy":
        unseen = unseen_by_occupancy(community, total, level)
    else:
        classic = _classics.chao_lin if method == "chao_lin" else _classics.extrapolation
        unseen = classic(community.incidences(), community.n_sites, total, level)

    return RichnessEstimate(
        estimate=float(observed + unseen.count),
        interval=(float(observed + unseen.interval[0]), float(observed + unseen.interval[1])),
        se=unseen.se,
        observed=observed,
        method=method,
        level=level,
        lower_bound=method in _LOWER_BOUNDS,
        n_quadrats=community.n_sites,
        total_quadrats=total,
        law=law,
    )


def _plot_size(total_quadrats: int | None, sampled: int) -> int | None:
    if total_quadrats is None:
        return None
    total = whole_number("total_quadrats", total_quadrats, 1, _MOST_QUADRATS)
    if total < sampled:
        raise InputError(
            f"total_quadrats is {total}, but {sampled} quadrats were sampled: it counts the whole "
            "plot, and the table needs quadrats in rows and species in columns"
        )
    return total


def _resolve(method: str, sampled: int, total: int | None, has_distribution: bool) -> str:
    if one_of("method", method, METHODS) == "auto":
        unbounded = "chao2" if sampled > 1 else "chao1"
        method = "phi" if has_distribution else unbounded if total is None else "occupancy"
    if has_distribution and method != "phi":
        raise InputError(f"distribution is for the method phi, not {method}")
    if total is None and method in _FOR_A_PLOT:
        raise InputError(f"{method} needs total_quadrats (--total-quadrats), the size of the plot")
    is_census = total == sampled and method in _FOR_A_PLOT
    if sampled == 1 and not (method in _ON_INDIVIDUALS or has_distribution or is_census):
        raise InputError(
            f"{method} needs at least two quadrats: for pooled counts use chao1 or ace"
        )
    return method


def _without_plot_size(
    method: str, community: Community, level: float, n_threads: int | None
) -> Unseen:
    match method:
        case "chao1":
            return _classics.chao1(community.abundances(), level)
        case "chao1_classic":
            abundances = community.abundances()
            return _classics.chao(abundances, int(abundances.sum()), level)
        case "ace":
            return _classics.ace(community.abundances(), level)
        case "chao2":
            return _classics.chao(community.incidences(), community.n_sites, level)
        case "jackknife1":
            return _classics.jackknife1(community, level)
        case "jackknife2":
            return _classics.jackknife2(community.incidences(), community.n_sites, level)
        case _:
            return _classics.bootstrap(community, level, n_threads)
