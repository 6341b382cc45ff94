"""Straight lines through points with scatter in both coordinates (Warton et al. 2006)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ecokern._checks import Floats


@dataclass(frozen=True)
class Lines:
    """One line per row of points. Fewer than three points, or no trend, give NaN."""

    slope: Floats
    slope_interval: tuple[Floats, Floats]
    intercept: Floats
    intercept_interval: tuple[Floats, Floats]
    r_squared: Floats


def fit_lines(x: Floats, y: Floats, used: NDArray[np.bool_], method: str, level: float) -> Lines:
    n = used.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        x_mean, y_mean = (x * used).sum(axis=1) / n, (y * used).sum(axis=1) / n
        x, y = (x - x_mean[:, None]) * used, (y - y_mean[:, None]) * used
        xx, xy, yy = np.vecdot(x, x), np.vecdot(x, y), np.vecdot(y, y)
        xx = np.where((n > 2) & (xx > 1e-20 * n), xx, np.nan)
        r_squared = np.minimum(np.where(yy > 0, xy**2 / (xx * yy), xx / xx), 1)
        determinant = xx * yy * (1 - r_squared)
        t = special.stdtrit(n - 2, (1 + level) / 2)
        reach = t * np.sqrt(determinant / (n - 2))

        if method == "ols":
            slope = xy / xx
            margin = reach / xx
            interval = slope - margin, slope + margin
        elif method == "sma":
            slope = np.where(xy == 0, np.nan, np.copysign(np.sqrt(yy / xx), xy))
            margin = reach / xx
            centre = np.copysign(np.hypot(slope, margin), xy)
            interval = centre - margin, centre + margin
        else:
            # Jolicoeur's (1968) interval for the angle. It is unbounded once it holds the vertical.
            angle = np.arctan2(2 * xy, xx - yy) / 2
            slope = np.where((xy == 0) & (yy >= xx), np.nan, np.tan(angle))
            sine = reach / np.hypot(xx - yy, 2 * xy)
            turn = np.arcsin(np.minimum(sine, 1))
            margin = sine * (1 + slope**2)
            interval = (
                np.where(angle - turn > -np.pi / 2, np.tan(angle - turn), -np.inf),
                np.where(angle + turn < np.pi / 2, np.tan(angle + turn), np.inf),
            )

        intercept = y_mean - slope * x_mean
        residual = np.maximum(yy - 2 * slope * xy + slope**2 * xx, 0) / (n - 2)
        spread = np.sqrt(t**2 * residual / n + (x_mean * margin) ** 2)
    return Lines(slope, interval, intercept, (intercept - spread, intercept + spread), r_squared)
