import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

import ecokern as ek
import tail_oracles as oracle
from ecokern.tails import FAMILIES, fit
from tail_oracles import TRUTHS, XMAX, XMIN

U = (np.arange(200) + 0.5) / 200
every_family = pytest.mark.parametrize("family", FAMILIES)
either_kind = pytest.mark.parametrize("discrete", [False, True])


def quiet_fit(*arguments, **options):
    with warnings.catch_warnings(action="ignore", category=ek.EcokernWarning):
        return fit(*arguments, **options)


@pytest.mark.parametrize(
    ("x", "family", "options", "alpha"),
    [
        (np.repeat([1, 2, 3, 4, 6, 9], [80, 12, 4, 2, 1, 1]), "pareto", {"xmin": 1}, 2.843546),
        ((1 - U) ** (-1 / 8), "pareto", {"xmin": 1}, 9.013879),
        ((1 + 9 * U) ** 2, "bounded_pareto", {"xmin": 1, "xmax": 100}, 0.499988),
        (1e6 * (1 - U) ** (-2 / 3), "pareto", {}, 2.506379),
    ],
)
def test_exponents_that_other_tools_get_wrong(x, family, options, alpha):
    assert fit(x, family, **options).params["alpha"] == pytest.approx(alpha, abs=1e-6)


@every_family
@either_kind
@pytest.mark.parametrize("truncated", [False, True])
def test_fit_is_the_maximum_of_scipys_likelihood(family, discrete, truncated):
    x = oracle.sampler(family, discrete)(1500, np.random.default_rng(0))
    xmax = 25 if truncated else XMAX[family]
    result = fit(x, family, xmin=XMIN, xmax=xmax)
    found = np.array(list(result.params.values()))

    def loglik(p):
        return oracle.logpdf(family, p, result.tail, XMIN, xmax, discrete).sum()

    assert (result.discrete, result.converged) == (discrete, True)
    assert result.n_tail == np.sum(x <= (xmax or np.inf))
    assert result.loglik == pytest.approx(loglik(found), rel=1e-8)
    expected = oracle.logpdf(family, found, result.tail, XMIN, xmax, discrete)
    assert_allclose(result.logpdf(result.tail), expected, atol=1e-7)

    # A Newton step on the oracle's surface goes nowhere, and its curvature gives the errors.
    errors = np.array(list(result.standard_errors.values()))
    h = np.diag(errors / 100)
    gradient = [(loglik(found + a) - loglik(found - a)) * 50 for a in h]
    information = [
        [
            2500
            * (
                loglik(found + a - b)
                + loglik(found - a + b)
                - loglik(found + a + b)
                - loglik(found - a - b)
            )
            for a in h
        ]
        for b in h
    ]
    assert np.abs(np.linalg.solve(information, gradient)).max() < 5e-3
    assert_allclose(np.diag(np.linalg.inv(information)), 1, rtol=0.02)


@every_family
@either_kind
def test_cdf_accumulates_the_pdf_and_gives_the_distance(family, discrete):
    x = oracle.sampler(family, discrete)(400, np.random.default_rng(1))
    result = quiet_fit(x, family, xmin=XMIN)
    for end in (2.7, 9, 40):
        if discrete:
            mass = result.pdf(np.arange(np.floor(end) + 1)).sum()
        else:
            mass = integrate.quad(result.pdf, XMIN, min(end, result.xmax))[0]
        assert result.cdf(end) == pytest.approx(mass, abs=1e-8)
    assert result.cdf([-np.inf, 0, 1.9, np.inf]).tolist() == [0, 0, 0, 1]
    assert result.pdf([-1, 1.9, np.inf]).tolist() == [0, 0, 0]
    assert result.ks == pytest.approx(oracle.ks_distance(x, result.cdf, discrete), abs=1e-12)


@pytest.mark.parametrize(
    ("family", "law", "convert"),
    [
        ("exponential", stats.expon(scale=3), lambda _, scale: [1 / scale]),
        ("lognormal", stats.lognorm(2.5, scale=9), lambda s, _, scale: [np.log(scale), s]),
        ("gamma", stats.gamma(0.2), lambda a, _, scale: [a, 1 / scale]),
        ("gamma", stats.gamma(5000), lambda a, _, scale: [a, 1 / scale]),
        ("weibull", stats.weibull_min(40), lambda c, _, scale: [c, scale]),
        ("generalized_pareto", stats.genpareto(-0.3), lambda c, _, scale: [c, scale]),
    ],
)
def test_without_truncation_fits_equal_scipys(family, law, convert):
    x = law.rvs(800, random_state=0)
    found = list(fit(x, family, xmin=0).params.values())
    assert found == pytest.approx(convert(*law.dist.fit(x, floc=0)), rel=1e-3)


@every_family
@pytest.mark.parametrize("unit", [1e-30, 0.3048, 1e30])
def test_units_change_nothing(family, unit):
    x = oracle.sampler(family)(300, np.random.default_rng(2))
    plain, scaled = quiet_fit(x, family), quiet_fit(unit * x, family)
    assert scaled.xmin == unit * plain.xmin
    assert scaled.ks == pytest.approx(plain.ks, abs=1e-5)
    assert scaled.loglik + scaled.n_tail * np.log(unit) == pytest.approx(plain.loglik, abs=1e-5)


def test_there_is_no_cap_on_exponents():
    assert fit((1 - U) ** -1e-6, xmin=1).params["alpha"] == pytest.approx(1e6, rel=0.01)
    ratio = fit([500] * 999 + [501]).pdf([501, 500])
    assert ratio[0] / ratio[1] == pytest.approx(1e-3, rel=0.01)
    rising = fit(U ** (1 / 30), "bounded_pareto", xmin=0.01, xmax=1)
    assert rising.params["alpha"] == pytest.approx(-29, rel=0.01)


@pytest.mark.parametrize("family", ["lognormal", "weibull", "cutoff_pareto"])
def test_a_tail_heavier_than_pareto_puts_the_fit_at_its_limit(family):
    x = np.exp(0.3 * np.random.default_rng(0).weibull(0.8, 500))
    with pytest.warns(ek.EcokernWarning, match="limit"):
        result = fit(x, family, xmin=1)
    assert not result.converged
    assert result.loglik == pytest.approx(fit(x, xmin=1).loglik, abs=1e-4)


SHAPES = {
    "heavy": lambda n, rng: 1 + rng.pareto(0.4, n),
    "steep": lambda n, rng: 1 + rng.pareto(30, n),
    "flat": lambda n, rng: rng.uniform(1, 2, n),
    "far hump": lambda n, rng: rng.normal(1e5, 30, n),
    "body and tail": lambda n, rng: rng.lognormal(0, 1, n) * (1 + rng.pareto(2, n)),
    "rounded": lambda n, rng: np.round(1 + rng.pareto(1.5, n), 1),
    "two clumps": lambda n, rng: rng.choice([1, 1000], n) * rng.uniform(1, 1.1, n),
}
samples = st.builds(
    lambda shape, n, seed: SHAPES[shape](n, np.random.default_rng(seed)),
    st.sampled_from(list(SHAPES)),
    st.integers(8, 300),
    st.integers(0, 10**6),
)


@given(samples, st.booleans(), st.sampled_from([1, 0.7]))
def test_every_fit_is_finite_and_no_worse_than_the_families_inside_it(x, discrete, share):
    x = np.ceil(5 * x) if discrete else x
    assume(np.unique(x).size >= 4 and x.max() < 1e15)
    fits = {name: quiet_fit(x, name, xmin=share * x.min(), discrete=discrete) for name in FAMILIES}
    assert all(np.isfinite(result.loglik) and 0 < result.ks < 1 for result in fits.values())
    inside = [("pareto", "bounded_pareto"), ("pareto", "cutoff_pareto"), ("gamma", "cutoff_pareto")]
    inside += [("exponential", name) for name in ("gamma", "weibull")]
    inside += [] if discrete else [("pareto", "lognormal"), ("pareto", "weibull")]
    for narrow, wide in inside:
        assert fits[wide].loglik >= fits[narrow].loglik - 1e-3, (narrow, wide)


@given(samples)
def test_continuous_search_equals_the_exhaustive_scan(x):
    assume(np.unique(x).size > 1)
    distances = oracle.scan(x, lambda tail: oracle.pareto_distance(tail, False))
    result = fit(x, discrete=False)
    assert distances[result.xmin] == pytest.approx(min(distances.values()), abs=1e-9)
    assert result.ks == pytest.approx(distances[result.xmin], abs=1e-9)


@given(st.lists(st.integers(0, 12) | st.integers(0, 40), min_size=10, max_size=80))
def test_discrete_search_equals_the_exhaustive_scan(x):
    x = np.array(x, dtype=float)
    assume(np.unique(x[x > 0]).size > 1)
    distances = oracle.scan(x, lambda tail: oracle.pareto_distance(tail, True))
    assert distances[fit(x).xmin] == pytest.approx(min(distances.values()), abs=1e-6)


@every_family
@either_kind
def test_search_under_any_family_equals_fitting_every_candidate(family, discrete):
    x = SHAPES["body and tail"](150, np.random.default_rng(3))
    x = np.ceil(3 * x) if discrete else x
    distances = oracle.scan(
        x, lambda tail: quiet_fit(tail, family, xmin=tail.min()).ks, 2 * len(TRUTHS[family])
    )
    assert distances[quiet_fit(x, family).xmin] == pytest.approx(min(distances.values()), abs=1e-6)


def test_a_large_search_is_exhaustive_and_the_same_on_any_threads():
    x = SHAPES["body and tail"](200_000, np.random.default_rng(4))
    result = fit(x, n_threads=2)
    assert result.xmin == fit(x, n_threads=1).xmin
    ordered = np.sort(x)
    around = np.searchsorted(ordered, result.xmin) + np.arange(-40, 40)
    others = [
        oracle.pareto_distance(ordered[i:], False) for i in [*around, *range(0, len(x), 4000)]
    ]
    assert result.ks == pytest.approx(min(others), abs=1e-12)


def test_published_data_sets(clauset):
    x, reference = clauset
    discrete = reference["discrete"]
    expected = reference["independent"]["exact_discrete" if discrete else "ks_two_sided"]
    result = fit(x, discrete=discrete)
    assert (result.xmin, result.n_tail) == (expected["xmin"], expected["n_tail"])
    assert (result.params["alpha"], result.ks) == pytest.approx(
        (expected["alpha"], expected["D"]), abs=1e-7
    )
    xmin = reference["igraph_1.0.0"]["xmin"]
    fits = ek.tails.fit_all(x, ["pareto", "cutoff_pareto"], xmin=xmin, discrete=discrete)
    ratio = fits["pareto"].loglik - fits["cutoff_pareto"].loglik
    assert ratio == pytest.approx(reference["published_lr"]["cutoff_raw_llr"], abs=0.01)


@every_family
def test_minimum_ks_fit_is_a_minimum(family):
    x = oracle.sampler(family)(300, np.random.default_rng(5))
    options = {"xmin": XMIN, "xmax": XMAX[family]}
    result = fit(x, family, method="ks", **options)
    assert result.ks < fit(x, family, **options).ks
    grid = np.geomspace(XMIN, x.max(), 20_000)

    def distance(p):
        density = np.exp(oracle.logpdf(family, p, grid, **options))
        cdf = integrate.cumulative_trapezoid(density, grid, initial=0)
        return oracle.ks_distance(x, lambda values: np.interp(values, grid, cdf), False)

    best = optimize.minimize(distance, list(result.params.values()), method="Nelder-Mead")
    assert result.ks == pytest.approx(best.fun, abs=1e-4)


def test_any_form_of_input_and_labels_at_points():
    x = np.ceil(SHAPES["rounded"](200, np.random.default_rng(0)))
    for form in (
        x.tolist(),
        x.astype(np.int32),
        np.repeat(x, 2)[::2],
        pd.DataFrame(x),
        np.r_[0, x],
    ):
        assert fit(form).params == fit(x).params
    assert fit(x).cdf(pd.Series({"far": np.inf})).to_dict() == {"far": 1}


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([3] * 6, {}, "no spread"),
        ([1, 2, 3], {"xmin": 3}, "no spread"),
        ([1, 2, 3], {"family": "lognormal"}, "two distinct values for each parameter"),
        ([], {}, "one column"),
        (np.ones((3, 3)), {}, "one column"),
        ([1, np.nan], {}, "position 1"),
        ([1, 2, -3], {}, "position 2"),
        ([1, 2, 1e200], {}, "1e140"),
        ([1.5, 2], {"discrete": True}, "whole"),
        ([1, 2], {"xmin": 0}, "xmin must be positive"),
        ([1, 2], {"xmin": 2, "xmax": 1}, "xmax"),
        ([0, 0.5, 1, 2], {"family": "gamma", "xmin": 0}, "zero"),
        ([1, 2], {"family": "levy"}, "pareto"),
        (np.arange(200_000) + 0.5, {"family": "weibull"}, "give xmin"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(ek.InputError, match=message):
        fit(x, **options)
