"""The Gaussian kernel density estimate."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecokern import _core
from ecokern._checks import Floats, finite_column, finite_number, one_of, real_column, real_numbers
from ecokern._errors import InputError
from ecokern._labels import aligned, at_points, index_of
from ecokern._results import Result
from ecokern._runtime import Runner

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID_POINTS = 512


@dataclass(frozen=True, eq=False)
class Density(Result):
    """A density from `n` values in `extent`, which is zero outside `lower` and `upper`.

    Call it at any points. `bandwidth` is the standard deviation of the kernel.
    """

    bandwidth: float
    lower: float
    upper: float
    n: int
    extent: tuple[float, float]
    _boxes: NDArray[np.void]
    _n_threads: int | None

    def pdf(self, points: ArrayLike) -> Any:
        return at_points(lambda x: self._sum(x, cumulative=False), points)

    __call__ = pdf

    def cdf(self, points: ArrayLike) -> Any:
        return at_points(lambda x: self._sum(x, cumulative=True), points)

    def to_frame(self) -> pd.DataFrame:
        """The pdf and the cdf on an even grid over the data."""
        start = max(self.extent[0] - 3 * self.bandwidth, self.lower)
        stop = min(self.extent[1] + 3 * self.bandwidth, self.upper)
        x = np.linspace(start, stop, _GRID_POINTS)
        return pd.DataFrame({"pdf": self.pdf(x), "cdf": self.cdf(x)}, pd.Index(x, name="x"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ecokern.plot.density import plot_density

        return plot_density(self, ax)

    def _sum(self, points: Floats, *, cumulative: bool) -> Floats:
        with Runner("density", self._n_threads) as runner:
            return _core.kernel_sum(
                self._boxes, self.lower, self.upper, self.bandwidth, points, cumulative, runner
            )

    def __repr__(self) -> str:
        bounds = f"[{self.lower:g}, {self.upper:g}]"
        return f"Density({self.n} values on {bounds}, bandwidth {self.bandwidth:.4g})"


def kde(
    x: ArrayLike,
    *,
    lower: float | None = None,
    upper: float | None = None,
    bandwidth: float | str = "cv",
    weights: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Density:
    """Estimate a density with Gaussian kernels, reflected at the bounds.

    The pdf and cdf are within 1e-6 of the exact kernel sums, relative to their peaks.

    Parameters
    ----------
    x : array_like
    lower, upper : float, optional
        Bounds that the values cannot pass.
    bandwidth : float, "cv" or "silverman"
        The kernel's standard deviation, or how to choose it: by five-fold likelihood
        cross-validation, or by Silverman's rule.
    weights : array_like, optional
        One per value. Two Series are matched by label.
    n_threads : int, optional
        By default, the cores allowed to the process.

    Examples
    --------
    >>> round(kde([0, 1, 2, 10], bandwidth=1)(1), 7)
    0.2207209
    """
    values = real_column("x", x)
    bounds = (_bound("lower", lower, -math.inf), _bound("upper", upper, math.inf))
    extent = (float(values.min()), float(values.max()))
    if not np.isfinite(extent).all():
        finite_column("x", values)  # names the position
    if extent[0] < bounds[0] or extent[1] > bounds[1]:
        position = int(np.argmin(values) if extent[0] < bounds[0] else np.argmax(values))
        raise InputError(
            f"x is {values[position]:g} at position {position}, outside lower and upper "
            f"({bounds[0]:g} to {bounds[1]:g})"
        )
    shares = np.empty(0)
    if weights is not None:
        shares = finite_column("weights", aligned(weights, index_of(x)))
        if shares.size != values.size or shares.min() < 0 or shares.max() == 0:
            raise InputError("weights need one value per point, none negative and not all zero")
        shares = shares / shares.max()

    with Runner("bandwidth", n_threads) as runner:
        if isinstance(bandwidth, str):
            by_rule = one_of("bandwidth", bandwidth, ("cv", "silverman")) == "silverman"
            ordered = np.sort(values) if weights is None else values  # NumPy sorts faster
            width = _core.choose_bandwidth(ordered, shares, *bounds, by_rule, runner)
        else:
            width = finite_number("bandwidth", bandwidth)
        boxes = _core.make_boxes(values, shares, *bounds, width, runner)
    return Density(width, *bounds, values.size, extent, boxes, n_threads)


def _bound(name: str, value: float | None, none: float) -> float:
    if value is None or (np.ndim(value) == 0 and real_numbers(name, value) == none):
        return none
    return finite_number(name, value)
