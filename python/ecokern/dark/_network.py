"""The hidden layer of the neural response, which all species share."""

import numpy as np

from ecokern.dark._gaussians import Array, limited, outer

N_UNITS = 8
_DAMPING = 0.5  # the species move at the same time


class HiddenLayer:
    """tanh units with a joint Gaussian belief about their weights, linearised about its mean."""

    def __init__(self, n_inputs: int, rng: np.random.Generator) -> None:
        self._prior_precision = float(np.sqrt(n_inputs))
        self.mean = rng.normal(size=(N_UNITS, n_inputs)) / np.sqrt(self._prior_precision)
        size = self.mean.size
        self._covariance = np.eye(size) * 1e-3
        self._precision, self._gathered = np.zeros((2, size, size))
        self._slope = np.zeros_like(self.mean)

    def units(self, inputs: Array) -> tuple[Array, Array]:
        """The mean and covariance of the units at each site."""
        units, p = np.tanh(self.mean @ inputs), len(inputs)
        blocks = self._covariance.reshape(N_UNITS, p, N_UNITS, p).transpose(0, 2, 1, 3)
        return units, np.tensordot(blocks, outer(inputs)) * outer(1 - units**2)

    def observe(self, inputs: Array, slope: Array, curvature: Array) -> None:
        """Carry derivatives in the units back to the weights."""
        gains = 1 - np.tanh(self.mean @ inputs) ** 2
        self._slope += (gains * slope) @ inputs.T
        blocks = np.tensordot(curvature * outer(gains), outer(inputs), axes=(2, 2))
        self._gathered += blocks.transpose(0, 2, 1, 3).reshape(self._gathered.shape)

    def learn(self, scale: float, rate: float) -> None:
        self._precision += rate * (scale * self._gathered - self._precision)
        prior = self._prior_precision * np.eye(self.mean.size)
        self._covariance = np.linalg.inv(self._precision + prior)
        slope = scale * self._slope - self._prior_precision * self.mean
        step = limited(self._covariance @ slope.ravel()).reshape(self.mean.shape)
        self.mean = self.mean + _DAMPING * rate * step
        self._slope[:], self._gathered[:] = 0, 0

    def divergence(self) -> float:
        relative = self._prior_precision * self._covariance
        squares = self._prior_precision * (self.mean**2).sum() + np.trace(relative)
        return float(squares - len(relative) - np.linalg.slogdet(relative)[1]) / 2
