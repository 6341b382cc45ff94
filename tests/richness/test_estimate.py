import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import ecokern as ek
from ecokern.richness import METHODS, estimate

FOUR_QUADRATS = [[3, 1, 0, 0], [2, 0, 0, 1], [5, 0, 2, 0], [1, 0, 0, 4]]


def test_incidence_estimators_equal_vegan(referenced):
    table, reference = referenced
    for rows, key in [(table, "specpool"), (table[:10], "specpool_first10_rows")]:
        names = {"chao2": "chao", "jackknife1": "jack1", "jackknife2": "jack2", "bootstrap": "boot"}
        for method, name in names.items():
            result = estimate(rows, method=method)
            assert result.observed == reference[key]["Species"]
            assert result.estimate == pytest.approx(reference[key][name], rel=1e-12)
            if se := reference[key].get(f"{name}.se"):
                assert result.se == pytest.approx(se, rel=1e-9)


def test_abundance_estimators_equal_vegan(referenced):
    table, reference = referenced
    for counts, key in [(table, "pooled"), (table.iloc[0], "first_site")]:
        expected = reference["estimateR"][key]
        chao1 = estimate(counts, method="chao1")
        assert chao1.estimate == pytest.approx(expected["S.chao1"], rel=1e-12)
        if expected["se.chao1"]:
            assert chao1.se == pytest.approx(expected["se.chao1"], rel=1e-7)
        ace = expected["S.ACE"] or expected["S.obs"]
        assert estimate(counts, method="ace").estimate == pytest.approx(ace, rel=1e-12)


def test_intervals_and_extrapolation_equal_inext(referenced):
    table, reference = referenced
    for method, kind in [("chao2", "incidence"), ("chao1_classic", "abundance")]:
        result = estimate(table, method=method)
        found = [result.observed, result.estimate, result.se, *result.interval]
        expected = reference[f"iNEXT_ChaoRichness_{kind}_rounded"].values()
        assert found == pytest.approx(list(expected), abs=5e-4)
    curve = reference["iNEXT_incidence_q0"]
    for total, expected in zip(curve["t"], curve["qD"], strict=True):
        if total >= len(table):
            result = estimate(table, total_quadrats=total, method="extrapolation")
            assert result.estimate == pytest.approx(expected, rel=1e-12)


def test_chao_lin_follows_the_published_formulas():
    q1, q2, q, total = 9, 4, 6, 30
    table = np.tri(q)[::-1][:, np.repeat([5, 4, 0], [q1, q2, 20])]
    w, r = q / (q - 1), q / (total - q)
    unseen = q1**2 / (2 * w * q2 + r * q1)
    variance = unseen + (2 * w * q2 * unseen**2 + q1**2 * unseen) ** 2 / q1**5
    variance += 4 * w**2 * q2 * (unseen / q1) ** 4
    result = estimate(table, total_quadrats=total, method="chao_lin")
    assert (result.estimate, result.se) == pytest.approx((33 + unseen, variance**0.5))


@pytest.mark.parametrize("method", ["ace", "jackknife2", "chao1"])
def test_standard_errors_match_the_spread_of_the_error(method):
    rng = np.random.default_rng(0)
    rates = lambda: rng.gamma(2, 0.1, 400)  # noqa: E731
    results = [estimate(rng.poisson(rates(), (10, 400)), method=method) for _ in range(400)]
    spread = np.std([r.estimate for r in results])
    assert np.mean([r.se for r in results]) == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize("method", METHODS)
def test_four_quadrats_give_a_finite_answer_on_every_run(method):
    first, again = (estimate(FOUR_QUADRATS, total_quadrats=40, method=method) for _ in range(2))
    assert 4 <= first.interval[0] <= first.estimate <= first.interval[1] < 100
    assert (first.estimate, first.interval) == (again.estimate, again.interval)


@given(
    arrays(
        int,
        st.tuples(st.integers(2, 14), st.integers(1, 8)),
        elements=st.sampled_from([0, 0, 0, 1, 2, 7, 10**9]),
    ),
    st.sampled_from([1, 2, 50, 10**9 - 14]),
    st.sampled_from([m for m in METHODS if m != "ace"]),
)
def test_any_table_gets_an_ordered_finite_interval(table, extra, method):
    assume(table.any())
    result = estimate(table, total_quadrats=len(table) + extra, method=method)
    assert result.interval[0] <= result.estimate <= result.interval[1] < np.inf
    assert np.isfinite(result.se)
    assert result.estimate >= result.observed or method == "jackknife2"


def test_many_singletons_do_not_overflow():
    counts = np.repeat(np.int32([1, 2]), [60_000, 50_000])
    assert estimate(counts).estimate == pytest.approx(110_000 + 60_000 * 59_999 / 100_002)
    table = np.stack([counts > 0, counts > 1]).astype(np.int8)
    assert estimate(table).estimate == pytest.approx(110_000 + 60_000**2 / 200_000)
    for method in METHODS:
        assert 110_000 < estimate(table, total_quadrats=10, method=method).interval[1] < 10**6


def test_auto_without_a_plot_size_is_chao2_called_a_lower_bound():
    result = estimate(FOUR_QUADRATS)
    assert (result.method, result.estimate, result.lower_bound) == ("chao2", 5.5, True)
    assert "lower bound" in repr(result)


@pytest.mark.parametrize("method", ["auto", "phi", "occupancy", "chao_lin", "extrapolation"])
def test_a_census_is_the_observed_count(method):
    result = estimate(FOUR_QUADRATS, total_quadrats=4, method=method)
    assert (result.estimate, result.interval) == (4, (4, 4))


def test_occupancy_ignores_abundance_order_and_absent_species():
    table = np.random.default_rng(0).poisson(np.geomspace(0.02, 5, 60), (12, 60))
    same = np.pad(table[::-1, ::-1] > 0, [(0, 0), (0, 5)])
    first, second = (estimate(x, total_quadrats=200) for x in (table, same))
    assert (first.estimate, first.interval) == (second.estimate, second.interval)


def test_a_larger_plot_holds_more_and_a_higher_level_is_wider():
    table = np.random.default_rng(0).poisson(np.geomspace(0.02, 5, 60), (12, 60))
    estimates = [estimate(table, total_quadrats=total).estimate for total in (12, 13, 50, 1000)]
    assert (np.diff(estimates) > 0).all()
    narrow, wide = (estimate(table, total_quadrats=200, level=x).interval for x in (0.5, 0.99))
    assert wide[0] < narrow[0] < narrow[1] < wide[1]


def test_a_given_f_gives_the_published_estimator():
    # Singletons are missed with chance 0.9, and species in every quadrat never.
    f = pd.DataFrame({"mean": [1 / 40, 1], "variance": [39 / 1600, 0], "weight": [1, 3]})
    result = estimate(FOUR_QUADRATS, total_quadrats=40, distribution=f)
    assert (result.method, result.estimate) == ("phi", pytest.approx(4 / (1 - 0.9 / 4)))


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (FOUR_QUADRATS, {"total_quadrats": 3}, "4 quadrats were sampled"),
        (FOUR_QUADRATS, {"total_quadrats": 7.5}, "total_quadrats"),
        (FOUR_QUADRATS, {"method": "phi"}, "needs total_quadrats"),
        (FOUR_QUADRATS, {"method": "chao3"}, "chao2"),
        (FOUR_QUADRATS, {"level": 95}, "level"),
        (FOUR_QUADRATS, {"total_quadrats": 9, "distribution": [1]}, "mean and variance"),
        (FOUR_QUADRATS, {"method": "ace", "distribution": [1]}, "for the method phi"),
        ([1, 2, 3], {"total_quadrats": 9}, "two quadrats"),
        ([1, 1, 50], {"method": "ace"}, "singleton"),
        ([[0, 0], [0, 0]], {}, "no species"),
    ],
)
def test_bad_input_is_named(counts, options, message):
    with pytest.raises(ek.InputError, match=message):
        estimate(counts, **options)
