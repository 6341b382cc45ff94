"""Figures for graphs and their classification."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ecokern.graphs import embedding
from ecokern.graphs._inputs import class_codes
from ecokern.plot._canvas import PALETTE, axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ecokern.graphs import Spectra, Validation

_MOST_LINES = 100  # per class
_MOST_ANNOTATED = 12


def _members(labels: Any, count: int, names: pd.Index | None) -> list[tuple[str, np.ndarray, str]]:
    """Each class's name, positions and colour."""
    classes, codes = class_codes(["graphs"] * count if labels is None else labels, count, names)
    return [
        (str(name), np.flatnonzero(codes == i), PALETTE[i % len(PALETTE)])
        for i, name in enumerate(classes)
    ]


def plot_spectra(spectra: "Spectra", labels: Any = None, ax: "Axes | None" = None) -> "Axes":
    ax = axes(ax)
    for name, members, colour in _members(labels, len(spectra), spectra.names):
        for i in members[:_MOST_LINES]:
            ax.plot(np.arange(len(spectra[i]), 0, -1), spectra[i], color=colour, alpha=0.3, lw=0.8)
        ax.plot([], [], color=colour, label=name)
    ax.set(xlabel="Rank, from the largest", ylabel="Laplacian eigenvalue")
    ax.legend(frameon=False)
    return ax


def plot_distances(distances: ArrayLike, labels: Any = None, ax: "Axes | None" = None) -> "Axes":
    """A heat map of a square `distance_matrix`, with each class together."""
    ax, matrix = axes(ax), np.asarray(distances)
    groups = _members(
        labels, len(matrix), distances.index if isinstance(distances, pd.DataFrame) else None
    )
    order = np.concatenate([members for _, members, _ in groups])
    ax.figure.colorbar(
        ax.imshow(matrix[np.ix_(order, order)], aspect="auto"), ax=ax, label="Distance"
    )
    sizes = np.array([len(members) for _, members, _ in groups])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(np.cumsum(sizes) - sizes / 2 - 0.5, [name for name, _, _ in groups])
    for edge in np.cumsum(sizes)[:-1] - 0.5:
        ax.axhline(edge, color="white", linewidth=1)
        ax.axvline(edge, color="white", linewidth=1)
    ax.set(xlabel="Graphs, by class", ylabel="Graphs, by class")
    return ax


def plot_embedding(distances: ArrayLike, labels: Any = None, ax: "Axes | None" = None) -> "Axes":
    """The `embedding` of a square `distance_matrix`."""
    ax, points = axes(ax), embedding(distances)
    names = distances.index if isinstance(distances, pd.DataFrame) else None
    for i, (name, members, colour) in enumerate(_members(labels, len(points), names)):
        x, y = points.to_numpy()[members].T
        ax.scatter(x, y, s=18, color=colour, marker="os^Dv"[i % 5], alpha=0.8, label=name)
    ax.set(xlabel="First principal coordinate", ylabel="Second principal coordinate")
    ax.legend()
    return ax


def plot_confusion(validation: "Validation", ax: "Axes | None" = None) -> "Axes":
    ax, counts = axes(ax), validation.confusion.to_numpy()
    ax.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(range(len(counts)), [str(name) for name in validation.classes])
    if len(counts) <= _MOST_ANNOTATED:
        for (i, j), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else "black"
            ax.text(j, i, str(count), ha="center", va="center", color=colour)
    ax.set(xlabel="Predicted", ylabel="Actual", title=f"Accuracy {validation.accuracy:.3f}")
    return ax
