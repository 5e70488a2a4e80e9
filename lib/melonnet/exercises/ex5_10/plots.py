"""Figures for exercise 5.10."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure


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
    return (
        maps.reshape(-1, columns, h, w)
        .swapaxes(1, 2)
        .reshape(-1, columns * w)[:-1, :-1]
    )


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
    right.set(xlabel="epoch", ylabel="images misread (log scale)", title="validation")
    right.set_yscale("log")
    wrongs = np.concatenate([wrong for _, wrong in curves.values()])
    ticks = np.array([0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50]) / 100
    right.set_yticks(ticks[(ticks > wrongs.min() / 1.5) & (ticks < wrongs.max() * 1.5)])
    right.yaxis.set_major_formatter(PercentFormatter(1, 1))
    right.yaxis.set_minor_formatter(NullFormatter())
    for ax in (left, right):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.legend()
    return fig


def filters(kernels: Array, maps: Array, image: Array) -> Figure:
    """First-layer kernels above what each makes of one image."""
    fig, axes = figure(2, len(kernels) + 1, (7.5, 2.5))
    axes[0, 0].set_axis_off()
    _picture(axes[1, 0], image, "input")
    for f, (kernel, response) in enumerate(zip(kernels, maps, strict=True), 1):
        _picture(axes[0, f], kernel, f"kernel {f}", **_signed(kernel))
        _picture(axes[1, f], response, f"map {f}", cmap="cividis")
    return fig


def journey(image: Array, maps: Sequence[Array], outputs: Array) -> Figure:
    """One image, its two stages of feature maps, and the ten outputs."""
    fig, axes = figure(1, 4, (7.5, 2.4), width_ratios=[1, 1, 1.4, 1.5])
    _picture(axes[0], image, "input")
    for ax, stage, columns in zip(axes[1:3], maps, (2, 4), strict=True):
        title = "{} maps of {}×{}".format(*stage.shape)
        _picture(ax, _mosaic(stage, columns), title, cmap="cividis")
    axes[3].bar(range(10), outputs)
    axes[3].set(xticks=range(10), yticks=[0, 1], ylim=(0, 1), xlabel="digit")
    axes[3].set_title(f"output: reads {outputs.argmax()}")
    return fig


def confusion(counts: Array) -> Figure:
    """Only the mistakes are coloured; the diagonal would drown them."""
    fig, ax = figure(size=(4.8, 4.4))
    mistakes = counts * (1 - np.eye(10))
    ax.imshow(mistakes, cmap="Oranges", vmin=0, vmax=1.6 * max(mistakes.max(), 1))
    for (true, read), count in np.ndenumerate(counts):
        if count:
            style = {"color": COLOURS["grey"], "size": 7.5} if true == read else {}
            ax.text(read, true, str(count), ha="center", va="center", **style)
    ax.set(xticks=range(10), yticks=range(10), xlabel="read as", ylabel="true digit")
    return fig


def mistakes(x: Array, true: Array, read: Array, most: int = 60) -> Figure:
    """Misread images, each titled with its label and the network's answer."""
    rows = max(1, -(-min(len(x), most) // 12))
    fig, axes = figure(rows, 12, (7.5, 0.85 * rows))
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, image, label, answer in zip(axes.flat, x, true, read, strict=False):
        _picture(ax, image, f"{label} → {answer}")
    return fig
