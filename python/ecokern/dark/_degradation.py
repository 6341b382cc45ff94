"""The term that can only suppress: at a degraded site, species j survives with chance r_j."""

import numpy as np
from scipy import special

from ecokern.dark._gaussians import Array

# Bounds on the weight, in observations, of the Beta prior that the r_j share.
_PRIOR_WEIGHTS = (0.5, 200.0)


class Degradation:
    """Beliefs about which sites are degraded, and a Beta belief about each r_j."""

    def __init__(self, chances: Array, candidates: Array, n_species: int) -> None:
        self.chances = chances * candidates
        self.candidates = candidates
        self.share = float(self.chances.sum() + 1) / (candidates.sum() + 2)
        self.is_held = True  # the first chances stand until the r_j have been fitted to them
        self._prior = np.ones((2, 1))
        self._counts, self._gathered = np.zeros((2, 2, n_species))
        self._beta = self._prior + self._counts
        self._logs = np.full((2, n_species), np.log([[0.25], [0.75]]))

    @property
    def retention(self) -> Array:
        mean: Array = self._beta[0] / self._beta.sum(axis=0)
        return mean

    def observe(
        self, rows: Array, present: Array, absent: Array, value: Array
    ) -> tuple[Array, float]:
        """Update the sites from `value`, the expected log likelihood of each cell if intact.

        Returns how much each cell says about its habitat, from 0 to 1, and the gain in ELBO.
        """
        log_kept, loss = self._logs[0], np.exp(self._logs[1]).astype(value.dtype)
        log_empty = value * absent
        empty = np.exp(log_empty)
        either = empty * (1 - loss)
        either += np.maximum(loss, 1e-30)
        ratios = (np.log(either) - log_empty).sum(axis=1) + present @ log_kept.astype(value.dtype)
        log_odds = np.where(self.candidates[rows], ratios + special.logit(self.share), -np.inf)
        if not self.is_held:
            self.chances[rows] = special.expit(log_odds)
        chances = self.chances[rows].astype(value.dtype)
        chances[chances < 1e-12] = 0  # subnormal numbers are slow

        blocked = np.divide(loss, either, out=either)
        blocked *= absent
        self._gathered += [chances @ present, chances @ (blocked * (1 - empty))]
        blocked *= -chances[:, None]
        blocked += 1
        intact = np.log1p(-self.share) * self.candidates[rows].sum()
        return blocked, float(np.logaddexp(0, log_odds).sum() + intact)

    def learn(self, scale: float, rate: float) -> None:
        self._counts += rate * (scale * np.maximum(self._gathered, 0) - self._counts)
        self._gathered[:] = 0
        self.share = float(self.chances.sum() + 1) / (self.candidates.sum() + 2)
        self._beta = self._prior + self._counts
        # The prior takes the mean and variance of the beliefs, pooled over species.
        means, weights = self.retention, self._beta.sum(axis=0)
        mean, variance = means.mean(), means.var() + np.mean(means * (1 - means) / (weights + 1))
        weight = np.clip(mean * (1 - mean) / variance - 1, *_PRIOR_WEIGHTS)
        self._prior = np.maximum(weight * np.array([[mean], [1 - mean]]), 0.1)
        self._beta = self._prior + self._counts
        self._logs = special.digamma(self._beta) - special.digamma(self._beta.sum(axis=0))

    def divergence(self) -> float:
        normalisers = special.betaln(*self._prior) - special.betaln(*self._beta)
        return float(normalisers.sum() + (self._counts * self._logs).sum())
