"""Checked values, and the names of the families."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ecokern import _core
from ecokern._checks import LARGEST_WHOLE, Floats, finite_column, finite_number, one_of
from ecokern._errors import InputError

PARAMETERS = {
    "pareto": ("alpha",),
    "exponential": ("rate",),
    "lognormal": ("mu", "sigma"),
    "gamma": ("shape", "rate"),
    "weibull": ("shape", "scale"),
    "bounded_pareto": ("alpha",),
    "cutoff_pareto": ("alpha", "rate"),
    "generalized_pareto": ("shape", "scale"),
}
FAMILIES = tuple(PARAMETERS)


def family_of(name: str, argument: str = "family") -> _core.Family:
    return _core.Family[one_of(argument, name, FAMILIES)]


@dataclass(frozen=True, eq=False)
class Sample:
    """Sorted `values`, and which of them form the tail."""

    values: Floats
    xmin: float | None
    xmax: float | None
    discrete: bool

    @property
    def options(self) -> tuple[float | None, float | None, bool]:
        return self.xmin, self.xmax, self.discrete


def as_sample(
    x: ArrayLike, xmin: float | None, xmax: float | None, discrete: bool | None
) -> Sample:
    given = finite_column("x", x)
    values = np.sort(given)
    xmin = None if xmin is None else finite_number("xmin", xmin)
    xmax = None if xmax is None else finite_number("xmax", xmax)
    if values[0] < 0:
        position = int(np.argmin(given))
        raise InputError(f"x must not be negative, but is {values[0]:g} at position {position}")
    if (xmin or 0) < 0 or (xmax is not None and xmax <= (xmin or 0)):
        raise InputError("xmin must not be negative, and xmax must be above it")
    if discrete is None:
        # The largest value usually settles it.
        discrete = values[-1] <= LARGEST_WHOLE and all(
            (part == np.floor(part)).all() for part in (values[-1:], values)
        )
    return Sample(values, xmin, xmax, bool(discrete))
