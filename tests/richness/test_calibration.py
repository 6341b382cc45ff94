"""How close the estimates come, and how often their intervals cover, where the truth is known."""

import numpy as np
import pytest

import ecokern as ek
from ecokern.richness import estimate
from scoring import FORESTS, SHARES, SURVEYS, score


def test_forest_plots_get_half_of_inexts_error_and_cover(census):
    ours, theirs = (
        np.array([score(census(name), method) for name in FORESTS])
        for method in ("auto", "extrapolation")
    )
    assert ours[:, 0].mean() <= 0.5 * theirs[:, 0].mean()
    assert (ours[:, 1] >= 0.9).all()


@pytest.mark.parametrize("name", SURVEYS)
def test_surveys_without_rare_species_stay_near_inext(census, name):
    assert score(census(name), "auto").error <= 1.4 * score(census(name), "extrapolation").error


def test_learning_f_beats_inext_on_forest_plots(census):
    ours, theirs = (
        np.mean([score(census(name), method, n_draws=15) for name in FORESTS], axis=0)
        for method in ("phi", "extrapolation")
    )
    assert ours[0] < 0.7 * theirs[0]
    assert ours[1] >= 0.9


@pytest.mark.parametrize("name", FORESTS)
def test_the_true_f_leaves_almost_no_bias(census, name):
    table = census(name).loc[:, lambda x: x.any()]
    expected = ek.richness.accumulation(table).mean
    biases = []
    for q in np.maximum(4, np.round(len(table) * np.array(SHARES))).astype(int):
        f = ek.taylor.moments(table)
        result = estimate(table[:q], total_quadrats=len(table), distribution=f)
        biases.append(result.estimate * expected[q - 1] / result.observed / table.shape[1] - 1)
    assert np.abs(biases).mean() < 0.01


@pytest.mark.parametrize("method", ["occupancy", "phi"])
@pytest.mark.parametrize("shape", ["log-series", "lognormal"])
def test_intervals_cover_in_fresh_simulated_plots(method, shape):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(100):
        if shape == "log-series":
            totals = rng.logseries(0.998, 100)
        else:
            totals = np.ceil(rng.lognormal(3, 1.7, 100))
        plot = ek.taylor.simulate(200, totals, a=3, b=1.3, scatter=0.4, rng=rng)
        for share in SHARES:
            sample = plot[: round(200 * share)]
            lower, upper = estimate(sample, total_quadrats=200, method=method).interval
            covered.append(lower <= 100 <= upper)
    assert np.mean(covered) >= 0.9


def test_phi_recovers_the_law_of_a_negative_binomial_community():
    rng = np.random.default_rng(0)
    means = rng.lognormal(0.5, 1, 600)
    variances = 4 * means**1.4 * rng.lognormal(0, 0.3, 600) + 1e-9
    variances = np.maximum(variances, 1.001 * means)
    table = rng.negative_binomial(means**2 / (variances - means), means / variances, (150, 600))
    law = estimate(table, total_quadrats=1000, method="phi").law
    assert law.converged
    assert (law.a, law.b) == pytest.approx((4, 1.4), rel=0.06)
    assert law.scatter == pytest.approx(0.3, abs=0.1)
