import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import ecokern as ek
from ecokern.density import kde, relative_density


def images(x, lower, upper):
    if lower is not None and upper is not None:
        shifts = 2 * (upper - lower) * np.arange(-40, 41)
        return [side + shift for side in (x, 2 * lower - x) for shift in shifts]
    return [x, *(2 * bound - x for bound in (lower, upper) if bound is not None)]


def exact(x, points, bandwidth, lower=None, upper=None, weights=None, function=stats.norm.pdf):
    sums = (function(points[:, None], image, bandwidth) for image in images(x, lower, upper))
    return np.average(sum(sums), axis=1, weights=weights)


def test_points_need_not_cover_the_data():
    assert kde([0, 1, 2, 10], bandwidth=1)(1) == pytest.approx(0.2207209, abs=1e-7)


def test_a_grid_coarser_than_the_kernel():
    x, grid = 0.05 * stats.norm.ppf((np.arange(200) + 0.5) / 200), np.arange(-0.2, 0.2, 0.008)
    expected = exact(x, grid, 0.002)
    assert_allclose(kde(x, bandwidth=0.002)(grid), expected, atol=1e-6 * expected.max())


@given(
    st.integers(1, 60),
    st.floats(-4, 0.7),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.sampled_from([0, -7.3, 1e6]),
)
def test_pdf_and_cdf_equal_the_exact_sums(n, log_bandwidth, has_lower, has_upper, weighted, origin):
    rng, bandwidth = np.random.default_rng(n), 10**log_bandwidth
    x = origin + rng.beta(0.4, 0.7, n)
    weights = rng.exponential(size=n) if weighted else None
    bounds = {"lower": origin if has_lower else None, "upper": origin + 1 if has_upper else None}
    points = np.clip(
        np.r_[x, rng.choice(x, 80) + 3 * bandwidth * rng.normal(size=80)], origin, origin + 1
    )
    density = kde(x, bandwidth=bandwidth, weights=weights, **bounds)

    shifted = {name: None if bound is None else bound - origin for name, bound in bounds.items()}
    x, at = x - origin, np.r_[0 if has_lower else -1e3, points - origin]
    expected = exact(x, at[1:], bandwidth, weights=weights, **shifted)
    assert_allclose(density(points), expected, atol=1e-6 * expected.max(), rtol=0)
    masses = exact(x, at, bandwidth, weights=weights, function=stats.norm.cdf, **shifted)
    assert_allclose(density.cdf(points), masses[1:] - masses[0], atol=1e-6, rtol=0)


def test_a_tail_of_twenty_decades():
    rng = np.random.default_rng(0)
    x = 1 + rng.pareto(0.2, 20_000)
    points = np.r_[np.sort(x)[::-199], np.sort(x)[::199] + 0.3, np.geomspace(1, 1e25, 50)]
    expected = exact(x, points, 0.2, lower=1)
    density = kde(x, lower=1, bandwidth=0.2)
    assert_allclose(density(points), expected, atol=1e-7 * expected.max(), rtol=0)
    assert density(x.max()) == pytest.approx(stats.norm.pdf(0, 0, 0.2) / x.size, rel=1e-6)


def test_outside_the_bounds_and_in_any_shape():
    density = kde([0.2, 0.5], lower=0, upper=1, bandwidth=0.3)
    assert density([[-0.1], [1.1]]).tolist() == [[0], [0]]
    assert_allclose(density.cdf([-np.inf, 0, 1, np.inf]), [0, 0, 1, 1], atol=1e-7)
    assert kde([0.0], bandwidth=1).cdf([-np.inf, np.inf]).tolist() == [0, 1]


def test_weights_match_by_label_and_count_as_copies():
    x, weights = pd.Series({"a": 0.0, "b": 2.0}), pd.Series({"b": 3, "a": 1})
    assert kde(x, weights=weights, bandwidth=1)(0.5) == pytest.approx(
        kde([0, 2, 2, 2], bandwidth=1)(0.5)
    )


@pytest.mark.parametrize(
    ("law", "lower"), [(stats.norm(), None), (stats.halfnorm(), 0), (stats.gamma(4), 0)]
)
def test_cross_validation_finds_a_bandwidth_that_predicts_new_data(law, lower):
    x, new = law.rvs(2000, random_state=0), law.rvs(50_000, random_state=1)

    def score(bandwidth):
        return np.log(kde(x, lower=lower, bandwidth=bandwidth)(new) + 1e-5).mean()

    assert score("cv") > max(map(score, np.geomspace(0.02, 2, 30))) - 0.002


def test_cross_validation_resolves_what_the_rule_blurs():
    rng = np.random.default_rng(0)
    x = rng.normal(0, 0.01, 3000) + rng.integers(0, 5, 3000)
    assert 0.001 < kde(x).bandwidth < 0.006
    assert kde(x, bandwidth="silverman").bandwidth == pytest.approx(
        0.9 * x.std(ddof=1) * 3000**-0.2
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x.round(1),
        lambda x: x.round(2),
        lambda x: np.diff(x.cumsum().round(1)),
        lambda x: np.log(np.ceil(np.exp(2 + x))),
        lambda x: np.tile(x[:1000], 3),
        lambda x: np.r_[x, np.zeros(1500)],
        lambda x: np.r_[x[:2000], x[2000:].round(1)],
        lambda x: np.r_[x, 1e12],
    ],
)
def test_ties_and_outliers_leave_the_bandwidth_reasonable(spoil):
    x = np.random.default_rng(0).normal(size=3000)
    assert 0.08 < kde(spoil(x)).bandwidth < 0.45


def test_coarse_rounding_gives_no_ripples():
    assert 0.55 < kde(np.random.default_rng(0).poisson(4, 100_000)).bandwidth < 1


def test_bandwidth_follows_units_and_ignores_order_and_threads():
    x = np.random.default_rng(0).exponential(size=900)
    bandwidth = kde(x, lower=0, n_threads=1).bandwidth
    assert kde(x[::-1], lower=0, n_threads=2).bandwidth == bandwidth
    assert kde(1e9 * x, lower=0).bandwidth == pytest.approx(1e9 * bandwidth)


def test_relative_density_is_the_ratio_of_densities():
    x, grades = stats.norm(0.3).rvs(100_000, random_state=0), np.linspace(0.1, 0.9, 9)
    z = stats.norm.ppf(grades)
    assert_allclose(relative_density(x, stats.norm())(grades), np.exp(0.3 * z - 0.045), rtol=0.06)


def test_the_band_covers_at_the_edges_and_between():
    rng = np.random.default_rng(0)
    bands = [
        relative_density(rng.random(1000), stats.uniform(), bandwidth=0.05) for _ in range(1000)
    ]
    covered = np.mean([(band.lower < 1) & (band.upper > 1) for band in bands], axis=0)
    assert_allclose(covered[[0, 5, 100, 200]], 0.95, atol=0.025)


def test_a_right_discrete_fit_has_a_flat_relative_density():
    x = np.random.default_rng(0).zipf(2.5, 50_000)
    assert_allclose(
        relative_density(x, ek.tails.fit(x, xmin=2), bandwidth=0.05).density, 1, atol=0.07
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kde([1, -2], lower=0), "position 1"),
        (lambda: kde([1, 1], lower=1, upper=1, bandwidth=1), "below upper"),
        (lambda: kde([1, 2], bandwidth=0), "bandwidth"),
        (lambda: kde([1, 2], bandwidth="scott"), "silverman"),
        (lambda: kde([3, 3, 3]), "no spread"),
        (lambda: kde([1, 2], weights=[1, -1]), "weights"),
        (lambda: kde([1, 2])(np.nan), "NaN"),
        (lambda: relative_density([1, 2], "pareto"), "cdf"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ek.InputError, match=message):
        call()
