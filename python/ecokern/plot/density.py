"""Figures for densities."""

from typing import TYPE_CHECKING

from ecokern.plot._canvas import BLUE, GREY, PALETTE, axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ecokern.density import Density, RelativeDensity


def plot_density(density: "Density", ax: "Axes | None" = None) -> "Axes":
    ax = axes(ax)
    ax.plot(density.to_frame()["pdf"], color=BLUE)
    ax.set(xlabel="Value, x", ylabel="Density", ylim=(0, None))
    return ax


def plot_relative(relative: "RelativeDensity", ax: "Axes | None" = None) -> "Axes":
    """Each call on the same axes takes the next colour."""
    ax = axes(ax)
    colour = PALETTE[len(ax.collections) % len(PALETTE)]
    if not ax.collections:
        ax.axhline(1, color=GREY, linewidth=1)
    label = f"{relative.name}, {100 * relative.level:g}% band"
    ax.plot(relative.grades, relative.density, color=colour, label=label)
    ax.fill_between(relative.grades, relative.lower, relative.upper, color=colour, alpha=0.2, lw=0)
    ax.set(
        xlabel="Grade under the fit, F(x)", ylabel="Density of data relative to fit", xlim=(0, 1)
    )
    ax.legend(frameon=False)
    return ax
