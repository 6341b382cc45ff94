"""Slow, obvious twins of the kernels."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import comb, factorial, prod

import numpy as np


def partitions(total, parts, largest=None):
    if total == 0:
        yield ()
    elif parts > 0:
        for first in range(min(total, largest or total), (total - 1) // parts, -1):
            for rest in partitions(total - first, parts - 1, first):
                yield (first, *rest)


def weight(partition, n_bins, weighting):
    if weighting == "partitions":
        return 1
    k = len(partition)
    arrays = comb(n_bins, k) * factorial(k) // prod(map(factorial, Counter(partition).values()))
    if weighting == "compositions":
        return arrays
    return arrays * factorial(sum(partition)) // prod(map(factorial, partition))


def zeros_by_cell(n_bins, total, weighting):
    """{sum of squares: {zeros: weight}}, in whole numbers."""
    cells = defaultdict(Counter)
    for partition in partitions(total, n_bins):
        sum_squares = sum(x * x for x in partition)
        cells[sum_squares][n_bins - len(partition)] += weight(partition, n_bins, weighting)
    return dict(sorted(cells.items()))


def expectation(weights, function):
    total = sum(weights.values())
    return float(sum(Fraction(w, total) * function(z) for z, w in weights.items()))


def moments(n_bins, total, sum_squares):
    return total / n_bins, (n_bins * sum_squares - total**2) / n_bins**2


def richness_of(table, rows):
    return int(np.asarray(table)[list(rows)].any(axis=0).sum())
