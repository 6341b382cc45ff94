"""The variational machinery against LAPACK, quadrature, finite differences and a sampler."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import ecokern as ek
from ecokern.dark._degradation import Degradation
from ecokern.dark._families import FAMILIES
from ecokern.dark._gaussians import invert
from surveys import simulate

TIGHT = {"tolerance": 1e-9, "max_sweeps": 3000, "degradation": False}
EXACT = {
    "bernoulli": lambda y, x: stats.bernoulli.logpmf(y, special.expit(x)),
    "poisson": lambda y, x: stats.poisson.logpmf(y, np.exp(x)),
    "negative_binomial": lambda y, x: stats.nbinom.logpmf(y, 1, special.expit(-x)),
}


@given(st.integers(1, 12), st.integers(0, 1000))
def test_inverses_equal_lapacks(size, seed):
    roots = np.random.default_rng(seed).normal(size=(5, size, size))
    matrices = roots @ roots.mT + np.eye(size)
    inverses, log_determinants = invert(matrices.T)
    np.testing.assert_allclose(inverses.T, np.linalg.inv(matrices), atol=1e-10)
    np.testing.assert_allclose(log_determinants, np.linalg.slogdet(matrices)[1])


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("y", [0, 1])
def test_expectations_and_their_gradients_follow_quadrature(name, y):
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    weights /= weights.sum()
    mean, variance, h = np.linspace(-4, 2, 13), 0.3, 1e-4

    def exact(m, v):
        return EXACT[name](y, m[:, None] + np.sqrt(v) * nodes) @ weights

    family, variances = FAMILIES[name](13), np.full(13, variance)
    value, slope, curvature = family.expect(np.full(13, y), mean, variances)
    close = {"atol": 1e-6 if name == "poisson" else 0.015}  # the others use the probit form
    np.testing.assert_allclose(value, exact(mean, variance), **close)
    by_mean = (exact(mean + h, variance) - exact(mean - h, variance)) / (2 * h)
    np.testing.assert_allclose(slope, by_mean, **close)
    by_variance = (exact(mean, variance + h) - exact(mean, variance - h)) / (2 * h)
    np.testing.assert_allclose(curvature, -2 * by_variance, **close)
    absent = np.exp(EXACT[name](0, mean[:, None] + np.sqrt(variance) * nodes)) @ weights
    np.testing.assert_allclose(family.presence(mean, variances), 1 - absent, atol=0.005)


def test_a_cells_weight_is_the_gradient_of_the_mixture():
    rng = np.random.default_rng(0)
    present, value = 1.0 * (rng.random((4, 6)) < 0.4), -rng.exponential(size=(4, 6))
    mixture = Degradation(np.full(4, 0.3), np.ones(4, bool), 6)
    mixture.is_held = False

    def observe(value):
        return mixture.observe(np.arange(4), present, 1 - present, value)

    for cell in np.ndindex(4, 6):
        nudge = np.zeros((4, 6))
        nudge[cell] = 1e-6
        slope = (observe(value + nudge)[1] - observe(value - nudge)[1]) / 2e-6
        assert observe(value)[0][cell] == pytest.approx(1 + slope, abs=1e-6)


@pytest.mark.parametrize("response", ["gaussian", "neural"])
def test_numerical_gradients_of_the_elbo_vanish_at_the_fit(response):
    _, env, _, predictor = simulate(150, 12, 2, 0)
    y = np.random.default_rng(0).poisson(np.exp(np.minimum(predictor, 3)))
    options = TIGHT | {"response": response, "family": "poisson", "n_factors": 1, "tolerance": 1e-7}
    fitted = ek.dark.fit(y, env, **options)._posterior

    def likelihood_slope(parameters, index):
        values = []
        for nudge in (1e-5, -1e-5):
            moved = copy.deepcopy(fitted)
            parameters(moved)[index] += nudge
            predictor = moved.coefficients().predictor(moved.surveyed(np.arange(len(y))))
            values.append(moved.family.expect(y, *predictor).value.sum())
        return (values[0] - values[1]) / 2e-5

    species = fitted.species
    pull = np.linalg.solve(species._prior_covariance, species.mean - species._prior_mean)
    for a, j in np.ndindex(len(pull), 3):
        error = likelihood_slope(lambda x: x.species.mean, (a, j)) - pull[a, j]
        assert abs(error) * np.sqrt(species.covariance[a, a, j]) < 0.01  # in posterior sds
    for i in range(10):
        slope = likelihood_slope(lambda x: x.scores, (0, i))
        assert slope == pytest.approx(fitted.scores[0, i], abs=0.01)


def test_the_hidden_layers_gradient():
    survey, env = simulate(80, 10, 0, 0)[:2]
    y = survey.to_numpy(float)
    options = {"response": "neural", "family": "poisson", "n_factors": 0, "degradation": False}
    fitted = ek.dark.fit(y, env, **options)._posterior
    fitted.layer._covariance[:] = 0  # the update leaves out how the units' variance moves
    rows = np.arange(len(y))

    def likelihood(index, nudge):
        moved = copy.deepcopy(fitted)
        moved.layer.mean[index] += nudge
        return moved._visit(y, rows, moved.coefficients(), 0), moved.layer._slope[index]

    for index in np.ndindex(fitted.layer.mean.shape):
        numerical = (likelihood(index, 1e-5)[0] - likelihood(index, -1e-5)[0]) / 2e-5
        assert likelihood(index, 0)[1] == pytest.approx(numerical, abs=1e-4)


def metropolis(y, posterior, rng, n_chains=40, n_steps=1500):
    """Draws of the coefficients and mean probabilities, under the prior that was learned."""
    species = posterior.species
    prior = stats.multivariate_normal(species._prior_mean[:, 0], species._prior_covariance)
    design = np.broadcast_to(posterior.design.T, (n_chains, *posterior.design.T.shape))
    theta = rng.normal(0, 0.3, (n_chains, *species.mean.T.shape))
    w = rng.normal(size=(n_chains, len(y), posterior.n_factors))

    def cells(theta, w):
        return -np.logaddexp(0, (1 - 2 * y) * (np.concatenate([design, w], 2) @ theta.mT))

    def accept(new, old, gain):
        return np.where((np.log(rng.random(gain.shape)) < gain)[..., None], new, old)

    draws, chances = [], 0
    for step in range(n_steps):
        new = theta + rng.normal(0, 0.35, theta.shape)
        gain = (cells(new, w) - cells(theta, w)).sum(1) + prior.logpdf(new) - prior.logpdf(theta)
        theta = accept(new, theta, gain)
        new = w + rng.normal(0, 1, w.shape)
        w = accept(
            new, w, (cells(theta, new) - cells(theta, w)).sum(2) - (new**2 - w**2).sum(2) / 2
        )
        if step >= n_steps // 3:
            draws.append(theta)
            chances += special.expit(np.concatenate([design, w], 2) @ theta.mT).mean(0)
    return np.concatenate(draws), chances / len(draws)


@pytest.mark.parametrize("n_factors", [0, 1])
def test_the_posterior_follows_a_long_sampler_run(n_factors):
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(2, 50, 1))
    predictor = x * rng.normal(size=10) + n_factors * w * rng.choice([-1.5, 1.5], 10)
    y = 1 * (rng.random(predictor.shape) < special.expit(predictor))
    model = ek.dark.fit(y, x, response="linear", n_factors=n_factors, **TIGHT | {"tolerance": 1e-6})
    assert model.n_factors == n_factors
    draws, chances = metropolis(y, model._posterior, rng)
    species, sd = model._posterior.species, draws.std(axis=0).T[:2]
    assert np.abs((species.mean[:2] - draws.mean(axis=0).T[:2]) / sd).max() < 0.3
    ratios = np.sqrt(np.einsum("aan->an", species.covariance))[:2] / sd
    assert 0.75 < ratios.min() < ratios.max() < 1.1  # independence understates the spread
    assert np.abs(model.full - chances).to_numpy().mean() < 0.015
