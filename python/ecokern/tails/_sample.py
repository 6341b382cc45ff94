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

#: The key in a pandas object's `attrs` for a value up to which its rows have been removed.
FLOOR = "min_step"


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
    floor = getattr(x, "attrs", {}).get(FLOOR)
    if xmin is not None and floor is not None and xmin < floor < values[0]:
        raise InputError(f"xmin is {xmin:g}, but min_step has removed everything up to {floor:g}")
    if discrete is None:
        # The largest value usually settles it.
        discrete = values[-1] <= LARGEST_WHOLE and all(
            (part == np.floor(part)).all() for part in (values[-1:], values)
        )
    return Sample(values, xmin, xmax, bool(discrete))


def in_rounding_steps(sample: Sample) -> tuple[Sample, float] | None:
    """The sample as whole multiples of the step that it was rounded to, if ties show such a step.

    A continuous law cannot tie, so it would be rejected for the rounding alone, and data in tenths
    would get another verdict than the same data in whole units.
    """
    values = sample.values
    gaps = np.diff(values)
    gaps = gaps[gaps > 1e-9 * values[1:]]
    if sample.xmin == 0 or not 0 < gaps.size < 0.9 * values.size - 1:
        return None
    step = float(gaps.min())
    if (multiples := values / step)[-1] > 1e9 or (sample.discrete and step == 1):
        return None
    whole = np.round(multiples)
    if np.abs(multiples - whole).max() > 1e-3:
        return None
    xmin = None if sample.xmin is None else float(np.ceil(sample.xmin / step - 1e-3))
    xmax = None if sample.xmax is None else float(np.floor(sample.xmax / step + 1e-3))
    return Sample(whole, xmin, xmax, True), float(f"{step:.6g}")
