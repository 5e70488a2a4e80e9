"""The nodes and arrows of a network diagram. Places are in the axes' own units."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

Point = tuple[float, float]
RADIUS = 13.5  # of a node, in points


def canvas(ax: Axes, across: Point, up: Point) -> None:
    """Make `ax` a blank sheet with these limits."""
    ax.set(xlim=across, ylim=up)
    ax.set_axis_off()


def node(
    ax: Axes, at: Point, text: str, colour: str = "black", ink: str = "black"
) -> None:
    """A circle round one symbol."""
    area = (2 * RADIUS) ** 2
    ax.scatter(*at, s=area, facecolor="white", edgecolor=colour, lw=1.6, zorder=3)
    ax.text(*at, text, ha="center", va="center", size=12, color=ink, zorder=4)


def box(
    ax: Axes, at: Point, text: str, colour: str = "black", fill: str = "white"
) -> None:
    """A rounded box that fits its text."""
    frame = {"boxstyle": "round,pad=0.4", "facecolor": fill, "edgecolor": colour}
    ax.text(*at, text, ha="center", va="center", bbox=frame, zorder=4)


def arrow(
    ax: Axes,
    start: Point,
    end: Point,
    colour: str = "black",
    label: str = "",
    gap: float = RADIUS,
    **style: Any,
) -> None:
    """An arrow that stops `gap` points short of each end. `style` is matplotlib's.

    The label stands above a level arrow, and on top of any other.
    """
    usual = {"arrowstyle": "-|>", "mutation_scale": 12, "linewidth": 1.5}
    style = {**usual, "shrinkA": gap, "shrinkB": gap, **style}
    ax.add_artist(FancyArrowPatch(start, end, color=colour, **style))
    if label:
        level = start[1] == end[1]
        ax.annotate(
            label,
            ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2),
            (0, 10 if level else 0),
            textcoords="offset points",
            ha="center",
            va="center",
            size=10.5,
            bbox=None if level else {"color": "white", "pad": 1},
        )
