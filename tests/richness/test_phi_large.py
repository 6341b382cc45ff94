import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from ecokern.richness import (
    miss_probability,
    phi,
    phi_is_exact,
    phi_table,
    variance_bounds,
    zero_distribution,
)
from oracles import moments


def test_published_large_cells(richness_reference):
    for n_bins, total, sum_squares, expected in richness_reference["phi_large"]["rows"]:
        cell = (n_bins, *moments(n_bins, total, sum_squares))
        assert not phi_is_exact(*cell)
        assert phi(*cell) == pytest.approx(expected, rel=0.005)
        assert phi(*cell, exact=True) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("n_bins", [16, 25, 50, 150, 1000, 10**6])
def test_approximation_is_within_two_percent_across_all_variances(n_bins):
    cells = phi_table(n_bins, 320).query("total == 320")
    places = np.r_[np.geomspace(1, len(cells), 300) - 1, np.linspace(0, len(cells) - 1, 300)]
    cells = cells.iloc[np.unique(places.astype(int))]
    values = phi(n_bins, cells["mean"], cells["variance"])
    assert_allclose(values, cells["zeros_mean"], rtol=0.02, atol=1e-4)


def test_few_bins_are_counted_exactly_to_a_total_of_1000():
    assert phi_is_exact(15, 1000 / 15, 3000)
    assert not phi_is_exact(16, 1000 / 16, 3000)


def even_limit(mean, variance):
    """P(0) of the maximum-entropy distribution, which is the limit in many bins."""
    x = np.arange(int(40 * (mean + 1)))
    features = np.stack([(x - mean) / variance**0.5, (x - mean) ** 2 / variance - 1])
    tilt = optimize.minimize(
        lambda t: np.logaddexp.reduce(t @ features), [0, -0.3], method="Nelder-Mead", tol=1e-12
    ).x
    return np.exp(tilt @ features[:, 0] - np.logaddexp.reduce(tilt @ features))


@pytest.mark.parametrize(
    ("n_bins", "mean", "variance"),
    [(10**6, 10, 20), (10**6, 10, 90), (10**6, 0.5, 0.4), (10**4, 1000, 4e5), (10**5, 100, 1500)],
)
def test_many_bins_reach_the_maximum_entropy_limit(n_bins, mean, variance):
    assert phi(n_bins, mean, variance) / n_bins == pytest.approx(
        even_limit(mean, variance), rel=5e-3
    )


@pytest.mark.parametrize("variance", [110, 200, 1e4, 1e7])
def test_excess_variance_condenses_into_one_bin_over_a_geometric_rest(variance):
    n_bins, mean = 10**6, 10

    def excess(largest):
        rest = mean - largest / n_bins
        return largest**2 / n_bins + rest * (1 + 2 * rest) - mean**2 - variance

    largest = optimize.brentq(excess, 100, 1e7) if variance > 110 else 0
    expected = n_bins / (1 + mean - largest / n_bins)
    assert phi(n_bins, mean, variance) == pytest.approx(expected, rel=5e-3)


def test_every_feasible_query_gets_a_possible_value():
    rng = np.random.default_rng(0)
    n_bins = np.round(np.geomspace(2, 1e6, 400))
    totals = rng.permutation(np.round(np.geomspace(1001, 1e7, 400)))
    least, most = variance_bounds(n_bins, totals / n_bins)
    variances = least + (most - least) * rng.random(400) ** rng.choice([1, 5, 20], 400)
    values = phi(n_bins, totals / n_bins, variances)
    assert ((np.maximum(n_bins - totals, 0) <= values) & (values <= n_bins - 1)).all()


@pytest.mark.parametrize(
    ("n_bins", "mean", "variance"), [(100, 4, 6), (60, 7, 120), (2000, 0.2, 0.5)]
)
def test_lambda_and_the_whole_distribution_follow_the_exact_ones(n_bins, mean, variance):
    cell, sampled = (n_bins, mean, variance), np.arange(5)
    assert_allclose(
        miss_probability(*cell, sampled), miss_probability(*cell, sampled, exact=True), rtol=0.02
    )
    assert miss_probability(*cell, n_bins) == 0
    rough, exact = zero_distribution(*cell), zero_distribution(*cell, exact=True)
    assert (rough.exact, exact.exact) == (False, True)
    assert rough.to_frame().sub(exact.to_frame(), fill_value=0).abs().sum().item() / 2 < 0.05
