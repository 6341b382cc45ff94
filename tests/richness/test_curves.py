import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

import ecokern as ek
from ecokern.richness import accumulation, coverage, fisher_alpha, rarefaction
from oracles import richness_of

small_tables = arrays(
    int, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.integers(0, 2)
)


def patchy(n_sites, n_species, rng=0):
    """Species of every occupancy, so that both the listed and the bit-set ones occur."""
    rng = np.random.default_rng(rng)
    return rng.random((n_sites, n_species)) < np.geomspace(0.3 / n_sites, 0.95, n_species)


@given(small_tables)
def test_exact_curve_is_the_mean_and_sd_over_all_subsets(table):
    curve = accumulation(table).to_frame()
    for q in range(1, len(table) + 1):
        found = [richness_of(table, rows) for rows in combinations(range(len(table)), q)]
        assert_allclose(curve.loc[q], [np.mean(found), np.std(found)], atol=1e-9)


def test_exact_curve_of_a_mixed_table_at_one_two_and_all_but_one_site():
    table = patchy(130, 300)
    curve = accumulation(table).to_frame()
    for q in (1, 2, 129):
        found = [richness_of(table, rows) for rows in combinations(range(130), q)]
        assert_allclose(curve.loc[q], [np.mean(found), np.std(found)], rtol=1e-8)


def test_curves_equal_the_peers(referenced):
    table, reference = referenced
    curve = accumulation(table).to_frame()
    assert curve.index.name == "q"
    assert_allclose(curve["mean"], reference["specaccum_exact"]["richness"], rtol=1e-12)
    assert_allclose(curve["sd"], reference["specaccum_true_subset_sd_own"], atol=1e-6)

    pooled = reference["rarefy_pooled"]
    rarefied = rarefaction(table, pooled["n"])
    assert_allclose(rarefied.mean, pooled["S"], rtol=1e-10)
    assert_allclose(rarefied.sd, pooled["se"], rtol=1e-7)

    inext = reference["iNEXT_incidence_q0"]
    assert_allclose(coverage(table, inext["t"]), inext["SC"], rtol=1e-10)
    alpha = reference["fisher_alpha"]
    assert fisher_alpha(table).alpha == pytest.approx(alpha["pooled_tight_root_own"], rel=1e-10)
    assert_allclose(
        [fisher_alpha(row).alpha for row in table.to_numpy()], alpha["per_site"], rtol=1e-4
    )


def test_permutations_estimate_the_exact_curve():
    table = patchy(400, 200)
    exact, drawn = accumulation(table), accumulation(table, n_permutations=4001, rng=1)
    assert (np.abs(drawn.mean - exact.mean) <= 4.5 * exact.sd / 4001**0.5).all()
    assert_allclose(drawn.sd[:-20], exact.sd[:-20], rtol=0.07)
    assert_allclose(drawn.mean, drawn.curves.mean(axis=0))
    assert_allclose(drawn.sd, drawn.curves.std(axis=0, ddof=1))
    assert (drawn.curves[:, -1] == table.any(axis=0).sum()).all()


def test_every_order_of_sites_is_equally_likely():
    table = np.repeat(np.eye(4), [1, 2, 4, 8], axis=1)  # the curve gives the order away
    curves = accumulation(table, n_permutations=24_000, rng=2).curves
    _, counts = np.unique(curves, axis=0, return_counts=True)
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 1e-3


def test_a_seed_fixes_the_curves_whatever_the_threads():
    table = patchy(90, 150)
    one, two, other, fewer = (
        accumulation(table, n_permutations=n, rng=seed, n_threads=threads).curves
        for n, seed, threads in [(200, 5, 1), (200, 5, 2), (200, 6, 2), (33, 5, 2)]
    )
    assert_array_equal(one, two)
    assert_array_equal(one[:33], fewer)
    assert (one != other).any()


def test_a_huge_sparse_table_stays_sparse():
    rng = np.random.default_rng(0)
    cells = rng.integers(10_000, size=300_000), (100_000 * rng.random(300_000) ** 2).astype(int)
    table = sparse.coo_array((np.ones(300_000), cells), shape=(10_000, 100_000))
    per_site = (table.tocsr() > 0).sum(axis=1)
    curve = accumulation(table)
    assert (curve.mean[0], curve.sd[0]) == pytest.approx(
        (per_site.mean(), per_site.std()), rel=1e-5
    )
    observed = np.unique(cells[1]).size
    assert accumulation(table, n_permutations=3, rng=0).mean[-1] == observed
    for method in ek.richness.METHODS:
        result = ek.richness.estimate(table, total_quadrats=50_000, method=method)
        assert observed == result.observed < result.estimate < 5 * observed
    assert ek.taylor.fit(table).n_species == observed


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4))
def test_rarefaction_is_the_mean_and_sd_over_all_draws(abundances):
    individuals = np.repeat(np.arange(len(abundances)), abundances)
    for n, row in rarefaction(abundances).to_frame().iterrows():
        found = [len(set(drawn)) for drawn in combinations(individuals, n)]
        assert_allclose(row, [np.mean(found), np.std(found)], atol=1e-7)


def test_rarefaction_keeps_its_precision_among_a_trillion_individuals():
    curve = rarefaction([10**12 - 4, 1, 3], 10**12 // 2)
    assert curve.mean[0] == pytest.approx(1 + 1 / 2 + 7 / 8, rel=1e-10)
    assert curve.sd[0] == pytest.approx(math.sqrt(1 / 4 + 7 / 64), rel=1e-9)


def test_coverage_estimates_the_share_of_the_community_that_was_seen():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(200, 0.4))
    samples = rng.multinomial(300, shares, size=300)
    estimated = np.mean([coverage(sample) for sample in samples])
    assert estimated == pytest.approx(((samples > 0) @ shares).mean(), abs=0.003)


def test_fisher_interval_covers_alpha_in_ewens_samples():
    rng = np.random.default_rng(0)
    richness = (rng.random((1000, 2000)) < 15 / (15 + np.arange(2000))).sum(axis=1)
    intervals = np.array([fisher_alpha([2001 - s] + [1] * (s - 1)).interval for s in richness])
    assert 0.93 < ((intervals[:, 0] < 15) & (intervals[:, 1] > 15)).mean() < 0.97


@given(st.integers(1, 10**4), st.integers(1, 10**12))
def test_fisher_alpha_solves_its_equation(species, extra):
    alpha = fisher_alpha([1 + extra] + [1] * (species - 1)).alpha
    assert alpha * math.log1p((species + extra) / alpha) == pytest.approx(species, rel=1e-11)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fisher_alpha([1, 1, 1]), "unbounded"),
        (lambda: rarefaction([1, 2], 4), "sizes"),
        (lambda: accumulation([[1]], n_permutations=-1), "n_permutations"),
        (lambda: accumulation([[1]], n_permutations=10**9), "limit"),
        (lambda: accumulation([[1]], n_permutations=1, rng="x"), "rng"),
        (lambda: coverage([1]), "two individuals"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ek.InputError, match=message):
        call()
