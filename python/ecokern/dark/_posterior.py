"""The variational posterior, and one sweep of updates over the sites."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecokern.dark._degradation import Degradation
from ecokern.dark._families import LARGEST_PREDICTOR, Family
from ecokern.dark._gaussians import Array, invert, limited, outer, times, triangle
from ecokern.dark._network import N_UNITS, HiddenLayer
from ecokern.dark._species import Species

_BLOCK_CELLS = 2**16  # the arrays of a block stay in the processor's cache
_BLOCK_SITES = (128, 4096)


def blocks(rows: Array, n_species: int) -> Iterator[Array]:
    size = int(np.clip(_BLOCK_CELLS // n_species, *_BLOCK_SITES))
    return (rows[start : start + size] for start in range(0, len(rows), size))


class Features(NamedTuple):
    """What multiplies the species' coefficients. The last of them are uncertain."""

    mean: Array
    covariance: Array

    def moments(self) -> Array:
        """E[u u'], packed."""
        rows, columns, places = triangle(len(self.mean))
        moments: Array = self.mean[rows] * self.mean[columns]
        known = len(self.mean) - len(self.covariance)
        lower = triangle(len(self.covariance))[:2]
        moments[places[known:, known:][lower]] += self.covariance[lower]
        return moments


class Coefficients:
    """The species' beliefs, laid out for matrix products with features."""

    def __init__(self, species: Species, n_uncertain: int, dtype: type) -> None:
        rows, columns, _ = triangle(len(species.mean))
        known = len(species.mean) - n_uncertain
        self.mean: Array = species.mean.astype(dtype)
        twice = np.where(rows == columns, 1, 2)[:, None]
        self._packed: Array = (species.covariance[rows, columns] * twice).astype(dtype)
        self._squares = outer(self.mean[known:]).reshape(-1, self.mean.shape[1])
        second = species.covariance[known:] + species.mean[known:, None] * species.mean
        self.second_moments: Array = second.reshape(-1, self.mean.shape[1]).astype(dtype)

    def variance_from_species(self, features: Features) -> Array:
        variance: Array = features.moments().T @ self._packed
        return variance

    def predictor(self, features: Features) -> tuple[Array, Array]:
        """The mean and variance of each cell's linear predictor, sites x species."""
        mean, variance = features.mean.T @ self.mean, self.variance_from_species(features)
        if self._squares.size:
            variance += features.covariance.reshape(-1, len(mean)).T @ self._squares
        np.clip(mean, -LARGEST_PREDICTOR, LARGEST_PREDICTOR, out=mean)
        return mean, np.abs(variance, out=variance)  # rounding can take it below zero


class Posterior:
    def __init__(
        self, design: Array, means: Array, family: Family, layer: HiddenLayer | None
    ) -> None:
        """`design` is terms x sites; `means` are the species' averages, strictly inside bounds."""
        self.design, self.family, self.layer = design, family, layer
        self.n_units = N_UNITS if layer else 0
        self.species = Species(family.link(means), len(design) + self.n_units)
        self.degradation: Degradation | None = None
        self.add_factors(np.empty((0, len(means))))

    @property
    def n_factors(self) -> int:
        return len(self.scores)

    def add_factors(self, loadings: Array) -> None:
        self.species.add_factors(loadings)
        size, n_sites = len(loadings), self.design.shape[1]
        self.scores = np.zeros((size, n_sites))
        self.score_covariance = np.zeros((size, size, n_sites))
        self._site_divergence = np.zeros(n_sites)

    def drop_faded_factors(self) -> None:
        if not (stay := self.species.drop_faded_factors()).all():
            self.scores = self.scores[stay]
            self.score_covariance = self.score_covariance[np.ix_(stay, stay)]

    def coefficients(self) -> Coefficients:
        return Coefficients(self.species, self.n_units + self.n_factors, self.family.dtype)

    def surveyed(self, rows: Array) -> Features:
        return self._features(
            self.design[:, rows], self.scores[:, rows], self.score_covariance[..., rows]
        )

    def unsurveyed(self, design: Array) -> Features:
        """Sites about whose factors only the prior is known."""
        size = self.n_factors
        return self._features(design, np.zeros((size, design.shape[1])), np.eye(size)[..., None])

    def _features(self, design: Array, scores: Array, score_covariance: Array) -> Features:
        units, size = self.n_units, self.n_units + self.n_factors
        covariance = np.zeros((size, size, design.shape[1]), self.family.dtype)
        covariance[units:, units:] = score_covariance
        parts = [design, scores]
        if self.layer:
            hidden, covariance[:units, :units] = self.layer.units(design)
            parts.insert(1, hidden)
        return Features(np.concatenate(parts, dtype=self.family.dtype), covariance)

    def presence(self, coefficients: Coefficients, features: Features) -> Array:
        """The probability of presence at intact sites."""
        return self.family.presence(*coefficients.predictor(features))

    def survival(self, rows: Array) -> Array | float:
        """The chance that degradation has spared each species at these sites."""
        if not self.degradation:
            return 1.0
        spared: Array = 1 - np.outer(self.degradation.chances[rows], 1 - self.degradation.retention)
        return spared

    def divergence(self) -> float:
        """From the prior, of everything that does not belong to one site."""
        parts = [part.divergence() for part in (self.layer, self.degradation) if part]
        return self.species.divergence + sum(parts)

    def step(self, survey: Array, rows: Array, rate: float, damping: float) -> float:
        """Update these sites, then step the rest. Returns the sites' part of the ELBO before."""
        coefficients = self.coefficients()
        elbo = sum(
            self._visit(survey[block], block, coefficients, damping)
            for block in blocks(rows, survey.shape[1])
        )
        for part in (self.species, self.family, self.layer, self.degradation):
            if part:
                part.learn(len(survey) / len(rows), rate)
        return elbo

    def _visit(self, y: Array, rows: Array, coefficients: Coefficients, damping: float) -> float:
        features = self.surveyed(rows)
        mean, variance = coefficients.predictor(features)
        y, weight = split_missing(y, self.family.dtype)
        value, slope, curvature = self.family.expect(y, mean, variance)
        if weight is not None:
            value *= weight
        elbo = float(value.sum(axis=1).sum(dtype=float) - self._site_divergence[rows].sum())
        if self.degradation:
            present = np.minimum(y, 1)
            absent = (1 if weight is None else weight) - present
            informative, gain = self.degradation.observe(rows, present, absent, value)
            weight = informative if weight is None else informative * weight
            elbo += gain
        if weight is not None:
            slope *= weight
            curvature *= weight
        self.family.observe(y, mean, variance, 1.0 if weight is None else weight)

        # Sites and species both solve least squares problems on one quadratic model of the cells.
        target = np.multiply(curvature, mean, out=mean)
        target += slope
        if len(features.covariance):
            self._update_sites(rows, features, coefficients, curvature, target, damping)
            features = self.surveyed(rows)
        self.species.observe(features.moments(), features.mean, curvature, target)
        return elbo

    def _update_sites(
        self,
        rows: Array,
        features: Features,
        coefficients: Coefficients,
        curvature: Array,
        target: Array,
        damping: float,
    ) -> None:
        known, units, size = len(self.design), self.n_units, self.n_factors
        products = (coefficients.second_moments @ curvature.T).reshape(-1, *features.mean.shape)
        slope = coefficients.mean[known:] @ target.T - times(products, features.mean)
        precision = products[:, known:]
        if self.layer:
            self.layer.observe(self.design[:, rows], slope[:units], precision[:units, :units])
        identity = np.eye(size)[..., None]
        covariance, log_determinants = invert(
            precision[units:, units:] * (1 + 1e-5 * identity) + identity
        )
        scores = self.scores[:, rows]
        scores += damping * limited(times(covariance, slope[units:] - scores))
        self.scores[:, rows], self.score_covariance[..., rows] = scores, covariance
        squares = (scores**2).sum(axis=0) + np.trace(covariance)
        self._site_divergence[rows] = (squares - size + log_determinants) / 2


def split_missing(y: Array, dtype: type) -> tuple[Array, Array | None]:
    """Zero in place of NaN, and 1 for each surveyed cell unless all were."""
    missing = np.isnan(y)
    if not missing.any():
        return y.astype(dtype, copy=False), None
    return np.fmax(y, 0, dtype=dtype), (~missing).astype(dtype)
