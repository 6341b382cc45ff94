"""The classical non-parametric estimators, each from the frequencies of the rarest species."""

from collections.abc import Callable
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from ecokern import _core
from ecokern._checks import Floats, Integers
from ecokern._community import Community
from ecokern._errors import InputError
from ecokern._runtime import Runner
from ecokern.richness._posterior import Unseen

# The number of unseen species as a function of f, where f[i] species were recorded i + 1 times.
_Formula: TypeAlias = Callable[[Floats], float]

_MOST_RARE = 10


def chao1(abundances: Integers, level: float) -> Unseen:
    """The bias-corrected form (Chao 2005), as in vegan and scikit-bio."""
    return _by_delta_method(lambda f: f[0] * (f[0] - 1) / (2 * (f[1] + 1)), abundances, level)


def chao(records: Integers, n_units: int, level: float) -> Unseen:
    """Chao (1987), on quadrats for Chao2 or on individuals for the classic Chao1."""
    formula = _chao_formula(records, n_units)
    if (records == 2).any():
        f1, f2 = _frequencies(records)[:2]
        count = formula(np.array([f1, f2]))
        variance = count + count**2 * (4 / max(f1, 1) + 1 / f2)
        return _log_normal(count, variance, records, n_units, level)
    return _by_delta_method(formula, records, level, n_units)


def chao_unseen(records: Integers, n_units: int) -> float:
    return _chao_formula(records, n_units)(_frequencies(records))


def chao_lin(incidences: Integers, sampled: int, total: int, level: float) -> Unseen:
    """Chao and Lin (2012), for quadrats drawn without replacement."""
    unbounded = _chao_formula(incidences, sampled)
    odds = sampled / (total - sampled)
    return _by_delta_method(
        lambda f: unbounded(f) * f[0] / (f[0] + odds * unbounded(f)), incidences, level, sampled
    )


def extrapolation(incidences: Integers, sampled: int, total: int, level: float) -> Unseen:
    """Chao et al. (2014), as in iNEXT: the curve that has Chao2 for its asymptote."""
    unbounded = _chao_formula(incidences, sampled)

    def formula(f: Floats) -> float:
        limit = unbounded(f)
        return float(limit * (1 - (1 + f[0] / (sampled * limit)) ** (sampled - total)))

    return _by_delta_method(formula, incidences, level, sampled)


def ace(abundances: Integers, level: float) -> Unseen:
    """The abundance-based coverage estimator of Chao and Lee (1992)."""
    size = np.arange(1, _MOST_RARE + 1)
    frequencies = _frequencies(abundances)
    if frequencies[0] and not frequencies[1:].any():
        raise InputError("ACE is undefined when every rare species is a singleton: use chao1")

    def formula(f: Floats) -> float:
        individuals = size @ f
        covered = 1 - f[0] / individuals
        spread = f.sum() * (size * (size - 1) @ f) / (covered * individuals * (individuals - 1)) - 1
        return float((f.sum() + f[0] * max(spread, 0)) / covered - f.sum())

    return _by_delta_method(formula, abundances, level)


def jackknife1(community: Community, level: float) -> Unseen:
    """Burnham and Overton (1978), with vegan's variance from the uniques per quadrat."""
    n = community.n_sites
    uniques = np.bincount(community.sites[community.offsets[:-1][community.occupancy == 1]])
    total = float(uniques.sum())
    return _normal(total * (n - 1) / n, float(uniques @ uniques - total / n) * (n - 1) / n, level)


def jackknife2(incidences: Integers, n: int, level: float) -> Unseen:
    """Burnham and Overton (1978). Without uniques it falls below the observed count."""
    weights = np.array([(2 * n - 3) / n, -((n - 2) ** 2) / (n * (n - 1))])
    f = _frequencies(incidences)[:2]
    return _normal(float(weights @ f), float((weights * (weights + 1)) @ f), level)


def bootstrap(community: Community, level: float, n_threads: int | None) -> Unseen:
    """Smith and van Belle (1984): the exact moments of the number that a resample misses."""
    n = community.n_sites
    seen = np.concatenate([[0], np.cumsum(community.incidences())])
    with Runner("pairs of species", n_threads) as runner:
        unions = _core.union_sizes(n, seen, community.sites, runner)
    missed = (1 - np.arange(n + 1) / n) ** n
    count = float(missed[community.incidences()].sum())
    return _normal(count, float(unions @ missed) - count**2, level)


def _frequencies(records: Integers) -> Floats:
    counts = np.bincount(np.minimum(records, _MOST_RARE + 1), minlength=_MOST_RARE + 2)
    return counts[1:-1].astype(np.float64)


def _chao_formula(records: Integers, n_units: int) -> _Formula:
    factor = (n_units - 1) / n_units
    if (records == 2).any():
        return lambda f: float(factor * f[0] ** 2 / (2 * f[1]))
    return lambda f: float(factor * f[0] * (f[0] - 1) / 2)


def _by_delta_method(
    formula: _Formula, records: Integers, level: float, n_units: int | None = None
) -> Unseen:
    """Take the frequencies as multinomial, with as many trials as the estimate has species."""
    f = _frequencies(records)
    count = variance = 0.0
    if f[0] > 1 or (f[0] == 1 and f[1:].any()):
        with np.errstate(divide="ignore"):
            count = float(formula(f))
    if count > 0:
        steps = 1e-5 * np.diag(f)[f > 0]
        slopes = np.array([formula(f + step) - formula(f - step) for step in steps])
        slopes = 1 + slopes / (2 * steps.sum(axis=1))
        common = records.size - f.sum()
        total = slopes @ f[f > 0] + common
        variance = slopes**2 @ f[f > 0] + common - total**2 / (records.size + count)
    return _log_normal(count, variance, records, n_units or int(records.sum()), level)


def _log_normal(
    count: float, variance: float, records: Integers, n_units: int, level: float
) -> Unseen:
    """Chao's (1987) interval, which stays above the observed count."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    if count > 0:
        variance = max(variance, 0)
        factor = float(np.exp(z * np.sqrt(np.log1p(variance / count**2))))
        return Unseen(float(count), (count / factor, count * factor), float(np.sqrt(variance)))
    # With nothing to extrapolate, the sampling error of the observed count remains (as in iNEXT).
    missed = np.exp(-records.astype(np.float64))
    se = float(np.sqrt(max(missed @ (1 - missed) - (records @ missed) ** 2 / n_units, 0)))
    upper = (records.size + z * se) / (1 - float(missed.mean())) - records.size
    return Unseen(0.0, (0.0, upper), se)


def _normal(count: float, variance: float, level: float) -> Unseen:
    se = float(np.sqrt(max(variance, 0)))
    margin = NormalDist().inv_cdf((1 + level) / 2) * se
    return Unseen(count, (max(count - margin, min(count, 0)), max(count + margin, 0)), se)
