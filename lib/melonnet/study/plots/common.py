"""Pieces that several exercises draw."""

from matplotlib.axes import Axes

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS


def two_classes(ax: Axes, x: Array, y: Array, names: tuple[str, str]) -> None:
    """Points in the plane: class 1 as blue circles, class 0 as red squares."""
    for label, marker, colour in [(1, "o", "blue"), (0, "s", "red")]:
        ax.scatter(
            x[y == label, 0],
            x[y == label, 1],
            marker=marker,
            color=COLOURS[colour],
            edgecolor="white",
            s=45,
            zorder=3,
            label=names[label],
        )


def melons(ax: Axes, x: Array, y: Array) -> None:
    """Watermelon 3.0α."""
    two_classes(ax, x, y, ("bad melon", "good melon"))
    ax.set(xlabel="density", ylabel="sugar")
