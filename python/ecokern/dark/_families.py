"""Likelihoods of a cell, averaged over a Gaussian belief about its linear predictor."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import special

from ecokern.dark._gaussians import Array

# Predictors are held within this, where their exponentials stay finite in single precision.
LARGEST_PREDICTOR = 30.0
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(11)
_LOG_SIZE_VARIANCE = 4.0


class Expectation(NamedTuple):
    """Expected log likelihood, its slope in the mean, and -2 times its slope in the variance."""

    value: Array
    slope: Array
    curvature: Array


def _logistic(mean: Array, variance: Array) -> tuple[Array, Array, Array]:
    """E log(1 + exp x) and its first two derivatives, by MacKay's probit approximation."""
    spread = variance * (np.pi / 8)
    spread += 1
    np.sqrt(spread, out=spread)
    odds = np.exp(mean / spread)
    total = odds + 1
    odds /= total
    softplus = np.log(total)
    softplus *= spread
    total *= spread
    return softplus, odds, np.divide(odds, total, out=total)


class Family:
    dtype: ClassVar[Any] = np.float64

    def __init__(self, n_species: int) -> None:
        """Parameters of its own, if a family has them, are per species."""

    def link(self, mean: Array) -> Array:
        predictor: Array = np.log(mean)
        return predictor

    def expect(self, y: Array, mean: Array, variance: Array) -> Expectation:
        raise NotImplementedError

    def absence(self, predictor: Array) -> Array:
        raise NotImplementedError

    def presence(self, mean: Array, variance: Array) -> Array:
        sd, absent = np.sqrt(variance), np.zeros_like(mean)
        for node, weight in zip(_NODES, _WEIGHTS / _WEIGHTS.sum(), strict=True):
            absent += weight * self.absence(np.minimum(mean + node * sd, LARGEST_PREDICTOR))
        chance: Array = np.clip(1 - absent, 0, 1)
        return chance

    def observe(self, y: Array, mean: Array, variance: Array, weight: Array | float) -> None:
        """Gather what `learn` needs."""

    def learn(self, scale: float, rate: float) -> None:
        """Step the family's own parameters; `scale` is sites in all over sites observed."""


class Bernoulli(Family):
    dtype = np.float32

    def link(self, mean: Array) -> Array:
        predictor: Array = special.logit(mean)
        return predictor

    def expect(self, y: Array, mean: Array, variance: Array) -> Expectation:
        softplus, chance, curvature = _logistic(mean, variance)
        return Expectation(y * mean - softplus, y - chance, curvature)

    def presence(self, mean: Array, variance: Array) -> Array:
        return _logistic(mean, variance)[1]


class Poisson(Family):
    def expect(self, y: Array, mean: Array, variance: Array) -> Expectation:
        rate = np.exp(np.minimum(mean + variance / 2, LARGEST_PREDICTOR))
        return Expectation(y * mean - rate - special.gammaln(y + 1), y - rate, rate)

    def absence(self, predictor: Array) -> Array:
        chance: Array = np.exp(-np.exp(predictor))
        return chance


class NegativeBinomial(Family):
    """Variance is mean + mean² / size. Log sizes have a normal prior about zero."""

    def __init__(self, n_species: int) -> None:
        self.size = np.ones(n_species)
        self._score, self._information = np.zeros((2, n_species))

    def expect(self, y: Array, mean: Array, variance: Array) -> Expectation:
        log_odds, trials = mean - np.log(self.size), y + self.size
        softplus, chance, curvature = _logistic(log_odds, variance)
        ways = special.gammaln(trials) - special.gammaln(self.size) - special.gammaln(y + 1)
        value = ways + y * log_odds - trials * softplus
        return Expectation(value, y - trials * chance, trials * curvature)

    def absence(self, predictor: Array) -> Array:
        chance: Array = (1 + np.exp(predictor) / self.size) ** -self.size
        return chance

    def observe(self, y: Array, mean: Array, variance: Array, weight: Array | float) -> None:
        softplus, chance, _ = _logistic(mean - np.log(self.size), variance)
        gamma = special.digamma(y + self.size) - special.digamma(self.size)
        scores = self.size * (gamma - softplus) + (y + self.size) * chance - y
        self._score += (weight * scores).sum(axis=0)
        self._information += (weight * scores**2).sum(axis=0)

    def learn(self, scale: float, rate: float) -> None:
        slope = scale * self._score - np.log(self.size) / _LOG_SIZE_VARIANCE
        step = slope / (scale * self._information + 1)
        self.size = self.size * np.exp(rate * np.clip(step, -0.5, 0.5))
        self._score, self._information = np.zeros((2, len(step)))


FAMILIES: dict[str, type[Family]] = {
    "bernoulli": Bernoulli,
    "poisson": Poisson,
    "negative_binomial": NegativeBinomial,
}
