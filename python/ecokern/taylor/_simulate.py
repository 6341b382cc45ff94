"""Populations that follow a given Taylor's law."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ecokern._checks import Floats, Integers, finite_number, whole_number, whole_numbers
from ecokern._errors import InputError
from ecokern._runtime import RngLike, generator

_MOST_CELLS = 10**8
_MOST_INDIVIDUALS = 10**12
_BLOCK_CELLS = 10**5
_BISECTIONS = 20


def simulate(
    n_quadrats: int,
    totals: ArrayLike,
    *,
    a: float,
    b: float,
    scatter: float = 0.0,
    rng: RngLike = None,
) -> pd.DataFrame:
    """A full census in which each species' variance is close to a M^b.

    Parameters
    ----------
    n_quadrats : int
    totals : array_like
        The number of individuals of each species in the plot. A Series names the species.
    a, b : float
        Taylor's law. Where it asks for a variance that whole counts cannot have, as it does for
        the rarest species, the species gets one nearby that they can.
    scatter : float
        The standard deviation of ln V about the law.
    rng : int or Generator, optional

    Returns
    -------
    DataFrame
        Quadrats x species. Species are independent, and the order of the quadrats is random.

    Examples
    --------
    >>> plot = simulate(100, [400, 900], a=2, b=1.5, rng=1)
    >>> plot.sum().tolist(), plot.var(ddof=0).round().tolist()
    ([400, 900], [16.0, 54.0])
    """
    n_quadrats = whole_number("n_quadrats", n_quadrats, 2)
    individuals = np.atleast_1d(whole_numbers("totals", totals, 1, _MOST_INDIVIDUALS))
    a, b, scatter = finite_number("a", a), finite_number("b", b), finite_number("scatter", scatter)
    if individuals.ndim > 1 or individuals.size == 0:
        raise InputError("totals must be a list with one number per species")
    if a <= 0 or scatter < 0:
        raise InputError("a must be positive, and scatter not negative")
    if n_quadrats * individuals.size > _MOST_CELLS:
        raise InputError("quadrats x species is above the limit of 1e8: simulate species in parts")

    random = generator(rng)
    log_variances = np.log(a) + b * np.log(individuals / n_quadrats)
    log_variances += scatter * random.standard_normal(individuals.size)
    counts = np.empty((individuals.size, n_quadrats), dtype=np.int64)
    step = 1 + _BLOCK_CELLS // n_quadrats
    for start in range(0, individuals.size, step):
        block = slice(start, start + step)
        counts[block] = _place(n_quadrats, individuals[block], log_variances[block], random)

    width = len(str(individuals.size))
    names = pd.Index([f"sp{i + 1:0{width}}" for i in range(individuals.size)])
    return pd.DataFrame(
        counts.T,
        index=pd.RangeIndex(1, n_quadrats + 1, name="quadrat"),
        columns=totals.index if isinstance(totals, pd.Series) else names,
        copy=False,
    )


def _place(
    n_quadrats: int, totals: Integers, log_variances: Floats, random: np.random.Generator
) -> Floats:
    """Share individuals in proportion to random weights, raised to the power that fits.

    A power of zero gives the most even array, one gives a random composition, and a large one
    puts everything in a single quadrat.
    """
    log_weights = -random.gumbel(size=(totals.size, n_quadrats))
    log_weights -= log_weights.max(axis=1, keepdims=True)
    phase = random.uniform(0.001, 0.999, size=(totals.size, 1))
    best, least_error = np.zeros_like(log_weights), np.full(totals.size, np.inf)
    log_power, step = np.zeros(totals.size), 8.0
    for _ in range(_BISECTIONS):
        edges = np.cumsum(
            np.exp(np.maximum(np.exp(log_power)[:, None] * log_weights, -700)), axis=1
        )
        counts = np.diff(np.floor(edges / edges[:, -1:] * totals[:, None] + phase), prepend=0)
        error = np.log(counts.var(axis=1) + 1e-300) - log_variances
        better = np.abs(error) < least_error
        best[better], least_error[better] = counts[better], np.abs(error[better])
        log_power -= step * np.sign(error)
        step /= 2
    return random.permuted(best, axis=1)
