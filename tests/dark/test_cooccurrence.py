import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ecokern as ek

DARKDIV = {
    "Hypergeometric": {},
    "RawBeals": {"method": "beals"},
    "Favorability": {"method": "favorability"},
} | {
    f"ThresholdBeals_{limit}": {"method": "threshold_beals", "limit": limit}
    for limit in ("min", "quantile", "const", "outlier")
}


@pytest.mark.parametrize("name", ["dune", "mite_x_rows1to20_r_rows21to70"])
@pytest.mark.parametrize("method", DARKDIV)
def test_equal_to_darkdiv(outside, name, method):
    case = json.loads((outside / "reference" / "darkdiv.json").read_text())[name]
    survey = pd.DataFrame(case["x"], case["sites"], case["species"])
    reference = (
        pd.DataFrame(case["r"], columns=case["species"]).iloc[:, ::-1] if "r" in case else None
    )
    with warnings.catch_warnings(action="ignore", category=ek.EcokernWarning):
        result = ek.dark.cooccurrence(survey, reference=reference, **DARKDIV[method])
    expected = case[method]
    if "Pool" in expected:
        np.testing.assert_array_equal(result.pool, expected["Pool"])
    else:
        np.testing.assert_allclose(result.suitability, expected["AllProbs"], atol=1e-12)
    assert result.dark.to_numpy().sum() == pytest.approx(expected["dark_sum"])


def test_hypergeometric_follows_scipys_moments():
    x = 1 * (np.random.default_rng(0).random((15, 5)) < 0.5)
    null = stats.hypergeom(15, x.sum(0), x.sum(0)[:, None])
    effects = (x.T @ x - null.mean()) / null.std() * (1 - np.eye(5))
    expected = stats.norm.cdf(x @ effects / np.maximum(x.sum(1), 1)[:, None])
    np.testing.assert_allclose(ek.dark.cooccurrence(x).suitability, expected)


@given(st.integers(1, 12), st.integers(1, 8), st.sampled_from(ek.dark.METHODS), st.integers(0, 999))
def test_pool_is_what_was_recorded_and_what_is_dark(n_sites, n_species, method, seed):
    rng = np.random.default_rng(seed)
    x = rng.random((n_sites, n_species)) < rng.random()
    x[0, 0] = True
    result = ek.dark.cooccurrence(x, method=method)
    np.testing.assert_array_equal(result.pool, x + result.dark)
    assert result.dark.stack().between(0, 1).all()
    assert not result.dark.to_numpy()[x].any()
    assert result.to_frame()["observed"].tolist() == x.sum(1).tolist()


def test_what_cannot_be_counted_is_refused():
    with pytest.raises(ek.InputError, match="site '0', species '1' is missing"):
        ek.dark.cooccurrence([[1, np.nan], [0, 1]])
    with pytest.raises(ek.InputError, match="none of the survey's species"):
        ek.dark.cooccurrence(pd.DataFrame({"oak": [1]}), reference=pd.DataFrame({"elm": [1]}))
