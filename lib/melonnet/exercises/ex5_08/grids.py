"""Figures for exercise 5.8 in which each square is a unit of the map."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from wcwidth import wcswidth

from melonnet.core import SOM
from melonnet.core.layer import Array
from melonnet.exercises.ex5_08.plots import numbered_net
from melonnet.exercises.ex5_08.scores import class_counts
from melonnet.study.figures import COLOURS, figure, wrapped

# Six colours and eleven markers give 66 different pairs.
PALETTE = ("red", "blue", "green", "orange", "purple", "sky")
MARKERS = "so^DvPX<>*p"
SHADES = LinearSegmentedColormap.from_list("shades", ["white", "0.47"])
MOST_LABELLED, MOST_PLANES = 40, 9


class Samples(NamedTuple):
    """Standardised rows with their classes, and what to call them."""

    x: Array
    y: Array
    classes: Sequence[str]
    ids: Sequence[object]


def melon_samples(x: Array, y: Array) -> Samples:
    return Samples(x, y, ["bad melon", "good melon"], range(1, len(x) + 1))


def net_and_grid(som: SOM, melons: Samples) -> Figure:
    """The numbered melons in the input space, and on the U-matrix."""
    fig, (left, right) = figure(1, 2, (7.5, 3.9))
    numbered_net(left, melons.x, melons.y, som.places, som.weights)
    _u_matrix(right, som, "The grid, shaded by the U-matrix")
    _badges(right, som, melons, width=190)
    _key(fig, melons.classes)
    return fig


def gallery(maps: Sequence[SOM], melons: Samples) -> Figure:
    """The first map, and the two on which the melons land furthest from before."""
    landings = np.array([som.places[som.winners(melons.x)] for som in maps])
    moves = np.linalg.norm(landings[:, None] - landings, axis=3).sum(axis=2)
    chosen = [0]
    while len(chosen) < min(3, len(maps)):
        nearest = moves[chosen].min(axis=0)
        nearest[chosen] = -1
        chosen.append(int(nearest.round(6).argmax()))
    fig, axes = figure(1, len(chosen), (7.5, 3.1))
    for ax, run in zip(axes, chosen, strict=True):
        _grid(ax, maps[run], f"run {run + 1}")
        lines = np.arange(max(maps[run].shape)) + 0.5
        ax.hlines(lines, -1, lines[-1], color="0.85", linewidth=0.6)
        ax.vlines(lines, -1, lines[-1], color="0.85", linewidth=0.6)
        _badges(ax, maps[run], melons, width=165)
    _key(fig, melons.classes)
    return fig


def landings(som: SOM, samples: Samples) -> Figure:
    """Any table on its U-matrix: a few rows one by one, or many by their units."""
    fig, ax = figure(size=(7.5, 6.8))
    if len(samples.x) <= MOST_LABELLED:
        _u_matrix(ax, som, "Where each row lands")
        _lists(ax, som, samples, width=430)
    else:
        _u_matrix(ax, som, "Each unit's main class (larger if purer) and nearest row")
        _main_classes(ax, som, samples, width=430)
    _key(fig, samples.classes)
    return fig


def most_varied(som: SOM) -> Array:
    """The inputs that get a component plane: those that vary most over the map."""
    return np.sort(np.argsort(-som.weights.std(axis=0), kind="stable")[:MOST_PLANES])


def planes(som: SOM, weights: Array, inputs: Sequence[str]) -> Figure:
    """The grid once for each of `most_varied`, numbered, and coloured by `weights`."""
    chosen = most_varied(som)
    titles = [wrapped(f"{n}. {inputs[i]}", 24, 4) for n, i in enumerate(chosen, 1)]
    columns = min(len(chosen), 3)
    rows, side = -(-len(chosen) // columns), min(3.1, 7.5 / columns)
    height = 0.75 * side + 0.18 * max(title.count("\n") + 2 for title in titles)
    fig, axes = figure(rows, columns, (side * columns, height * rows), squeeze=False)
    for ax in axes.flat[len(chosen) :]:
        ax.set_axis_off()
    for ax, i, title in zip(axes.flat, chosen, titles, strict=False):
        image = ax.imshow(weights[:, i].reshape(som.shape))
        fig.colorbar(image, cax=ax.inset_axes((1.05, 0, 0.05, 1)))
        _grid(ax, som, title)
    return fig


def digits(som: SOM, x: Array, y: Array) -> Figure:
    """Each unit's weights as an image, beside the U-matrix and the main digits."""
    fig, (left, right) = figure(1, 2, (7.5, 3.6))
    rows, columns = som.shape
    tiles = som.weights.reshape(rows, columns, 8, 8)
    tiles = np.pad(tiles, [(0, 0), (0, 0), (0, 1), (0, 1)])
    mosaic = tiles.swapaxes(1, 2).reshape(9 * rows, 9 * columns)
    left.imshow(mosaic, cmap="Greys", extent=(-0.5, columns - 0.5, rows - 0.5, -0.5))
    _grid(left, som, "The weights of each unit")
    _u_matrix(right, som, "U-matrix, with each unit's main digit")
    counts = class_counts(som, som.winners(x), y)
    for (row, column), won in zip(som.places, counts, strict=True):
        if won.any():
            right.text(column, row, won.argmax(), ha="center", va="center", size=8)
    return fig


def _grid(ax: Axes, som: SOM, title: str) -> None:
    rows, columns = som.shape
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="equal")
    ax.set(xticks=[], yticks=[], title=title)
    ax.spines[:].set(visible=True, color=COLOURS["grey"])


def _u_matrix(ax: Axes, som: SOM, title: str) -> None:
    image = ax.imshow(som.u_matrix(), cmap=SHADES)
    ax.figure.colorbar(image, label="mean distance to neighbours", shrink=0.8)
    _grid(ax, som, title)


def _look(k: int) -> dict[str, Any]:
    colour, marker = COLOURS[PALETTE[k % len(PALETTE)]], MARKERS[k % len(MARKERS)]
    return {"color": colour, "marker": marker, "mew": 0, "ls": ""}


def _key(fig: Figure, classes: Sequence[str]) -> None:
    """A legend of the classes, under a figure that grows to make room for it."""
    names = [wrapped(name, 40, 1) for name in classes]
    keys = [Line2D([], [], label="class", **_look(k)) for k in range(len(names))]
    widest = max(wcswidth(name) for name in names)
    columns = max(1, int(fig.get_figwidth() / (0.7 + 0.08 * widest)))
    legend = fig.legend(handles=keys, loc="outside lower center", ncols=columns)
    fig.set_figheight(fig.get_figheight() + 0.2 * ((len(keys) - 1) // columns))
    # Named afterwards, since a legend leaves out any label that starts with "_".
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _won(som: SOM, x: Array) -> list[tuple[int, Array]]:
    """Each unit that wins any samples, with those samples' indices."""
    winners = som.winners(x)
    return [(unit, np.flatnonzero(winners == unit)) for unit in np.unique(winners)]


# In the three ways to label a grid, `width` is the grid's width in points.


def _badges(ax: Axes, som: SOM, samples: Samples, width: float) -> None:
    """A marker for each sample, with its short id inside."""
    for unit, here in _won(som, samples.x):
        across = int(np.ceil(np.sqrt(len(here))))
        size = min(22, width / max(som.shape) * min(0.7, 0.88 / across))
        slots = np.column_stack(np.divmod(np.arange(len(here)), across))
        spots = som.places[unit] + (slots - slots.max(axis=0) / 2) * 0.94 / across
        for k, (row, column) in zip(here, spots, strict=True):
            ax.plot(column, row, ms=size, **_look(samples.y[k]))
            ax.text(
                column,
                row,
                str(samples.ids[k]),
                size=min(9, 0.52 * size),
                color="white",
                weight="bold",
                ha="center",
                va="center_baseline",
            )


def _lists(ax: Axes, som: SOM, samples: Samples, width: float) -> None:
    """In each unit, a line for each of its samples: a marker and the id."""
    cell = width / max(som.shape)
    for unit, here in _won(som, samples.x):
        row, column = som.places[unit]
        step = min(12, 0.95 * cell / len(here))
        size = 0.75 * step
        for line, k in enumerate(here):
            down = row + (line - (len(here) - 1) / 2) * step / cell
            left = column - 0.5 + size / cell
            ax.plot(left, down, ms=size, **_look(samples.y[k]))
            label = wrapped(samples.ids[k], int((cell / size - 2) / 0.65), 1)
            ax.text(left + 0.8 * size / cell, down, label, size=size, va="center")


def _main_classes(ax: Axes, som: SOM, samples: Samples, width: float) -> None:
    """In each unit, its commonest class above the id of its nearest sample."""
    cell = width / max(som.shape)
    size = min(8, cell / 5.5)
    for unit, here in _won(som, samples.x):
        row, column = som.places[unit]
        counts = np.bincount(samples.y[here])
        purity = counts.max() / len(here)
        look = _look(int(counts.argmax()))
        ax.plot(column, row - 0.15, ms=0.5 * cell * purity, **look)
        distances = np.linalg.norm(samples.x[here] - som.weights[unit], axis=1)
        nearest = samples.ids[here[distances.argmin()]]
        label = wrapped(nearest, int(cell / size / 0.65), 1)
        ax.text(column, row + 0.3, label, size=size, ha="center", va="center")
