import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import ecokern as ek


def table_with(log_means, log_variances):
    """Two sites whose means and variances are the given ones."""
    return np.exp(log_means) + np.outer([-1, 1], np.exp(log_variances / 2))


@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize(("method", "name"), [("odr", "MA"), ("ols", "OLS"), ("sma", "SMA")])
def test_fit_equals_lmodel2(referenced, ddof, method, name):
    table, reference = referenced
    expected = reference["tpl"][f"ddof{ddof}"]
    law = ek.taylor.fit(table, method=method, ddof=ddof)
    assert (law.a, law.b) == pytest.approx((expected[name]["a"], expected[name]["b"]), rel=1e-11)
    assert_allclose(law.b_interval, expected[name]["b_ci95"], rtol=1e-11)
    assert (law.n_species, law.r_squared) == pytest.approx((expected["n"], expected["r2"]))
    if method == "ols":
        assert_allclose(np.log(law.a_interval), expected[name]["ln_a_ci95"], rtol=1e-11)


def test_slopes_equal_the_svd_and_least_squares():
    table = np.random.default_rng(0).negative_binomial(2, np.linspace(0.02, 0.8, 30), (25, 30))
    points = np.log([table.mean(axis=0), table.var(axis=0)])
    axis = np.linalg.svd(points - points.mean(axis=1, keepdims=True))[0][:, 0]
    assert ek.taylor.fit(table).b == pytest.approx(axis[1] / axis[0])
    assert ek.taylor.fit(table, method="ols").b == pytest.approx(stats.linregress(*points).slope)
    assert ek.taylor.fit(table, method="sma").b == pytest.approx(points[1].std() / points[0].std())


@pytest.mark.parametrize(("method", "x_noise"), [("ols", 0), ("odr", 0.3), ("sma", 0.3 / 1.5)])
def test_intervals_cover_under_each_methods_own_error_model(method, x_noise):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(4000):
        x = rng.normal(10, 1, 25)
        table = table_with(x + rng.normal(0, x_noise, 25), -3 + 1.5 * x + rng.normal(0, 0.3, 25))
        law = ek.taylor.fit(table, method=method)
        covered.append(
            [
                low < truth < high
                for (low, high), truth in [(law.a_interval, np.exp(-3)), (law.b_interval, 1.5)]
            ]
        )
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.015)


@given(
    arrays(int, st.tuples(st.integers(2, 9), st.integers(1, 5)), elements=st.integers(0, 9)),
    st.sampled_from([0, 10**12]),
)
def test_moments_equal_numpy_even_far_from_zero(table, offset):
    found = ek.taylor.moments(table + offset, ddof=1)
    assert_allclose(found["mean"], table.mean(axis=0) + offset, atol=1e-12)
    assert_allclose(found["variance"], table.var(axis=0, ddof=1))


def test_species_without_variance_are_reported():
    table = pd.DataFrame(
        {"a": [0, 2, 1], "flat": 0.1, "b": [0, 9, 1], "absent": 0, "c": [1, 30, 4]}
    )
    law = ek.taylor.fit(table)
    assert list(law.left_out) == ["flat", "absent"]
    assert law.b == ek.taylor.fit(table[["a", "b", "c"]]).b
    assert law.to_frame()["used"].tolist() == [True, False, True, False, True]


def test_trajectory_is_the_fit_on_leading_rows():
    table = np.random.default_rng(1).poisson(np.geomspace(0.1, 30, 12), (20, 12))
    table[1] = table[0]
    path = ek.taylor.trajectory(table).to_frame()
    assert path.loc[2].isna().tolist() == [True, True, True, True, False]
    for q in range(3, 21):
        law = ek.taylor.fit(table[:q])
        assert_allclose(path.loc[q], [law.a, law.b, *law.b_interval, law.n_species])


@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.5, 1.2), (2, 1.5), (6, 1.9)])
def test_simulated_populations_follow_their_law(a, b):
    totals = np.round(np.geomspace(100, 20_000, 80))
    plot = ek.taylor.simulate(150, totals, a=a, b=b, rng=0)
    assert_array_equal(plot.sum(), totals)
    assert (plot >= 0).all(axis=None)
    assert_allclose(plot.var(ddof=0), a * (totals / 150) ** b, rtol=0.06)


def test_simulation_has_the_scatter_asked_for_and_follows_its_seed():
    totals = pd.Series(2000, index=[f"s{i}" for i in range(500)])
    plot = ek.taylor.simulate(100, totals, a=2, b=1.4, scatter=0.5, rng=3)
    assert np.log(plot.var()).std() == pytest.approx(0.5, rel=0.1)
    assert plot.columns.equals(totals.index)
    assert plot.equals(ek.taylor.simulate(100, totals, a=2, b=1.4, scatter=0.5, rng=3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ek.taylor.fit([1, 2, 3]), "two sites"),
        (lambda: ek.taylor.fit([[1, 2, 3], [1, 3, 4]]), "three species"),
        (lambda: ek.taylor.fit([[4, 3, 2], [4, 5, 6], [1, 1, 1]]), "no slope"),
        (lambda: ek.taylor.fit(np.eye(3), method="rma"), "odr"),
        (lambda: ek.taylor.fit(np.eye(3), ddof=3), "ddof"),
        (lambda: ek.taylor.simulate(10, [0], a=1, b=1), "totals"),
        (lambda: ek.taylor.simulate(10, [5], a=0, b=1), "positive"),
        (lambda: ek.taylor.simulate(10**9, [5], a=1, b=1), "limit"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ek.InputError, match=message):
        call()
