"""Figures for exercise 5.8 that show the input space, and the errors of many maps."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.spatial.distance import cdist

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import melons


def _net(ax: Axes, places: Array, weights: Array) -> None:
    """A dot at each unit's weights, and a line between neighbours on the grid."""
    links = weights[np.argwhere(np.triu(cdist(places, places) == 1))]
    ax.add_collection(LineCollection(list(links), color="0.25", lw=0.7, zorder=4))
    ax.plot(*weights.T, ".", color="black", ms=3.5, zorder=5, label="units")


def _frame(ax: Axes, x: Array) -> None:
    low, high = x.min(axis=0) - 0.5, x.max(axis=0) + 0.5
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.locator_params(nbins=5, integer=True)


def nets(x: Array, y: Array, places: Array, frames: Mapping[str, Array]) -> Figure:
    """The grid over the melons, once for each set of weights."""
    size = (7.5, 2.9) if len(frames) > 1 else (4.6, 4.2)
    fig, axes = figure(1, len(frames), size, sharey=True, squeeze=False)
    for ax, (title, weights) in zip(axes[0], frames.items(), strict=True):
        melons(ax, x, y)
        _net(ax, places, weights)
        _frame(ax, x)
        ax.set_title(title)
        ax.label_outer()
    keys = axes[0, 0].get_legend_handles_labels()
    fig.legend(*keys, loc="outside lower center", ncols=3)
    return fig


def numbered_net(ax: Axes, x: Array, y: Array, places: Array, weights: Array) -> None:
    """The grid over the melons, each with its number from table 4.5."""
    melons(ax, x, y)
    _net(ax, places, weights)
    _frame(ax, x)
    for number, at in enumerate(x, 1):
        away = 10 * at / np.linalg.norm(at)  # outwards, where there is more room
        ax.annotate(
            str(number),
            at,
            away,
            textcoords="offset points",
            ha="center",
            va="center",
            size=8,
            zorder=6,
            bbox={"fc": "white", "ec": "none", "pad": 0.4, "alpha": 0.85},
        )
    ax.set_title("The net in the input space")


def errors(scores: Mapping[str, Array]) -> Figure:
    """The quantisation and topographic error of each run: (runs, 2) for each method."""
    fig, ax = figure(size=(6.5, 3.2))
    looks = zip("^DvP", ("green", "orange", "purple", "grey"), strict=True)
    for (name, runs), (marker, colour) in zip(scores.items(), looks, strict=True):
        ax.plot(*runs.T, marker, c=COLOURS[colour], mew=0, alpha=0.7, label=name)
    ax.set(xlabel="quantisation error", ylabel="topographic error", ylim=(-0.05, 1.05))
    ax.set_xlim(left=0)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    fig.legend(loc="outside right center")
    return fig
