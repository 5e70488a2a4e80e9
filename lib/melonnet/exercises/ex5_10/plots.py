"""Figures for exercise 5.10."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL.Image import Image

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure

ACTIVITY = LinearSegmentedColormap.from_list("activity", ["#eef3f8", "#003d66"])


def _picture(ax: Axes, image: Array, title: str = "", **options: object) -> None:
    style = {"cmap": "gray_r", "interpolation": "nearest"} | options
    ax.imshow(image, **style)  # type: ignore[arg-type]
    ax.set_title(title)
    ax.set_axis_off()


def _signed(image: Array) -> dict[str, object]:
    return {"cmap": "RdBu", "vmin": -np.abs(image).max(), "vmax": np.abs(image).max()}


def _mosaic(maps: Array, columns: int) -> Array:
    """Maps side by side, with a blank line between them."""
    gaps = [(0, -len(maps) % columns), (0, 1), (0, 1)]
    maps = np.pad(maps.astype(float), gaps, constant_values=np.nan)
    _, h, w = maps.shape
    rows = maps.reshape(-1, columns, h, w).swapaxes(1, 2)
    return rows.reshape(-1, columns * w)[:-1, :-1]


def _outputs(ax: Axes, outputs: Array) -> None:
    ax.bar(range(10), outputs)
    ax.set(xticks=range(10), yticks=[0, 0.5, 1], ylim=(0, 1), xlabel="digit")
    ax.set(ylabel="probability", title=f"output: reads {outputs.argmax()}")


def samples(x: Array, y: Array) -> Figure:
    """Four examples of each digit."""
    fig, ax = figure(size=(6, 2.5))
    chosen = np.array([x[y == digit][:4] for digit in range(10)]).swapaxes(0, 1)
    _picture(ax, _mosaic(chosen.reshape(40, 28, 28), 10))
    return fig


def arithmetic(grids: Mapping[str, Array]) -> Figure:
    """The image, kernel, map and pooled map as numbers, with one window outlined."""
    widths = [grid.shape[1] for grid in grids.values()]
    gaps = {"wspace": 0.12}
    fig, axes = figure(1, 4, (7, 2.5), width_ratios=widths, gridspec_kw=gaps)
    for ax, (title, grid), box in zip(axes, grids.items(), (2, 2, 1, 0), strict=True):
        _picture(ax, grid, title, cmap="RdBu", vmin=-9, vmax=9)
        for (r, s), value in np.ndenumerate(grid):
            ax.text(s, r, f"{value:g}".replace("-", "−"), ha="center", va="center")
            ax.add_patch(Rectangle((s - 0.5, r - 0.5), 1, 1, fill=False, ec="0.75"))
        if box:
            outline = {"fill": False, "ec": COLOURS["red"], "lw": 2.5, "clip_on": False}
            ax.add_patch(Rectangle((-0.5, -0.5), box, box, **outline))  # type: ignore[arg-type]
        ax.set_anchor("N")
    return fig


def learning_curves(curves: Mapping[str, tuple[Array, Array]]) -> Figure:
    """Each network's training loss and validation error rate, by epoch."""
    fig, (left, right) = figure(1, 2)
    for (name, (loss, wrong)), marker in zip(curves.items(), "s^o", strict=True):
        epochs = np.arange(1, len(loss) + 1)
        left.plot(epochs, loss, marker=marker, ms=4, label=name)
        right.plot(epochs, wrong, marker=marker, ms=4)
    left.set(xlabel="epoch", ylabel="cross-entropy during the epoch", title="training")
    right.set(xlabel="epoch", ylabel="images misread", title="validation")
    right.set_ylim(bottom=0)
    right.yaxis.set_major_formatter(PercentFormatter(1))
    for ax in (left, right):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    left.legend()
    return fig


def filters(kernels: Array, maps: Array, image: Array) -> Figure:
    """First-layer kernels above what each makes of one image."""
    fig, axes = figure(2, len(kernels) + 1, (7.5, 2.5))
    axes[0, 0].set_axis_off()
    _picture(axes[1, 0], image, "input")
    for f, (kernel, response) in enumerate(zip(kernels, maps, strict=True), 1):
        _picture(axes[0, f], kernel, f"kernel {f}", **_signed(kernel))
        _picture(axes[1, f], response, f"map {f}", cmap=ACTIVITY)
    return fig


def journey(image: Array, maps: Sequence[Array], outputs: Array) -> Figure:
    """One image, its two stages of feature maps, and the ten outputs."""
    gaps = {"wspace": 0.08, "hspace": 0.06}
    fig, axes = figure(2, 2, (7.5, 5.4), width_ratios=[1, 1.7], gridspec_kw=gaps)
    (start, first), (end, second) = axes
    _picture(start, image, "input")
    for ax, stage, columns in zip((first, second), maps, (3, 6), strict=True):
        title = "{} maps of {}×{}".format(*stage.shape)
        # The square root lets weak responses be seen beside strong ones.
        _picture(ax, np.sqrt(_mosaic(stage, columns)), title, cmap=ACTIVITY)
    _outputs(end, outputs)
    return fig


def confusion(true: Array, read: Array, labels: Sequence[int] = range(10)) -> Figure:
    """Counts of each answer for each class. Only the mistakes are coloured."""
    k = len(labels)
    counts = np.bincount(true * k + read, minlength=k * k).reshape(k, k)
    fig, ax = figure(size=(4.8, 4.4) if k <= 10 else (7.5, 7))
    mistakes = counts * (1 - np.eye(k))
    ax.imshow(mistakes, cmap="Oranges", vmin=0, vmax=1.6 * max(mistakes.max(), 1))
    if k <= 30:  # beyond that the numbers are too small to read
        for row, column in np.argwhere(counts):
            style = {"color": COLOURS["grey"], "size": 7.5} if row == column else {}
            style |= {"size": 6} if k > 10 else {}
            ax.text(column, row, counts[row, column], ha="center", va="center", **style)
    ticks = range(0, k, -(-k // 30))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ticks, [str(labels[tick]) for tick in ticks])
    ax.set(xlabel="read as", ylabel="true label")
    return fig


def labelled(x: Array, titles: Sequence[object] | Array) -> Figure:
    """Images of 28×28 in rows of twelve, each under its title."""
    fig, ax = figure(size=(7.5, 0.85 * -(-len(x) // 12)))
    tiles = np.pad(x, [(0, 0), (10, 0), (0, 0)])  # room for the titles
    _picture(ax, _mosaic(tiles, 12), vmin=0, vmax=1)
    for place, title in enumerate(titles):
        row, column = divmod(place, 12)
        at = 29 * column + 14, 39 * row + 6
        ax.text(*at, str(title), ha="center", va="center", size=9)
    return fig


def mistakes(x: Array, true: Array, read: Array, most: int = 60) -> Figure:
    """The first misread images, each under its label and the network's answer."""
    wrong = np.flatnonzero(true != read)[:most]
    if not len(wrong):
        return labelled(np.zeros((1, 28, 28)), ["none"])
    return labelled(x[wrong], [f"{true[k]} → {read[k]}" for k in wrong])


def photo_rows(
    photos: Sequence[Image], inputs: Mapping[str, tuple[Array, Array]]
) -> Figure:
    """Photos, above each way of making an input of them and what is read there."""
    fig, axes = figure(1 + len(inputs), len(photos), (7.5, 4.1))
    for ax, photo in zip(axes[0], photos, strict=True):
        _picture(ax, np.asarray(photo), cmap="gray", vmin=0, vmax=255)
    for row, (images, read) in zip(axes[1:], inputs.values(), strict=True):
        for ax, image, digit in zip(row, images, read, strict=False):
            _picture(ax, image, f"reads {digit}", vmin=0, vmax=1)
    for ax, name in zip(axes[:, 0], ["photo", *inputs], strict=True):
        place = {"ha": "right", "va": "center", "transform": ax.transAxes}
        ax.text(-0.08, 0.5, name, rotation=90, **place)
    return fig


def own_digit(photo: Image, image: Array, outputs: Array) -> Figure:
    """A picture, the input that was made of it, and the ten outputs."""
    fig, (left, middle, right) = figure(1, 3, (7.5, 2.6))
    shades = {"cmap": "gray", "vmin": 0, "vmax": 255, "interpolation": "auto"}
    _picture(left, np.asarray(photo), "your picture", **shades)
    _picture(middle, image, "prepared, 28×28")
    _outputs(right, outputs)
    return fig
