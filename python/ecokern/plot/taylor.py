"""Figures for Taylor's law."""

from typing import TYPE_CHECKING

import numpy as np

from ecokern.plot._canvas import BLUE, GREY, ORANGE, axes
from ecokern.richness import variance_bounds

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ecokern.taylor import TaylorFit, Trajectory


def plot_fit(law: "TaylorFit", ax: "Axes | None" = None) -> "Axes":
    ax = axes(ax)
    species = law.to_frame().query("used").sort_values("mean")
    n = law.n_quadrats
    means = np.geomspace(species["mean"].min(), species["mean"].max(), 1000)
    least, most = np.multiply(variance_bounds(n, means), n / (n - law.ddof))
    ax.plot(means, most, "--", color=GREY, lw=1, label="feasible bounds for counts")
    ax.plot(means, np.maximum(least, 1e-300), "--", color=GREY, lw=1)
    ax.scatter(species["mean"], species["variance"], s=12, color=BLUE, alpha=0.7, label="species")
    line = f"V = {law.a:.3g} $M^{{{law.b:.3g}}}$ ({law.method})"
    ax.plot(species["mean"], species["fitted"], color=ORANGE, label=line)
    limits = (species["variance"].min() / 3, most.max() * 2)
    ax.set(xscale="log", yscale="log", ylim=limits, xlabel="Mean M", ylabel="Variance V")
    ax.legend(loc="upper left", frameon=False)
    return ax


def plot_trajectory(path: "Trajectory", ax: "Axes | None" = None) -> "Axes":
    ax = axes(ax)
    ax.plot(path.sizes, path.a, color=ORANGE, linestyle="--", label="a")
    ax.plot(path.sizes, path.b, color=BLUE, label=f"b, {100 * path.level:g}% interval")
    ax.set_ylim(ax.get_ylim())  # the first intervals can be vast
    ax.fill_between(path.sizes, path.b_lower, path.b_upper, color=BLUE, alpha=0.2, lw=0)
    ax.set(xlabel="Quadrats, in the order of the table", ylabel="Parameter of V = $aM^b$")
    ax.legend(frameon=False)
    return ax
