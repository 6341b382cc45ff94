"""Many small Gaussians at once. The last axis of each array runs over them."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# A quadratic model of the likelihood cannot be trusted further than this from where it was made.
_LONGEST_STEP = 1.5


def invert(precisions: Array) -> tuple[Array, Array]:
    """Covariances, and the log determinants of the precisions.

    This is Gauss-Jordan elimination on all the matrices together, since a call to LAPACK for
    each costs more than its arithmetic.
    """
    work = precisions.astype(np.float64)
    pivots = np.empty(work.shape[1:])
    for k in range(len(work)):
        pivots[k] = work[k, k]
        column = work[:, k].copy()
        work[:, k], work[k, k] = 0, 1
        row = work[k] / pivots[k]
        work -= column[:, None] * row
        work[k] = row
    return work, np.log(pivots).sum(axis=0)


def times(matrices: Array, vectors: Array) -> Array:
    product: Array = np.einsum("abn,bn->an", matrices, vectors)
    return product


def outer(vectors: Array) -> Array:
    products: Array = vectors[:, None] * vectors
    return products


def limited(steps: Array) -> Array:
    longest = np.abs(steps).max(axis=0, initial=_LONGEST_STEP)
    shortened: Array = steps * (_LONGEST_STEP / longest)
    return shortened


@cache
def triangle(size: int) -> tuple[Array, Array, Array]:
    """The rows and columns of a packed triangle, and the place in it of each cell of the square."""
    rows, columns = np.tril_indices(size)
    places = np.empty((size, size), dtype=np.intp)
    places[rows, columns] = places[columns, rows] = np.arange(rows.size)
    return rows, columns, places
