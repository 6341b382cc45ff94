"""What the fit recovers, and what it does with awkward input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special
from sklearn import metrics

import ecokern as ek
from surveys import demo_table, real, simulate, thin

TABLES = ("full", "environment_only", "pool", "dark")
NESTED = pd.MultiIndex.from_product([range(50), list("abcd")])


def total(table, rows=slice(None)):
    return np.asarray(table)[rows].sum()


def rmse(a, b):
    return np.sqrt(np.mean((np.asarray(a) - np.asarray(b)) ** 2))


@pytest.fixture(scope="module")
def case():
    intact = simulate(200, 60, 1, 0)
    survey, degraded = thin(intact.survey, 0.3, 1)
    return survey, intact.env, ek.dark.fit(survey, intact.env), degraded


def test_the_demo_pool(outside):
    data = outside / "data"
    model, truth = ek.dark.fit(*real(data, "demo")), demo_table(data, "truth")
    degraded = demo_table(data, "env")["landuse"] == 0
    assert rmse(model.pool, truth) <= 0.09
    assert total(model.pool, degraded) == pytest.approx(total(truth, degraded), rel=0.1)


@pytest.mark.parametrize("name", ["butterflies", "mite"])
def test_thinned_real_surveys_get_their_species_back(outside, name):
    survey, env = real(outside / "data", name)
    shares = []
    for seed in range(4):
        thinned, degraded = thin(survey, 0.4, seed)
        shares.append(total(ek.dark.fit(thinned, env).pool, degraded) / total(survey, degraded))
    assert np.mean(shares) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("n_factors", [0, 1, 3])
def test_intact_sites_keep_their_pool_and_the_factors_are_counted(n_factors):
    survey, env, pool, _ = simulate(400, 80, n_factors, n_factors)
    model = ek.dark.fit(survey, env)
    assert total(model.pool) == pytest.approx(pool.sum(), rel=0.03)
    assert model.degraded_share < 0.01
    assert n_factors <= model.n_factors <= n_factors + 1


@pytest.mark.parametrize(("retention", "documented"), [(1, 0.94), (0.4, 0.89)])
def test_intervals_cover_the_pool_size_as_often_as_the_manual_says(retention, documented):
    covered = []
    for seed in range(18):
        survey, env, pool, _ = simulate(200, 60, seed % 3, seed)
        sites = ek.dark.fit(thin(survey, retention, seed + 50)[0], env).sites
        covered.append((sites["pool_lower"] <= pool.sum(1)) & (pool.sum(1) <= sites["pool_upper"]))
    assert np.mean(covered) == pytest.approx(documented, abs=0.02)


def test_chances_of_degradation_are_calibrated():
    chances, truths = [], []
    for seed in range(10):
        survey, env = simulate(300, 30, 0, seed)[:2]
        thinned, degraded = thin(survey, 0.4, seed + 50)
        chances += ek.dark.fit(thinned, env).sites["degraded"].tolist()
        truths += degraded.tolist()
    bins = pd.DataFrame({"p": chances, "y": truths}).groupby(np.digitize(chances, [0.2, 0.5, 0.8]))
    np.testing.assert_allclose(bins["p"].mean(), bins["y"].mean(), atol=0.07)


def test_the_tables_agree_with_each_other(case):
    survey, env, model, degraded = case
    pd.testing.assert_frame_equal(model.proxy, model.environment_only - model.full)
    pd.testing.assert_frame_equal(model.dark, model.pool.mask(survey > 0, 0))
    pd.testing.assert_frame_equal(model.predict(env.iloc[:, ::-1]), model.environment_only)
    assert total(model.proxy, degraded) > 0 > total(model.proxy, ~degraded)
    sites = model.sites
    np.testing.assert_allclose(sites["dark"], model.dark.sum(axis=1), rtol=1e-5)
    np.testing.assert_allclose(sites["pool"], model.pool.sum(axis=1), rtol=1e-5)
    assert sites["observed"].equals(survey.sum(axis=1))
    assert (
        sites["completeness"]
        .between(sites["completeness_lower"], sites["completeness_upper"])
        .all()
    )
    best = model.candidates(20).set_index(["site", "species"])["dark"]
    assert best.to_dict() == model.dark.stack().nlargest(20).to_dict()
    assert model.retention.mean() == pytest.approx(0.3, abs=0.05)


def test_scores_equal_scikit_learns(case):
    survey, env, model, _ = case
    y, p = survey.to_numpy().ravel(), model.full.to_numpy().ravel()
    expected = [metrics.roc_auc_score(y, p), metrics.brier_score_loss(y, p)]
    expected += [metrics.f1_score(y, p > 0.5), metrics.log_loss(y, p)]
    np.testing.assert_allclose(model.scores(), expected, rtol=1e-5)
    assert 0.8 < ek.dark.holdout(survey, env, rng=0)["auc"] < model.scores()["auc"]


def test_new_sites():
    survey, env, pool, _ = simulate(600, 40, 0, 2)
    model = ek.dark.fit(thin(survey[:400], 0.3, 0)[0], env)
    assert rmse(model.predict(env[400:], kind="pool"), pool[400:]) < 0.07
    assert total(model.predict(env[400:])) / pool[400:].sum() == pytest.approx(0.77, abs=0.05)


def test_unsurveyed_cells_are_not_absences():
    survey, env, pool, _ = simulate(300, 40, 1, 3)
    hidden = np.random.default_rng(0).random(survey.shape) < 0.5
    hidden[0] = True
    model = ek.dark.fit(survey.mask(hidden), env, reference=None)
    assert model.sites["completeness"].isna().tolist() == [True] + [False] * 299
    assert total(model.full, hidden) == pytest.approx(total(pool, hidden), rel=0.05)


def test_reference_sites_are_intact(case):
    survey, env, _, degraded = case
    named = survey.index[~degraded]
    sites = ek.dark.fit(survey, env, reference=named).sites
    assert not sites.loc[named, "degraded"].any()
    assert sites.loc[degraded, "degraded"].mean() > 0.9


def test_a_network_finds_an_interaction():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 2))
    pool = special.expit(np.prod(x, axis=1)[:, None] * rng.normal(0, 2, 30) - 1)
    survey = rng.random(pool.shape) < pool
    fits = (
        ek.dark.fit(survey, x, response=r, n_factors=0, degradation=False)
        for r in ("neural", "gaussian")
    )
    neural, gaussian = (rmse(model.environment_only, pool) for model in fits)
    assert neural < gaussian / 3


@pytest.mark.parametrize(("family", "size"), [("poisson", 1e9), ("negative_binomial", 0.7)])
def test_counts_give_probabilities_of_presence(family, size):
    _, env, _, predictor = simulate(400, 30, 1, 4)
    chance = size / (size + np.exp(predictor))
    counts, degraded = thin(np.random.default_rng(0).negative_binomial(size, chance), 0.3, 1)
    model = ek.dark.fit(counts, env, family=family)
    assert rmse(model.pool, 1 - chance**size) < 0.1
    assert total(model.pool, degraded) == pytest.approx(total(1 - chance**size, degraded), rel=0.1)


def test_minibatches_reach_the_same_fit():
    survey, env = simulate(2000, 40, 2, 5)[:2]
    survey = thin(survey, 0.3, 0)[0]
    whole, batched = (ek.dark.fit(survey, env, batch_size=n) for n in (2000, 400))
    assert rmse(whole.pool, batched.pool) < 0.02
    assert batched.elbo[-1] == pytest.approx(whole.elbo[-1], rel=0.01)


@pytest.mark.parametrize(
    "change",
    [
        lambda survey, env: (survey, env * 1000 + 6.2e6),
        lambda survey, env: (survey, env.sample(frac=1, random_state=0)),
        lambda survey, env: (survey * 0.37, env),
        lambda survey, env: (survey * np.arange(1, 61), env),
        lambda survey, env: (survey.reset_index(), env[::-1].reset_index()),
        lambda survey, env: (survey, env[::-1].rename_axis("place").reset_index()),
        lambda survey, env: (survey.set_axis(range(1, 201)).rename_axis("plot"), env.to_numpy()),
        lambda survey, env: (survey.set_axis(NESTED), env.set_axis(NESTED)[::-1]),
        lambda survey, env: (survey.assign(Total=survey.sum(axis=1), year=2020), env),
        lambda survey, env: (sparse.csr_array(survey), env.to_numpy()),
    ],
)
@pytest.mark.filterwarnings("ignore:.*set aside")
def test_the_same_data_in_another_form_give_the_same_fit(case, change):
    assert rmse(ek.dark.fit(*change(*case[:2]), n_threads=1).pool, case[2].pool) < 1e-4


def test_columns_that_are_not_species_or_habitat_are_set_aside(case):
    survey, env, model, degraded = case
    with pytest.warns(ek.EcokernWarning) as caught:
        again = ek.dark.fit(
            survey.assign(ID=7, x=0.5, y=2), env.assign(Land_use_type=degraded, k=1)
        )
    assert [str(x.message).partition("column ")[2] for x in caught] == [
        "'ID', 'x', 'y'",
        "'Land_use_type', 'k'",
    ]
    assert rmse(again.pool, model.pool) < 1e-6


def test_categories():
    rng = np.random.default_rng(0)
    soil, chances = rng.integers(3, size=600), rng.random((3, 20))
    survey = rng.random((600, 20)) < chances[soil]
    model = ek.dark.fit(survey, {"soil": soil}, categorical=["soil"])
    assert rmse(model.predict({"soil": [0.0, 1.0, 2.0]}), chances) < 0.04
    with pytest.raises(ek.InputError, match="'3': no surveyed site has that level"):
        model.predict({"soil": [3]})


@pytest.mark.filterwarnings("ignore::ecokern.EcokernWarning")
@settings(max_examples=60)
@given(
    st.integers(2, 30),
    st.integers(1, 12),
    st.sampled_from(ek.dark.RESPONSES),
    st.sampled_from(["bernoulli", "poisson", "negative_binomial"]),
    st.sampled_from([0.05, 1, 1000]),
    st.integers(0, 1000),
)
def test_any_small_survey_gives_probabilities(n_sites, n_species, response, family, mean, seed):
    rng = np.random.default_rng(seed)
    survey = np.floor(mean * rng.lognormal(0, 2, (n_sites, n_species)))
    survey[rng.random(survey.shape) < 0.1] = np.nan
    survey[0], survey[:, -1], survey[-1, 0] = 0, 0, 1
    model = ek.dark.fit(survey, rng.standard_cauchy((n_sites, 2)), response=response, family=family)
    for name in TABLES:
        assert getattr(model, name).stack().between(0, 1).all()
    assert np.isfinite(model.sites[~np.isnan(survey).all(axis=1)]).all(axis=None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda env: env.assign(rain=env["rain"].drop("plot3")), "site 'plot3', column 'rain'"),
        (lambda env: env.assign(rain=[1, "2 mm", *range(198)]), "'2 mm': that is not a number"),
        (lambda env: env.assign(rain=[-9999, *range(199)]), "code for a missing value"),
        (lambda env: env.assign(who=env.index + "!"), "'who' holds text that differs"),
        (lambda env: env.assign(soil=["Clay", "clay"] * 100), "differ only in letter case"),
        (lambda env: env.drop("plot5"), "site 'plot5' is not in column 'site' of env"),
        (lambda env: pd.concat([env, env[:1]]), "lists site 'plot0' twice"),
        (lambda env: env.to_numpy()[1:], "199 rows for 200 sites"),
        (lambda env: env * 0, "no predictor that varies"),
    ],
)
def test_bad_conditions_are_named(case, change, message):
    with pytest.raises(ek.InputError, match=message):
        ek.dark.fit(case[0], change(case[1]))


@pytest.mark.parametrize(
    "options",
    [{"response": "bnn"}, {"n_factors": -1}, {"reference": ["nowhere"]}, {"predictors": ["snow"]}],
)
def test_bad_options(case, options):
    with pytest.raises(ek.InputError):
        ek.dark.fit(*case[:2], **options)


def test_a_fit_that_is_cut_short_says_so(case):
    with pytest.warns(ek.EcokernWarning, match="raise max_sweeps"):
        ek.dark.fit(*case[:2], max_sweeps=3)
