"""The density of data relative to a fitted distribution (Handcock and Morris 1999)."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ecokern._checks import Floats, confidence_level, finite_column
from ecokern._errors import InputError
from ecokern._results import Result
from ecokern.density._kde import Density, kde
from ecokern.tails import thinned

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID_POINTS = 201


@dataclass(frozen=True, eq=False)
class RelativeDensity(Result):
    """The `density` of the data's `grades`, which is 1 throughout where the fit is right.

    `lower` and `upper` are a pointwise band at `level`. Call it at any grades from 0 to 1.
    """

    grades: Floats
    density: Floats
    lower: Floats
    upper: Floats
    level: float
    name: str
    estimate: Density

    def __call__(self, grades: ArrayLike) -> Any:
        return self.estimate(grades)

    def to_frame(self) -> pd.DataFrame:
        columns = {"density": self.density, "lower": self.lower, "upper": self.upper}
        return pd.DataFrame(columns, pd.Index(self.grades, name="grade"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ecokern.plot.density import plot_relative

        return plot_relative(self, ax)

    def __repr__(self) -> str:
        return (
            f"RelativeDensity({self.estimate.n} values against {self.name}: "
            f"{self.density.min():.3g} to {self.density.max():.3g})"
        )


def relative_density(
    x: ArrayLike,
    fit: Any,
    *,
    bandwidth: float | str = "cv",
    level: float = 0.95,
    thin: bool | None = None,
    n_threads: int | None = None,
) -> RelativeDensity:
    """Where the data are denser or sparser than a fit: the density of F(x), reflected at 0 and 1.

    Parameters
    ----------
    x : array_like
        Values outside a tail fit's range are not used.
    fit : TailFit, or any continuous distribution with a ``cdf`` method
    bandwidth, n_threads
        As for `kde`, on the scale of the grades.
    level : float
        The coverage of the band at each grade. It takes the fit as known.
    thin : bool, optional
        Widen the band for dependence, as in `ecokern.tails.goodness_of_fit`.

    Examples
    --------
    >>> import ecokern as ek
    >>> x = 1 + np.random.default_rng(0).exponential(1, 5000)
    >>> round(relative_density(x, ek.tails.fit(x, "exponential", xmin=1))(0.5), 1)
    1.0
    """
    z = NormalDist().inv_cdf((1 + confidence_level(level)) / 2)
    if not callable(getattr(fit, "cdf", None)):
        raise InputError("fit must come from ecokern.tails.fit, or have a cdf method")
    values = np.sort(finite_column("x", x))
    xmin, xmax = getattr(fit, "xmin", -np.inf), getattr(fit, "xmax", np.inf)
    stride = kept[1].stride if (kept := thinned(x, thin, above=xmin)) else 1
    values = values[(values >= xmin) & (values <= xmax)]
    if values.size == 0:
        raise InputError("x has no value in the range of the fit")
    estimate = kde(_grades(values, fit), lower=0, upper=1, bandwidth=bandwidth, n_threads=n_threads)

    # The square root of a kernel estimate has a variance that does not depend on the density:
    # the integral of the reflected kernel's square, which is a wider kernel's height, over 4 n.
    grid, width = np.linspace(0, 1, _GRID_POINTS), np.sqrt(2) * min(estimate.bandwidth, 2)
    images = 2 * np.arange(-12, 13)[:, None]
    heights = sum(
        np.exp(-0.5 * (shift / width) ** 2).sum(axis=0) for shift in (images, images + 2 * grid)
    )
    # Dependence adds a term that does not grow as the kernel narrows.
    margin = z / 2 * np.sqrt((heights / (np.sqrt(2 * np.pi) * width) + stride - 1) / values.size)
    density = estimate(grid)
    lower, upper = np.maximum(np.sqrt(density) - margin, 0) ** 2, (np.sqrt(density) + margin) ** 2
    name = str(getattr(fit, "family", "the fit"))
    return RelativeDensity(grid, density, lower, upper, level, name, estimate)


def _grades(values: Floats, fit: Any) -> Floats:
    """F at the sorted values. Copies of a whole number share its step in F evenly."""
    grades: Floats = np.asarray(fit.cdf(values))
    if getattr(fit, "discrete", False):
        first, end = np.searchsorted(values, values), np.searchsorted(values, values, side="right")
        grades = grades - fit.pdf(values) * (end - np.arange(values.size) - 0.5) / (end - first)
    return np.clip(grades, 0, 1)
