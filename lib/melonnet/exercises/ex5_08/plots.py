"""Figures for 5.8. All but the digits' work for any number of inputs and classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from melonnet.core import SOM
from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure, literal

# Seven colours and ten markers give seventy different pairs.
PALETTE = [COLOURS[c] for c in ("red", "blue", "green", "orange", "purple", "sky")]
PALETTE.append(COLOURS["grey"])
MARKERS = "so^DvPX<>*"
MOST_POINTS, MOST_NUMBERED, MOST_KEYS, MOST_PLANES = 600, 40, 12, 8


def _label(text: object) -> str:
    name = str(text)
    return literal(name if len(name) <= 18 else name[:17] + "…")


def _look(k: int) -> dict[str, Any]:
    return {"color": PALETTE[k % len(PALETTE)], "marker": MARKERS[k % len(MARKERS)]}


def _points(ax: Axes, at: Array, y: Array, size: float, **style: Any) -> None:
    for k in np.unique(y):
        ax.plot(*at[y == k].T, ls="", ms=size, mew=0, **_look(k), **style)


def _grid_axes(ax: Axes, som: SOM, title: str) -> None:
    rows, columns = som.shape
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="equal")
    ax.set(xticks=[], yticks=[], title=title)
    ax.spines[:].set(visible=True, color=COLOURS["grey"])


class Table:
    """Standardised samples with their names, and the figures of a map of them.

    The input space is drawn as it is if there are two inputs, and along its first two
    principal components if there are more. With one, the grid's rows are spread out.
    """

    def __init__(
        self, x: Array, y: Array, inputs: Sequence[str], classes: Sequence[str]
    ) -> None:
        self.x, self.y = x, y
        self.inputs, self.classes = [*map(_label, inputs)], [*map(_label, classes)]
        self.basis, self.names = np.eye(x.shape[1], 2), self.inputs[:2]
        if x.shape[1] > 2:
            self.basis = np.linalg.eigh(x.T @ x).eigenvectors[:, :-3:-1]
            self.names = ["principal component 1", "principal component 2"]
        self.shown = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
        self.points = x[self.shown] @ self.basis
        if x.shape[1] == 1:
            self.points[:, 1] = -1 - y[self.shown] / len(classes)
            self.names = [*self.names, "grid row (samples below)"]

    def _key(self, fig: Figure, *extra: Line2D) -> None:
        """A legend of the classes, under a figure that grows to make room for it."""
        count = min(len(self.classes), MOST_KEYS)
        keys = [Line2D([], [], ls="", label="class", **_look(k)) for k in range(count)]
        if rest := len(self.classes) - count:
            keys.append(Line2D([], [], ls="", label=f"and {rest} more"))
        keys += extra
        widest = max(len(name.encode("utf-8")) for name in self.classes)
        columns = max(2, int(fig.get_figwidth() / (0.8 + 0.08 * max(widest, 5))))
        legend = fig.legend(handles=keys, loc="outside lower center", ncols=columns)
        fig.set_figheight(fig.get_figheight() + 0.2 * ((len(keys) - 1) // columns))
        # Named afterwards, since a legend leaves out any label that starts with "_".
        for text, name in zip(legend.get_texts()[:count], self.classes, strict=False):
            text.set_text(name)

    def _net(self, ax: Axes, som: SOM, weights: Array, title: str) -> None:
        at = weights @ self.basis
        top = self.points.max(axis=0)
        if self.x.shape[1] == 1:
            at[:, 1], top[1] = som.places[:, 0], som.shape[0] - 1
        else:
            ax.set_aspect("equal")
        links = at[np.argwhere(np.triu(som.gaps == 1))]
        ax.add_collection(LineCollection(list(links), color="0.25", lw=0.7, zorder=3))
        ax.plot(*at.T, ".", color="black", ms=3.5, zorder=4)
        few = len(self.x) <= 100
        style = {"size": 6} if few else {"size": 3.0, "alpha": 0.55}
        _points(ax, self.points, self.y[self.shown], **style)
        low, high = self.points.min(axis=0) - 0.5, top + 0.5
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        ax.set_title(title, y=1)
        ax.locator_params(nbins=5, integer=True)

    def nets(self, som: SOM, frames: Mapping[str, Array]) -> Figure:
        """The grid in the input space, once for each set of weights."""
        size = (7.5, 2.9) if len(frames) > 1 else (5.2, 4.2)
        fig, axes = figure(1, len(frames), size, sharey=True, squeeze=False)
        for ax, (title, weights) in zip(axes[0], frames.items(), strict=True):
            self._net(ax, som, weights, title)
            ax.set_xlabel(self.names[0])
        axes[0, 0].set_ylabel(self.names[1])
        self._key(fig, Line2D([], [], color="black", marker=".", lw=0.7, label="units"))
        return fig

    def _landings(self, ax: Axes, som: SOM, title: str, scale: float = 1) -> None:
        """Each of a few samples with its number; of many, each unit's main class."""
        winners, cell = som.winners(self.x), scale * 190 / max(som.shape)  # in points
        lines = np.arange(max(som.shape)) + 0.5
        ax.hlines(lines, -1, lines[-1], color="0.85", linewidth=0.6)
        ax.vlines(lines, -1, lines[-1], color="0.85", linewidth=0.6)
        for unit in np.unique(winners):
            here, (row, column) = np.flatnonzero(winners == unit), som.places[unit]
            if len(self.x) > MOST_NUMBERED:
                counts = np.bincount(self.y[here])
                size = 0.75 * cell * counts.max() / len(here)
                ax.plot(column, row, ms=size, mew=0, **_look(int(counts.argmax())))
                continue
            across = int(np.ceil(np.sqrt(len(here))))
            size = cell * min(0.55, 0.88 / across)
            slots = np.column_stack(np.divmod(np.arange(len(here)), across))
            for k, slot in zip(here, slots - slots.max(axis=0) / 2, strict=True):
                at = column + slot[1] * 0.94 / across, row + slot[0] * 0.94 / across
                ax.plot(*at, ms=size, mew=0, **_look(self.y[k]))
                if size > 10:
                    style: dict[str, Any] = {"color": "white", "weight": "bold"}
                    style |= {"ha": "center", "va": "center_baseline"}
                    ax.text(*at, str(k + 1), size=min(9, 0.52 * size), **style)
        _grid_axes(ax, som, title)

    def landings(self, som: SOM) -> Figure:
        """Where the samples land, beside the U-matrix."""
        fig, (left, right) = figure(1, 2, (7.5, 3.8))
        few = len(self.x) <= MOST_NUMBERED
        title = "Where each sample lands" if few else "Main class (larger if purer)"
        self._landings(left, som, title)
        _u_matrix(fig, right, som)
        for ax in (left, right):
            ax.set(xlabel="grid column", ylabel="grid row")
        self._key(fig)
        return fig

    def gallery(self, maps: Sequence[SOM]) -> Figure:
        """Where the samples land on each of three maps."""
        fig, axes = figure(1, 3, (7.5, 3.2))
        for run, ax in enumerate(axes):
            if run < len(maps):
                self._landings(ax, maps[run], f"run {run + 1}", 0.85)
            else:
                ax.set_axis_off()
        self._key(fig)
        return fig

    def planes(self, som: SOM, weights: Array) -> Figure:
        """One picture of the grid for each input, or for the few that vary most."""
        chosen = np.sort(np.argsort(-som.weights.std(axis=0))[:MOST_PLANES])
        columns = min(len(chosen), 4)
        rows, side = -(-len(chosen) // columns), min(3.1, 7.5 / columns)
        fig, axes = figure(rows, columns, (side * columns, 0.85 * side * rows + 0.2))
        for ax in np.ravel(axes)[len(chosen) :]:
            ax.set_axis_off()
        for ax, i in zip(np.ravel(axes), chosen, strict=False):
            fig.colorbar(ax.imshow(weights[:, i].reshape(som.shape)), shrink=0.8)
            _grid_axes(ax, som, self.inputs[i])
        if len(chosen) < len(self.inputs):
            fig.suptitle(f"The {len(chosen)} inputs that vary most over the map")
        return fig


def _u_matrix(fig: Figure, ax: Axes, som: SOM) -> None:
    image = ax.imshow(som.u_matrix(), cmap="Greys")
    fig.colorbar(image, label="mean distance to neighbours", shrink=0.85)
    _grid_axes(ax, som, "U-matrix")


def errors(scores: Mapping[str, Array]) -> Figure:
    """The quantisation and topographic error of each run: (runs, 2) for each method."""
    fig, ax = figure(size=(6.5, 3.2))
    for k, (name, runs) in enumerate(scores.items(), 2):  # 0 and 1 are the melons
        ax.plot(*runs.T, ls="", alpha=0.6, label=name, clip_on=False, **_look(k))
    ax.set(xlabel="quantisation error", ylabel="topographic error", ylim=(-0.05, 1))
    ax.set_xlim(left=0)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    fig.legend(loc="outside right center")
    return fig


def digits(som: SOM, x: Array, y: Array) -> Figure:
    """Each unit's weights as an image, beside the U-matrix and the main digits."""
    fig, (left, right) = figure(1, 2, (7.5, 3.6))
    rows, columns = som.shape
    tiles = np.pad(
        som.weights.reshape(rows, columns, 8, 8), [(0, 0)] * 2 + [(0, 1)] * 2
    )
    mosaic = tiles.swapaxes(1, 2).reshape(9 * rows, 9 * columns)
    left.imshow(mosaic, cmap="Greys", extent=(-0.5, columns - 0.5, rows - 0.5, -0.5))
    _grid_axes(left, som, "The weights of each unit")
    _u_matrix(fig, right, som)
    right.set_title("U-matrix, with each unit's main digit")
    winners, heights = som.winners(x), som.u_matrix().ravel()
    dark = heights > heights.min() + 0.6 * np.ptp(heights)
    for unit in np.unique(winners):
        digit = np.bincount(y[winners == unit]).argmax()
        colour = "white" if dark[unit] else "black"
        style = {"ha": "center", "va": "center", "size": 8, "color": colour}
        right.text(*som.places[unit, ::-1], str(digit), **style)
    return fig
