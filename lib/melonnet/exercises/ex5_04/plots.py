"""Figures for exercise 5.4: paths down a bowl, and errors at many learning rates."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import two_classes
from melonnet.study.plots.runs import STYLES, band, curves, goal_line, log_axis

REACH = 3.0  # how much of the bowl is in view
POINTER = {
    "textcoords": "offset points",
    "ha": "center",
    "arrowprops": {"arrowstyle": "->", "color": COLOURS["grey"]},
}


def four_rates(rates: Sequence[float], weights: Array, errors: Array) -> Figure:
    """One weight and the error from epoch 0, each of shape (rates, epochs)."""
    fig, axes = figure(2, len(rates), (7.5, 3.6), sharex=True, sharey="row")
    columns = zip(axes.T, rates, weights, errors, STYLES, strict=False)
    for (top, bottom), rate, weight, error, style in columns:
        top.plot(weight, lw=1, markersize=3, **style)
        bottom.plot(error, lw=1, markersize=3, **style)
        top.set(title=f"η = {rate}")
        bottom.set(xlabel="epoch")
    axes[0, 0].set(ylabel="weight of sugar")
    axes[1, 0].set(ylabel="error E")
    log_axis(axes[1, 0].yaxis)
    return fig


def outputs(
    rates: Sequence[float], errors: Array, outputs: Array, y: Array, goal: float
) -> Figure:
    """A network's last error at each rate, and its outputs, (rates, melons)."""
    fig, (left, right) = figure(1, 2, (7.5, 3.2), sharex=True)
    left.plot(rates, errors, "o-", color="black", markersize=4)
    goal_line(left, goal)
    left.set(xlabel="learning rate η", ylabel="training error E", ylim=(-0.01, None))
    beside = np.outer(rates, np.where(y, 1.15, 1 / 1.15))  # so that both classes show
    points = np.column_stack([beside.ravel(), outputs.ravel()])
    two_classes(right, points, np.tile(y, len(rates)), ("bad melon", "good melon"))
    right.set(xlabel="learning rate η", ylabel="output ŷ")
    log_axis(left.xaxis)
    fig.legend(loc="outside lower center", ncols=3)
    return fig


def _path(ax: Axes, hessian: Array, path: Array, colour: str) -> None:
    curvatures, directions = np.linalg.eigh(hessian)
    angle = np.linspace(0, 2 * np.pi, 120)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    ellipse = (circle / np.sqrt(curvatures)) @ directions.T
    rings = np.multiply.outer(ellipse, np.arange(1, 12) * 0.8)
    ax.plot(rings[:, 0], rings[:, 1], color="0.85", linewidth=0.8)
    ax.plot(*path.T, "o-", color=colour, markersize=2.8, linewidth=0.9)
    ax.plot(*path[0], "s", color="black", markersize=5)
    ax.plot(0, 0, "+", color="black", markersize=9)
    view, ticks = (-REACH, REACH), [-2, 0, 2]
    ax.set(xlim=view, ylim=view, xticks=ticks, yticks=ticks, aspect=1, xlabel="w₁")


def paths(hessian: Array, named: Mapping[str, Array]) -> Figure:
    """One panel for each path, over the contours of the bowl."""
    fig, axes = figure(1, len(named), (7.5, 2.5), sharey=True)
    colours = ["blue", "green", "orange", "red"]
    for ax, (name, path), colour in zip(axes, named.items(), cycle(colours)):
        _path(ax, hessian, path, COLOURS[colour])
        ax.set_title(name)
    axes[0].set_ylabel("w₂")
    return fig


def descent(hessian: Array, path: Array, eta: float) -> Figure:
    """A path, beside its progress along the steepest and the flattest direction."""
    fig, (left, right) = figure(1, 2, (7.5, 3.2), width_ratios=[1, 1.4])
    _path(left, hessian, path, COLOURS["grey"])
    left.set(ylabel="w₂", title=f"η = {eta:g}")
    curvatures, directions = np.linalg.eigh(hessian)
    offsets = path @ directions
    for i, name, style in [(0, "flat", STYLES[0]), (-1, "steep", STYLES[1])]:
        factor = round(1 - eta * curvatures[i], 2) + 0.0
        label = f"{name}: × {factor:.2f} a step".replace("-", "−")
        right.plot(offsets[:, i] / offsets[0, i], label=label, markersize=3, **style)
    right.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    right.set(xlabel="step", ylabel="offset ÷ starting offset", ylim=(-2, 2))
    right.set(yticks=[-1, 0, 1], xticks=range(0, len(path), 5))
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return fig


def limit(rates: Array, measured: Array, predicted: Array, bound: float) -> Figure:
    """Measured and predicted steps to converge, and the rates that never did."""
    fig, ax = figure(size=(7.5, 3.0))
    top = 1.6 * measured[np.isfinite(measured)].max()
    blue, red = COLOURS["blue"], COLOURS["red"]
    ax.plot(rates, predicted, color=COLOURS["grey"], label="predicted by (C)")
    ax.plot(rates, measured, "o", color=blue, markersize=3.5, label="measured")
    failed = rates[np.isinf(measured)]
    ax.plot(failed, np.full_like(failed, top), "x", color=red, label="diverged")
    ax.axvline(bound, color="black", ls="--", lw=1, label="the limit (B)")
    ax.set(xlabel="learning rate η", ylabel="steps to converge", xlim=(0, None))
    log_axis(ax.yaxis)
    fig.legend(loc="outside upper center", ncols=4)
    return fig


def oscillation(rates: Sequence[float], errors: Array) -> Figure:
    """One run's error, (epochs, rates), in a panel for each rate."""
    fig, axes = figure(1, len(rates), (7.5, 2.6), sharey=True)
    for ax, rate, error, style in zip(axes, rates, errors.T, STYLES, strict=False):
        ax.plot(np.arange(len(error)) + 1, error, color=style["color"], lw=1.2)
        ax.set(title=f"η = {rate}", xlabel="epoch")
    axes[0].set(ylabel="training error E", ylim=(0, None))
    return fig


def sweep(rates: Array, errors: Array, shown: list[float]) -> Figure:
    """Learning curves at a few rates, and the last error at all of them."""
    fig, (left, right) = figure(1, 2, (7.5, 3.4), sharey=True)
    curves(left, {f"η = {r:g}": errors[:, list(rates).index(r)] for r in shown})
    left.set(xlabel="epoch", ylabel="training error E")
    left.legend(loc="lower left")
    right.axvspan(rates[0] / 1.5, 1, color="0.94", zorder=0)
    right.text(
        0.03, 0.04, "the book's range,\n0 < η < 1", transform=right.transAxes, size=9
    )
    right.plot(rates, errors[-1], ".", color=COLOURS["grey"], alpha=0.25, markersize=4)
    band(right, rates, errors[-1], color="black", marker="o", markersize=4)
    right.set(xlabel="learning rate η", title=f"Every run, after {len(errors)} epochs")
    left.set(title="Median and middle half of the runs")
    log_axis(right.xaxis)
    right.set_xlim(left=rates[0] / 1.5)
    return fig


def excess(errors: Mapping[str, Array], predicted: Array) -> Figure:
    """The excess error under each rate or schedule, with the predicted levels."""
    fig, ax = figure(size=(7.5, 3.3))
    curves(ax, {f"η = {name}": e[:, None] for name, e in errors.items()})
    epochs = len(next(iter(errors.values())))
    ax.hlines(predicted, 1, epochs, "black", ":", label="predicted by (F)")
    ax.set(xlabel="epoch", ylabel="mean excess error E − E*")
    fig.legend(loc="outside right center")
    return fig


def minima(
    error: Callable[[Array], Array], rates: Array, accumulated: Array, standard: Array
) -> Figure:
    """An error with two minima, and the shares of starts that escape the first."""
    fig, (left, right) = figure(1, 2, (7.5, 3.1))
    w = np.linspace(-0.15, 9, 500)
    height = error(w)
    left.axvspan(0, 1, color="0.92", label="the starts")
    left.plot(w, height, color="black")
    for name, i, at in [
        ("local\nminimum", height[w < 0.5].argmin(), (14, -48)),
        ("global minimum", height.argmin(), (0, 28)),
    ]:
        left.annotate(name, (w[i], height[i]), at, **POINTER)
    left.set(xlabel="weight w", ylabel="error E")
    left.legend(loc="upper right")
    shares = {"accumulated BP": accumulated, "standard BP": standard}
    for (name, share), style in zip(shares.items(), STYLES, strict=False):
        right.plot(rates, 100 * share, label=name, markersize=4, **style)
    right.set(xlabel="learning rate η", ylabel="starts that succeed (%)", ylim=(0, 104))
    log_axis(right.xaxis)
    right.set(xticks=[0.5, 1, 2, 3, 5, 10, 20])
    fig.legend(handles=right.lines, loc="outside upper right", ncols=2)
    return fig
