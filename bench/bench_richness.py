import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ecokern as ek
from bench import baselines, contest


def community(n_sites, n_species, log_mean=-2.5):
    rng = np.random.default_rng(0)
    means = rng.lognormal(log_mean, 1.8, n_species)
    return rng.negative_binomial(1, 1 / (1 + means), (n_sites, n_species))


@pytest.fixture(params=["BCI", "600 x 300"])
def sample(request):
    if request.param == "BCI":
        path = request.getfixturevalue("data") / "communities" / "bci.csv"
        return request.param, pd.read_csv(path, index_col=0).to_numpy()
    return request.param, community(600, 300, -4)


PHI_TABLES = {
    "ecokern": ("ecokern.richness", "phi_table", None),
    "NumPy recurrence": ("bench.baselines", "phi_table_by_bins", 20),
    "our recurrence on BLAS": ("bench.baselines", "phi_table_by_layers", 2),
}


@pytest.mark.parametrize("who", PHI_TABLES)
@pytest.mark.parametrize("n_bins", [50, 200])
def test_phi_table(race, first_call, n_bins, who):
    module, name, target = PHI_TABLES[who]
    call = partial(first_call, f"from {module} import {name}", f"{name}({n_bins}, 100)")
    race(f"`phi_table({n_bins}, 100)`, first call", who, call, target, self_timed=True)
    table = getattr(sys.modules.get(module, ek.richness), name)(n_bins, 30)
    np.testing.assert_allclose(table, ek.richness.phi_table(n_bins, 30), atol=1e-12)


@pytest.mark.parametrize(("total", "variance"), [(10**7, 50), (10**7, 5000), (300, 0.003)])
def test_phi(race, total, variance):
    job = f"`phi`, Q = 1e6, N = {total:,}, V = {variance}"
    race(job, "ecokern", lambda: ek.richness.phi(10**6, total / 10**6, variance))


@contest("NumPy, first row", "NumPy, least rank", "vegan")
@pytest.mark.parametrize("log_mean", [-5, -2.5, 0])
def test_permutations(race, in_r, log_mean, who):
    table = community(1000, 2000, log_mean)
    if who == "vegan":
        if log_mean != -2.5:
            pytest.skip("vegan's time does not depend on the fill")
        call = in_r(table, 'specaccum(x, "random", permutations = 1000)')
    else:
        call = {
            "ecokern": lambda: ek.richness.accumulation(table, n_permutations=1000, rng=0),
            "NumPy, first row": lambda: baselines.curves_by_first_row(table, 1000),
            "NumPy, least rank": lambda: baselines.curves_by_least_rank(table, 1000),
        }[who]
    race(f"1,000 permutations, 1,000 x 2,000, {(table > 0).mean():.0%} full", who, call, 10)


@contest("iNEXT")
@pytest.mark.parametrize("method", ["auto", "phi"])
def test_estimate(race, in_r, sample, method, who):
    name, table = sample
    total = 10 * len(table)
    call = partial(ek.richness.estimate, table, total_quadrats=total, method=method)
    if who == "iNEXT":
        call = in_r(
            table, f'iNEXT(c(nrow(x), colSums(x > 0)), 0, "incidence_freq", endpoint = {total})'
        )
    race(f"`estimate`, {method}, {name}", who, call, 20)


@contest("vegan")
@pytest.mark.parametrize(
    ("job", "ours", "theirs"),
    [
        ("exact accumulation", ek.richness.accumulation, "specaccum(x)"),
        ("`chao2`", ek.richness.estimate, "specpool(x)"),
        ("`fisher_alpha`", ek.richness.fisher_alpha, "fisher.alpha(colSums(x))"),
        (
            "`rarefaction`",
            ek.richness.rarefaction,
            "rarefy(colSums(x), round(seq(1, sum(x), length.out = 50)), se = TRUE)",
        ),
    ],
)
def test_classics(race, in_r, sample, job, ours, theirs, who):
    name, table = sample
    race(f"{job}, {name}", who, in_r(table, theirs) if who == "vegan" else partial(ours, table))


@contest("odrpack")
def test_taylor(race, sample, who):
    name, table = sample
    call = partial(ek.taylor.fit, table)
    if who == "odrpack":
        odrpack = pytest.importorskip("odrpack")

        def call():
            means, variances = table.mean(axis=0), table.var(axis=0)
            x, y = np.log(means[variances > 0]), np.log(variances[variances > 0])
            return odrpack.odr_fit(lambda x, beta: beta[0] + beta[1] * x, x, y, [1.0, 1.0])

    race(f"`taylor.fit`, {name}", who, call)


@pytest.mark.parametrize(
    ("job", "call"),
    [
        ("`estimate`", partial(ek.richness.estimate, total_quadrats=10**5)),
        ("exact accumulation", ek.richness.accumulation),
        ("1,000 permutations", partial(ek.richness.accumulation, n_permutations=1000, rng=0)),
    ],
)
def test_sparse(race, job, call):
    rng = np.random.default_rng(0)
    cells = rng.integers(10**4, size=10**6), (10**5 * rng.random(10**6) ** 3).astype(int)
    table = sparse.csr_array((np.ones(10**6), cells), shape=(10**4, 10**5))
    race(f"{job}, sparse 10,000 x 100,000, 1e6 presences", "ecokern", partial(call, table))


def test_command_line(race, command):
    call = command("richness", "examples/forest.csv", "--total-quadrats", "400")
    race("`ecokern richness`, start to finish", "ecokern", call)
