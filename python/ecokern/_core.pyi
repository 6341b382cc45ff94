import enum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecokern._checks import Floats, Integers
from ecokern._runtime import Runner

MOMENTS: np.dtype[np.void]

class Weighting(enum.Enum):
    compositions = 0
    partitions = 1
    multinomial = 2

def thread_count(n_threads: int, /) -> int: ...
def phi(
    species: NDArray[np.void], weighting: Weighting, exact: bool, runner: Runner, /
) -> Floats: ...
def miss_probability(
    species: NDArray[np.void],
    n_sampled: Integers,
    weighting: Weighting,
    exact: bool,
    runner: Runner,
    /,
) -> Floats: ...
def is_exact(
    species: NDArray[np.void], weighting: Weighting, runner: Runner, /
) -> NDArray[np.uint8]: ...
def zero_distribution(
    n_bins: int, mean: float, variance: float, weighting: Weighting, exact: bool, runner: Runner, /
) -> tuple[int, Floats, bool]: ...
def phi_table(
    n_bins: int, max_total: int, weighting: Weighting, runner: Runner, /
) -> NDArray[np.void]: ...
def chance_of_none(n: ArrayLike, marked: ArrayLike, drawn: ArrayLike, /) -> Any: ...
def union_sizes(
    n_sites: int, offsets: Integers, sites: NDArray[np.int32], runner: Runner, /
) -> Integers: ...
def accumulation(
    n_sites: int, offsets: Integers, sites: NDArray[np.int32], runner: Runner, /
) -> tuple[Floats, Floats]: ...
def permuted_accumulation(
    n_sites: int,
    offsets: Integers,
    sites: NDArray[np.int32],
    n_permutations: int,
    seed: int,
    runner: Runner,
    /,
) -> tuple[Floats, Floats, NDArray[np.int32]]: ...
