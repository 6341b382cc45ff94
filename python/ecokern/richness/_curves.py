"""Richness and coverage as the sample grows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecokern import _core
from ecokern._checks import Floats, Integers, one_of, whole_number, whole_numbers
from ecokern._community import Counts, as_community
from ecokern._errors import InputError
from ecokern._results import Result
from ecokern._runtime import RngLike, Runner, kernel_seed
from ecokern.richness._classics import chao_unseen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DEFAULT_SIZES = 50
_MOST_DISTINCT_ABUNDANCES = 10_000
_MOST_TERMS = 10**9


@dataclass(frozen=True, eq=False)
class Curve(Result):
    """The `mean` and `sd` of richness in random subsamples of `sizes` quadrats or individuals.

    `curves` has a row per permutation, if there were any.
    """

    sizes: Integers
    mean: Floats
    sd: Floats
    units: str
    curves: NDArray[np.int32] | None = None

    def to_frame(self) -> pd.DataFrame:
        index = pd.Index(self.sizes, name="q" if self.units == "quadrats" else "n")
        return pd.DataFrame({"mean": self.mean, "sd": self.sd}, index=index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ecokern.plot.richness import plot_curve

        return plot_curve(self, ax)

    def __repr__(self) -> str:
        how = "exact" if self.curves is None else f"{len(self.curves)} permutations"
        return (
            f"Curve({self.mean[0]:.1f} species in {self.sizes[0]} to {self.mean[-1]:.1f} in "
            f"{self.sizes[-1]} {self.units}; {how})"
        )


def accumulation(
    counts: Counts, *, n_permutations: int = 0, rng: RngLike = None, n_threads: int | None = None
) -> Curve:
    """Richness in 1, 2, ... quadrats drawn without replacement from the table's rows.

    By default the mean and sd are exact, over all subsets of quadrats. With `n_permutations`
    they come from that many random orders, and the result also holds each order's curve.

    Examples
    --------
    >>> accumulation([[1, 1, 0], [1, 0, 0], [0, 0, 4]]).to_frame().round(3)["mean"].tolist()
    [1.333, 2.333, 3.0]
    """
    community = as_community(counts)
    n_permutations = whole_number("n_permutations", n_permutations, 0)
    table = (community.n_sites, community.offsets, community.sites)
    curves = None
    with Runner("accumulation", n_threads) as runner:
        if n_permutations == 0:
            mean, sd = _core.accumulation(*table, runner)
        else:
            seed = kernel_seed(rng)
            mean, sd, curves = _core.permuted_accumulation(*table, n_permutations, seed, runner)
            curves = curves.reshape(n_permutations, -1)
    return Curve(np.arange(1, community.n_sites + 1), mean, sd, "quadrats", curves)


def rarefaction(counts: Counts, sizes: ArrayLike | None = None) -> Curve:
    """Richness among `sizes` individuals drawn without replacement from all sites together.

    The mean (Hurlbert 1971) and sd (Heck et al. 1975) are exact. By default there are 50 sizes,
    evenly spaced from one individual to all.

    Examples
    --------
    >>> rarefaction([2, 2], 2).mean.round(3).tolist()
    [1.667]
    """
    abundances, species = np.unique(as_community(counts).abundances(), return_counts=True)
    total = int(abundances @ species)
    if sizes is None:
        sizes = np.unique(np.linspace(1, total, _DEFAULT_SIZES).round())
    drawn = whole_numbers("sizes", sizes, 1, total).ravel()
    if drawn.size == 0:
        raise InputError("sizes is empty")
    if abundances.size > _MOST_DISTINCT_ABUNDANCES:
        raise InputError("rarefaction is limited to 10,000 distinct abundances: thin the counts")

    # Two species are both missed when their individuals together are.
    first, second = np.triu_indices(abundances.size)
    ordered_pairs = species[first] * np.where(
        first == second, species[first] - 1, 2 * species[second]
    )
    position, unions = pd.factorize(abundances[first] + abundances[second])
    pairs = np.bincount(position, ordered_pairs)

    missed = _expected_misses(total, abundances, species, drawn)
    variance = missed + _expected_misses(total, unions, pairs, drawn) - missed**2
    sd = np.sqrt(np.where(variance > 1e-14 * missed**2, variance, 0))
    return Curve(drawn, species.sum() - missed, sd, "individuals")


def coverage(counts: Counts, sizes: ArrayLike | None = None, *, units: str | None = None) -> Any:
    """The share of the community's records that belong to species found in the sample.

    Parameters
    ----------
    counts : DataFrame, array or sparse array
    sizes : array_like, optional
        Sample sizes to rarefy or extrapolate to. By default, the sample's own.
    units : {"quadrats", "individuals"}, optional
        Whether a record is a presence in a quadrat or an individual. By default quadrats, unless
        there is only one.

    Returns
    -------
    float or ndarray
        In the shape of `sizes`.

    References
    ----------
    Chao, A. and Jost, L. (2012). Ecology 93, 2533-2547.

    Examples
    --------
    >>> round(coverage([10, 5, 2, 1, 1]), 3)
    0.9
    """
    community = as_community(counts)
    if units is None:
        units = "quadrats" if community.n_sites > 1 else "individuals"
    by_quadrat = one_of("units", units, ("quadrats", "individuals")) == "quadrats"
    records = community.incidences() if by_quadrat else community.abundances()
    n = community.n_sites if by_quadrat else int(records.sum())
    if n < 2:
        raise InputError(f"coverage needs at least two {units}")
    wanted = whole_numbers("sizes", n if sizes is None else sizes, 1)
    drawn = wanted.ravel()

    # A record is new if none of the other records of its species was drawn.
    values, species = np.unique(records, return_counts=True)
    new = _expected_misses(n - 1, values - 1, values * species, np.minimum(drawn, n - 1))
    singletons, unseen = np.count_nonzero(records == 1), chao_unseen(records, n)
    decay = n * unseen / (n * unseen + singletons) if singletons else 0.0
    new *= decay ** np.maximum(drawn - n + 1, 0)
    covered = (1 - new / records.sum()).reshape(wanted.shape)
    return covered if wanted.ndim else float(covered)


def _expected_misses(n: int, marked: Integers, weights: NDArray[Any], drawn: Integers) -> Floats:
    """For each size of draw from n items, the weight of the marked sets that it misses."""
    if marked.size * drawn.size > _MOST_TERMS:
        raise InputError("this curve would pass the limit of 1e9 terms: ask for fewer sizes")
    blocks = np.array_split(drawn, 1 + marked.size * drawn.size // 10**6)
    return np.concatenate([_core.chance_of_none(n, marked, m[:, None]) @ weights for m in blocks])
