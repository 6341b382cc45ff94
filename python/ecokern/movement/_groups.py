"""Fits and verdicts for each individual or group, and clusters among them."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from ecokern import tails
from ecokern._checks import finite_column, finite_numbers, whole_number
from ecokern._errors import EcokernWarning, InputError
from ecokern._results import Result
from ecokern._runtime import RngLike, Runner, generator
from ecokern.io import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_T = TypeVar("_T")


def key_columns(table: pd.DataFrame, by: str | Sequence[str], column: str) -> list[str]:
    """Checks that the table has the keys and the values, and none missing."""
    keys = [by] if isinstance(by, str) else list(by)
    if not isinstance(table, pd.DataFrame) or not keys:
        raise InputError("expected a DataFrame of steps, and at least one column to group them by")
    for name in [*keys, column]:
        if name not in table:
            raise InputError(f"there is no column '{name}' among {listed(list(table))}")
        if table[name].isna().any():
            raise InputError(f"column '{name}' is missing in row {table[name].isna().idxmax()}")
    if table.empty:
        raise InputError("there are no steps")
    return keys


def label(key: Hashable) -> str:
    parts = key if isinstance(key, tuple) else (key,)
    return "/".join(str(x).removesuffix(" 00:00:00") for x in parts)


@dataclass(frozen=True, eq=False)
class Verdicts(Result):
    """A `ecokern.tails.Comparison` for each group that could be analysed, in `comparisons`."""

    comparisons: dict[Hashable, tails.Comparison]
    _table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """A row per group: the verdict, the winner's goodness of fit, and `fit_groups`' columns."""
        return self._table.copy()

    def plot(self, ax: "Axes | None" = None, *, column: str | None = None) -> "Axes":
        """Draw a column of the table, by default the first parameter, for each group."""
        from ecokern.plot.movement import plot_parameters

        return plot_parameters(self._table, column, ax)

    def __repr__(self) -> str:
        counts = self._table["verdict"].value_counts()
        return f"Verdicts({', '.join(f'{name}: {n}' for name, n in counts.items())})"


def fit_groups(
    steps: pd.DataFrame,
    by: str | Sequence[str] = "individual",
    families: Sequence[str] = ("pareto", "exponential"),
    *,
    column: str = "distance",
    xmin: float | None = None,
    xmax: float | None = None,
    discrete: bool | None = None,
    n_threads: int | None = None,
) -> pd.DataFrame:
    """Fit the families to one tail per group, such as ``by=["strain", "mouse", "day"]``.

    Returns
    -------
    DataFrame
        A row per group: n, n_tail, xmin, and for each family columns such as pareto_alpha,
        pareto_alpha_se, pareto_loglik and pareto_ks. A group that cannot be fitted is named in a
        warning, and has its reason in the column problem.
    """
    options: dict[str, Any] = {"xmin": xmin, "xmax": xmax, "n_threads": n_threads}
    return _for_each(
        steps,
        by,
        column,
        discrete,
        lambda x, whole: tails.fit_all(x, families, discrete=whole, **options),
        _fit_row,
    )[1]


def verdicts(
    steps: pd.DataFrame,
    by: str | Sequence[str] = "individual",
    families: Sequence[str] = ("pareto", "exponential"),
    *,
    column: str = "distance",
    discrete: bool | None = None,
    rng: RngLike = None,
    **options: Any,
) -> Verdicts:
    """`ecokern.tails.compare` for each group, with its other `options`."""
    random = generator(rng)

    def compare(x: "pd.Series[float]", whole: bool) -> tails.Comparison:
        return tails.compare(x, families, discrete=whole, rng=random, **options)

    return Verdicts(*_for_each(steps, by, column, discrete, compare, _verdict_row))


def cluster(
    fits: pd.DataFrame,
    n_clusters: int,
    *,
    columns: Sequence[str] | None = None,
    rng: RngLike = None,
) -> "pd.Series[int]":
    """Group the rows of `fit_groups` by k-means on their standardised parameters.

    Clusters are numbered as they first appear. `columns` are by default all the parameters.
    """
    from scipy.cluster import vq

    names = parameter_columns(fits) if columns is None else list(columns)
    if not names or not set(names) <= set(fits):
        raise InputError(f"columns must name some of {listed(list(fits))}")
    if (missing := fits[names].isna().any(axis=1)).any():
        raise InputError(f"{label(missing.idxmax())} has no fit to cluster: drop that row")
    points = finite_numbers("the parameters", fits[names])
    spread = points.std(axis=0)
    points = (points - points.mean(axis=0)) / np.where(spread > 0, spread, 1)
    k = whole_number("n_clusters", n_clusters, 1, len(np.unique(points, axis=0)))
    centres = vq.kmeans(points, k, iter=50, rng=generator(rng))[0]
    return pd.Series(pd.factorize(vq.vq(points, centres)[0])[0], fits.index, name="cluster")


def parameter_columns(fits: pd.DataFrame) -> list[str]:
    return [name for name in fits.columns if f"{name}_se" in fits]


def _for_each(
    table: pd.DataFrame,
    by: str | Sequence[str],
    column: str,
    discrete: bool | None,
    analyse: "Callable[[pd.Series[float], bool], _T]",
    to_row: Callable[[_T], dict[str, Any]],
) -> tuple[dict[Hashable, _T], pd.DataFrame]:
    keys = key_columns(table, by, column)
    if discrete is None:  # for all groups alike
        discrete = bool((finite_column(column, table[column]) % 1 == 0).all())
    groups = table.groupby(keys[0] if len(keys) == 1 else keys, observed=True)[column]
    results: dict[Hashable, _T] = {}
    rows, problems = [], {}
    with Runner("groups", None) as runner:
        for key, values in groups:
            values.attrs = table.attrs | {tails.SERIAL: True}  # which a merge would have lost
            try:
                results[key] = analyse(values, discrete)
                rows.append(to_row(results[key]))
            except InputError as error:
                problems[label(key)] = error
                rows.append({"n": len(values), "problem": str(error)})
            runner.report(len(rows) / groups.ngroups)
    if not results:
        raise next(iter(problems.values()))
    if problems:
        warnings.warn(f"could not fit {listed(list(problems))}", EcokernWarning, stacklevel=3)
    return results, pd.DataFrame(rows, groups.size().index)


def _fit_row(fits: dict[str, tails.TailFit]) -> dict[str, Any]:
    first = next(iter(fits.values()))
    row: dict[str, Any] = {"n": first.n, "n_tail": first.n_tail, "xmin": first.xmin}
    for family, fit in fits.items():
        for name, value in fit.params.items():
            row |= {f"{family}_{name}": value, f"{family}_{name}_se": fit.standard_errors[name]}
        row |= {f"{family}_loglik": fit.loglik, f"{family}_ks": fit.ks}
    return row


def _verdict_row(comparison: tails.Comparison) -> dict[str, Any]:
    test = comparison.goodness_of_fit
    row = {
        "verdict": comparison.verdict,
        "best": comparison.best,
        "winner": test.fit.family,
        "winner_ks": test.statistic,
        "winner_pvalue": test.pvalue,
        "stride": comparison.thinning.stride if comparison.thinning else 1,
    }
    return row | _fit_row(comparison.fits)
