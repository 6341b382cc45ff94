"""Axes and colours."""

from typing import TYPE_CHECKING

from ecokern._errors import import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# From Okabe and Ito's palette, which stays distinct with any kind of colour blindness.
BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#666666"


def axes(ax: "Axes | None") -> "Axes":
    if ax is None:
        ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    return ax


def offscreen(n_panels: int) -> "tuple[Figure, list[Axes]]":
    """A row of panels that needs no display."""
    figure: Figure = import_extra("matplotlib.figure", "plot").Figure(
        figsize=(1 + 5.4 * n_panels, 4.5), layout="constrained"
    )
    return figure, [figure.add_subplot(1, n_panels, i + 1) for i in range(n_panels)]
