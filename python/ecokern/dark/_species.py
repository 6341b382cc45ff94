"""Beliefs about each species' coefficients, under a prior that is learned from them all."""

import numpy as np

from ecokern.dark._gaussians import Array, invert, limited, times, triangle

# A factor is dropped when its loadings' means carry less than this share of their second moment.
_FADED = 0.1
# With fewer species than this a site's scores are so uncertain that real factors shrink away.
_FEW_SPECIES = 40


class Species:
    """A Gaussian per species over its intercept and responses, then its loadings."""

    def __init__(self, intercepts: Array, n_responses: int) -> None:
        self.n_responses = n_responses
        self.mean = np.zeros((n_responses, len(intercepts)))
        self.mean[0] = intercepts
        self.covariance = np.zeros((n_responses, *self.mean.shape))
        self.divergence = np.inf
        self._precision = self.covariance.copy()
        self._prior_mean = self.mean.mean(axis=1, keepdims=True)
        self._prior_covariance = np.diag([intercepts.var() + 4] + [1.0] * (n_responses - 1))
        self._gathered: list[Array] = []

    @property
    def loadings(self) -> Array:
        return self.mean[self.n_responses :]

    def add_factors(self, loadings: Array) -> None:
        more, none = (0, len(loadings)), (0, 0)
        self.mean = np.vstack([self.mean, loadings])
        self.covariance = np.pad(self.covariance, (more, more, none))
        self._precision = np.pad(self._precision, (more, more, none))
        self._prior_mean = np.pad(self._prior_mean, (more, none))
        self._prior_covariance = np.pad(self._prior_covariance, more)
        new = np.arange(self.n_responses, len(self.mean))
        self._prior_covariance[new, new] = (loadings**2).mean(axis=1) + 0.01

    def drop_faded_factors(self) -> Array:
        """Returns which factors stay."""
        signal = (self.loadings**2).sum(axis=1)
        noise = np.einsum("aan->a", self.covariance)[self.n_responses :]
        stay: Array = signal > _FADED * (signal + noise)
        if not stay.all():
            kept = np.flatnonzero(np.append(np.ones(self.n_responses), stay))
            square = np.ix_(kept, kept)
            self.mean, self._prior_mean = self.mean[kept], self._prior_mean[kept]
            self.covariance, self._precision = self.covariance[square], self._precision[square]
            self._prior_covariance = self._prior_covariance[square]
        return stay

    def observe(self, moments: Array, features: Array, curvature: Array, target: Array) -> None:
        """Add sites to each species' weighted least squares problem."""
        sums = [moments @ curvature, features @ target]
        self._gathered = list(map(np.add, self._gathered, sums)) if self._gathered else sums

    def learn(self, scale: float, rate: float) -> None:
        """A natural-gradient step of length `rate`."""
        packed, linear = (scale * x.astype(np.float64) for x in self._gathered)
        self._gathered = []
        precision = packed[triangle(len(self.mean))[2]]
        self._precision += rate * (precision - self._precision)
        prior = np.linalg.inv(self._prior_covariance)
        # Rounding in the single-precision sums must not make a matrix indefinite.
        ridge = 1 + 1e-5 * np.eye(len(prior))[..., None]
        self.covariance, log_determinants = invert(self._precision * ridge + prior[..., None])
        slope = linear - times(precision, self.mean) - prior @ (self.mean - self._prior_mean)
        self.mean = self.mean + rate * limited(times(self.covariance, slope))
        self._learn_prior(float(log_determinants.sum()))

    def _learn_prior(self, log_determinant: float) -> None:
        (size, n), r = self.mean.shape, self.n_responses
        self._prior_mean[:r, 0] = self.mean[:r].sum(axis=1) / (n + 1)
        offsets = self.mean - self._prior_mean
        scatter = offsets @ offsets.T + self.covariance.sum(axis=2)
        # Imaginary species with unit spread join the real ones, to hold the variances up.
        imaginary = np.where(np.arange(size) < r, 1, 4 * max(1 - n / _FEW_SPECIES, 0))
        variances = (np.diag(scatter) + imaginary) / (n + imaginary)
        self._prior_covariance = np.diag(variances)
        # Correlations are shrunk the more, the more of them there are.
        self._prior_covariance[:r, :r] += (scatter[:r, :r] * (1 - np.eye(r))) / (n + 1 + r)
        squares = np.trace(np.linalg.solve(self._prior_covariance, scatter))
        log_determinant += n * np.linalg.slogdet(self._prior_covariance)[1]
        self.divergence = float(squares - n * size + log_determinant) / 2
