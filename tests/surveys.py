"""Simulated surveys whose species pools are known, and real ones to thin."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

COORDINATES = ["x", "y", "latitude", "longitude"]


class Simulated(NamedTuple):
    survey: pd.DataFrame
    env: pd.DataFrame
    pool: np.ndarray
    predictor: np.ndarray


def simulate(n_sites, n_species, n_factors, rng):
    """Intact sites along three gradients, on which species have niches."""
    rng = np.random.default_rng(rng)
    x = rng.normal(size=(n_sites, 3))
    predictor = rng.normal(-1, 1, n_species) + x @ rng.normal(size=(3, n_species))
    predictor -= x**2 @ rng.uniform(0, 0.5, (3, n_species))
    predictor += rng.normal(size=(n_sites, n_factors)) @ rng.normal(0, 0.7, (n_factors, n_species))
    pool = expit(predictor)
    sites = pd.Index([f"plot{i}" for i in range(n_sites)], name="site")
    species = [f"sp{j}" for j in range(n_species)]
    survey = pd.DataFrame((rng.random(pool.shape) < pool).astype(int), sites, species)
    return Simulated(survey, pd.DataFrame(x, sites, ["heat", "rain", "acid"]), pool, predictor)


def thin(survey, retention, rng):
    """The survey with a third of its sites degraded, and which they are."""
    rng = np.random.default_rng(rng)
    degraded = rng.permutation(len(survey)) < len(survey) / 3
    return survey * ~(degraded[:, None] & (rng.random(survey.shape) >= retention)), degraded


def real(data, name):
    """Presence and predictors, from the folder of outside data."""
    if name == "demo":
        survey, env = (demo_table(data, x) for x in ("survey", "env"))
    else:
        files = (data / "dark" / f"{name}_{x}.csv" for x in ("species", "env"))
        survey, env = (pd.read_csv(x, index_col=0, keep_default_na=False) for x in files)
    others = {"columns": [*COORDINATES, "ID", "landuse"], "errors": "ignore"}
    return (survey.drop(**others) > 0).astype(int), env.drop(**others)


def demo_table(data, name):
    return pd.read_csv(data / "dark" / "pmf_dark_demo" / f"{name}.csv", index_col=0)
