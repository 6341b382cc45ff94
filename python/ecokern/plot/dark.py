"""Figures for dark diversity."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ecokern._errors import InputError
from ecokern.plot._canvas import BLUE, GREY, ORANGE, PALETTE, axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ecokern.dark import DarkDiversity


def plot_sites(sites: pd.DataFrame, ax: "Axes | None", coordinates: Any) -> "Axes":
    ax = axes(ax)
    if coordinates is None:
        points = sites[["pool", "observed"]].set_axis(["Pool size", "Species observed"], axis=1)
        ax.axline((0, 0), slope=1, color=GREY, lw=1, ls="--")
    else:
        points = pd.DataFrame(coordinates)
        if points.shape != (len(sites), 2):
            raise InputError("coordinates needs two columns, and a row for each site")
        if set(points.index) == set(sites.index):
            points = points.reindex(sites.index)
    x, y = points.to_numpy(dtype=float).T
    size = np.clip(8000 / len(x), 2, 40)
    dots = ax.scatter(x, y, size, sites["completeness"], cmap="viridis", vmin=0, vmax=1)
    if "degraded" in sites and (degraded := sites["degraded"].to_numpy() > 0.5).any():
        ring: dict[str, Any] = {"facecolors": "none", "edgecolors": ORANGE, "linewidths": 0.8}
        ax.scatter(x[degraded], y[degraded], 2 * size, **ring)
        ax.set_title("Ringed sites are probably degraded", fontsize="medium")
    ax.figure.colorbar(dots, ax=ax, label="Completeness")
    ax.set(xlabel=points.columns[0], ylabel=points.columns[1])
    return ax


def plot_response(
    model: "DarkDiversity",
    ax: "Axes | None",
    predictor: Hashable | None,
    species: Sequence[Hashable] | None,
    levels: Mapping[Hashable, pd.Index],
) -> "Axes":
    ax, env = axes(ax), model.env
    if predictor is None:
        predictor = env.columns[0]
    if predictor not in env:
        raise InputError(f"'{predictor}' is not a predictor of this model")
    is_level = predictor in levels
    along: Any = levels.get(predictor)
    if not is_level:
        along = np.linspace(float(env[predictor].min()), float(env[predictor].max()), 100)
    typical = {x: env[x].mode().iloc[0] if x in levels else env[x].median() for x in env}
    curves = model.predict(pd.DataFrame(typical | {predictor: along}), kind="pool")
    if species is None:
        species = (curves.max() - curves.min()).nlargest(6).index.tolist()
    for i, name in enumerate(species):
        if name not in curves:
            raise InputError(f"'{name}' is not a species of this survey")
        style = "o" if is_level else "-"
        ax.plot(along, curves[name], style, color=PALETTE[i % len(PALETTE)], label=str(name))
    ax.set(xlabel=predictor, ylabel="Probability of presence if intact", ylim=(0, 1))
    ax.legend(frameon=False, fontsize="small")
    return ax


def plot_calibration(model: "DarkDiversity", ax: "Axes | None") -> "Axes":
    ax, recorded = axes(ax), model.survey.to_numpy()
    surveyed = ~np.isnan(recorded)
    chances, present = model.full.to_numpy()[surveyed], recorded[surveyed] > 0
    bins = (10 * chances).astype(int).clip(0, 9)
    counts, expected, found = (np.bincount(bins, weights) for weights in (None, chances, present))
    used = counts > 0
    ax.axline((0, 0), slope=1, color=GREY, lw=1, ls="--")
    ax.plot(expected[used] / counts[used], found[used] / counts[used], "o-", color=BLUE)
    ax.set(
        xlabel="Fitted probability", ylabel="Share recorded, in sample", xlim=(0, 1), ylim=(0, 1)
    )
    return ax


def plot_elbo(model: "DarkDiversity", ax: "Axes | None") -> "Axes":
    ax = axes(ax)
    ax.plot(np.arange(1, len(model.elbo) + 1), model.elbo, "o-", color=BLUE, ms=3)
    ax.set(xlabel="Sweep", ylabel="ELBO")
    return ax
