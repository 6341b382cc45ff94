import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import ecokern as ek
from ecokern.richness import miss_probability, phi, phi_table, variance_bounds, zero_distribution
from oracles import expectation, moments, zeros_by_cell

WEIGHTINGS = ["compositions", "partitions", "multinomial"]
weightings = pytest.mark.parametrize("weighting", WEIGHTINGS)


def test_the_oracle_agrees_with_listing_every_array_and_assignment():
    arrays = [x for x in product(range(7), repeat=4) if sum(x) == 6]
    assignments = [np.bincount(bins, minlength=4).tolist() for bins in product(range(4), repeat=6)]
    shapes = {tuple(sorted(x)) for x in arrays}
    for weighting, listed in zip(WEIGHTINGS, [arrays, shapes, assignments], strict=True):
        cells = zeros_by_cell(4, 6, weighting)
        flat = {(s, z): w for s, zeros in cells.items() for z, w in zeros.items()}
        assert flat == Counter((sum(v * v for v in x), x.count(0)) for x in listed)


@weightings
@pytest.mark.parametrize("n_bins", [1, 2, 3, 7, 25, 10**9])
def test_table_equals_brute_force(n_bins, weighting):
    rows = [
        (n, s, *moments(n_bins, n, s), math.log(z.total()), expectation(z, int), min(z), max(z))
        for n in range(1, 25)
        for s, z in zeros_by_cell(n_bins, n, weighting).items()
    ]
    table = phi_table(n_bins, 24, weighting=weighting)
    assert list(table) == [
        *("total", "sum_squares", "mean", "variance"),
        *("log_count", "zeros_mean", "zeros_min", "zeros_max"),
    ]
    assert_allclose(table, rows, rtol=1e-13, atol=1e-12)


@weightings
def test_table_equals_the_enumeration_of_all_partitions(outside, weighting):
    reference = pd.read_csv(outside / "reference" / "phi_q50_n100.csv.gz")
    table = phi_table(50, 100, weighting=weighting)
    exact = ["zeros_min", "zeros_max"]
    assert_array_equal(table[["total", "sum_squares", *exact]], reference[["N", "sumsq", *exact]])
    assert_allclose(
        table["zeros_mean"], reference[f"zeros_mean_{weighting}"], rtol=1e-9, atol=1e-13
    )
    if weighting == "partitions":
        assert_allclose(np.exp(table["log_count"]), reference["n_partitions"], rtol=1e-12)


@pytest.mark.parametrize(
    ("weighting", "n_bins", "total"),
    [
        ("compositions", 40, 300),
        ("compositions", 10**6, 300),
        ("multinomial", 10**6, 200),
        ("multinomial", 6, 400),
    ],
)
def test_large_tables_sum_to_the_closed_forms(weighting, n_bins, total):
    table = phi_table(n_bins, total, weighting=weighting).query("total == @total")
    if weighting == "compositions":
        log_all, empty = (
            math.log(math.comb(total + n_bins - 1, total)),
            1 / (1 + total / (n_bins - 1)),
        )
    else:
        log_all, empty = total * math.log(n_bins), (1 - 1 / n_bins) ** total
    shares = np.exp(table["log_count"] - log_all)
    assert shares.sum() == pytest.approx(1, rel=1e-10)
    assert shares @ table["zeros_mean"] == pytest.approx(n_bins * empty, rel=1e-9)
    assert table["log_count"].iloc[-1] == pytest.approx(math.log(n_bins), rel=1e-10)


@given(st.integers(1, 30), st.integers(0, 26), st.sampled_from(WEIGHTINGS), st.data())
def test_single_cells_equal_brute_force(n_bins, total, weighting, data):
    cells = zeros_by_cell(n_bins, total, weighting)
    sum_squares = data.draw(st.sampled_from(list(cells)))
    q = data.draw(st.integers(0, n_bins))
    zeros, cell = cells[sum_squares], (n_bins, *moments(n_bins, total, sum_squares))

    assert phi(*cell, weighting=weighting) == pytest.approx(expectation(zeros, int), rel=1e-12)
    miss = expectation(zeros, lambda z: Fraction(math.comb(z, q), math.comb(n_bins, q)))
    assert miss_probability(*cell, q, weighting=weighting) == pytest.approx(miss, rel=1e-11, abs=0)
    law = zero_distribution(*cell, weighting=weighting)
    assert (law.zeros[0], law.zeros[-1], law.exact) == (min(zeros), max(zeros), True)
    assert_allclose(law.probabilities, [zeros[z] / zeros.total() for z in law.zeros], rtol=1e-11)


@weightings
@pytest.mark.parametrize("n_bins", [9, 500])
def test_queries_agree_with_the_table(n_bins, weighting):
    rows = phi_table(n_bins, 130, weighting=weighting).sample(300, random_state=0)
    together = phi(n_bins, rows["mean"], rows["variance"], weighting=weighting)
    assert_allclose(together, rows["zeros_mean"], rtol=1e-10)
    for _, row in rows.head(10).iterrows():
        alone = phi(n_bins, row["mean"], row["variance"], weighting=weighting)
        assert alone == pytest.approx(row["zeros_mean"], rel=1e-10)


@weightings
def test_cells_with_few_partitions_are_exact_at_any_total(weighting):
    cells = zeros_by_cell(3, 1100, weighting if weighting != "multinomial" else "partitions")
    for sum_squares in list(cells)[::997]:
        cell = (3, *moments(3, 1100, sum_squares))
        assert ek.richness.phi_is_exact(*cell, weighting=weighting)
        assert min(cells[sum_squares]) <= phi(*cell, weighting=weighting) <= max(cells[sum_squares])
        if weighting != "multinomial":
            expected = expectation(cells[sum_squares], int)
            assert phi(*cell, weighting=weighting) == pytest.approx(expected)
    lumped = moments(10**6, 10**7, (10**7 - 3) ** 2 + 5)
    assert phi(10**6, *lumped, weighting=weighting) == 10**6 - 3


@pytest.mark.parametrize(("n_bins", "total"), [(2, 31), (3, 40), (4, 300), (12, 45), (200, 60)])
def test_moments_go_to_the_nearest_attainable_cell(n_bins, total):
    cells = phi_table(n_bins, total).query("total == @total")
    variances = np.random.default_rng(0).uniform(*variance_bounds(n_bins, total / n_bins), 300)
    nearest = np.abs(variances[:, None] - cells["variance"].to_numpy()).argmin(axis=1)
    assert_allclose(phi(n_bins, total / n_bins, variances), cells["zeros_mean"].iloc[nearest])


def test_the_mean_goes_to_the_nearest_total():
    assert phi(10, 1.23, 2.0) == phi(10, 1.2, 2.0)


def test_outside_the_bounds_is_nan_and_on_them_is_not():
    assert np.isnan(phi(10, [0.5, 0.5, -1, 0, 2], [0.24, 2.26, 1, 1, -0.1])).all()
    assert np.isnan(miss_probability(10, 0.5, 3, 2))
    assert phi(10, [0.5, 0.5, 0, 2], [0.25, 2.25, 0, 0]).tolist() == [5, 9, 10, 0]
    single = np.float32([7, 0, 0])
    assert phi(3, single.mean(), single.var()) == 2


def test_lambda_averages_over_zeros_instead_of_using_their_mean():
    # 4, 1, 1, 0 in 12 orders is never missed by two bins; 3, 3, 0, 0 in 6 is, one time in six.
    assert miss_probability(4, 1.5, 2.25, 2) == pytest.approx(1 / 18)


def test_arguments_broadcast_and_series_match_by_label():
    values = miss_probability([[10], [20]], 1.0, 1.0, [0, 1, 2])
    assert values.shape == (2, 3)
    assert_allclose(values[:, 1], phi([10, 20], 1, 1) / [10, 20])
    mean, variance = pd.Series({"oak": 1.0, "ash": 0.1}), pd.Series({"ash": 0.09, "oak": 0.0})
    assert phi(10, mean, variance).to_dict() == {"oak": 0, "ash": 9}
    assert phi(10, [], []).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: phi(0, 1, 1), "n_bins"),
        (lambda: phi(2.5, 1, 1), "n_bins"),
        (lambda: phi(10**10, 1e-9, 1e-9), "1e9"),
        (lambda: phi(5, np.nan, 1), "mean must be finite"),
        (lambda: phi(5, "x", 1), "mean"),
        (lambda: phi(5, [1, 2], [1, 2, 3]), "broadcast"),
        (lambda: phi(5, pd.Series({"a": 1}), pd.Series({"b": 1})), "label"),
        (lambda: phi(5, 1, 1, weighting="equal"), "compositions"),
        (lambda: phi(5, 1, 1, n_threads=0), "n_threads"),
        (lambda: phi(10**6, 1000, 1000), "1e8"),
        (lambda: phi(1000, 5, 20, weighting="partitions"), "limit of 1000"),
        (lambda: phi(1000, 5, 20, exact=True), "limit of 1000"),
        (lambda: phi(1000, 1, np.arange(1, 999, 50), exact=True), "2e11"),
        (lambda: miss_probability(5, 1, 1, 6), "n_sampled"),
        (lambda: zero_distribution(5, 1, 100), "no array"),
        (lambda: phi_table(5, 401), "400"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ek.InputError, match=message):
        call()
