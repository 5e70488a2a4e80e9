"""Figures for 5.9."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.diagram import arrow, box, canvas

BLUE, RED, GREY = COLOURS["blue"], COLOURS["red"], COLOURS["grey"]
LOOKS = list(zip(COLOURS.values(), "os^Dvp", strict=False))


def unrolled() -> Figure:
    """The network with its loop, and beside it three steps with both passes."""
    fig, (left, right) = figure(1, 2, (7.5, 3.5), width_ratios=(1, 3.6))
    for ax, x, t in [
        (left, 0, ""),
        (right, 0, "(t − 1)"),
        (right, 1, "(t)"),
        (right, 2, "(t + 1)"),
    ]:
        box(ax, (x, 0), f"x{t}", GREY)
        box(ax, (x, 1), f"b{t}", GREY, "#e3eef6")
        box(ax, (x, 2), f"ŷ{t}", GREY)
        box(ax, (x, 2.8), f"E{t}", GREY, "#eeeeee")
        for low, high, name in [(0, 1, "v"), (1, 2, "w"), (2, 2.8, "")]:
            arrow(ax, (x, low), (x, high), GREY)
            ax.text(x - 0.06, low + 0.48, name, ha="right", va="center", style="italic")
    arrow(left, (0.1, 1.1), (0.1, 0.9), GREY, gap=2, connectionstyle="arc3,rad=-5")
    left.text(0.47, 1, "u", va="center", style="italic")
    left.set_title("With its loop")
    for x, t in enumerate(["t − 1", "t", "t + 1"]):
        arrow(right, (x + 0.08, 2), (x + 0.08, 1), BLUE)
        right.text(x + 0.12, 1.55, f"g({t})", color=BLUE, va="center")
    for x in (-1, 0, 1, 2):
        start, end = max(x, -0.75), min(x + 1, 2.75)
        arrow(right, (start, 1.07), (end, 1.07), GREY, gap=27)
        arrow(right, (end, 0.93), (start, 0.93), RED, gap=27, linestyle=(0, (3, 1.5)))
    for x, t in enumerate(["t", "t + 1"]):
        right.text(x + 0.5, 1.14, "u", ha="center", style="italic")
        right.text(x + 0.5, 0.7, f"e({t})", ha="center", color=RED)
    right.set_title("Unrolled: every step uses the same v, u and w")
    canvas(left, (-0.4, 0.7), (-0.25, 3.05))
    canvas(right, (-0.6, 2.6), (-0.25, 3.05))
    keys = [
        Line2D([], [], color=GREY, label="forward pass"),
        Line2D([], [], color=BLUE, label="error from the same step"),
        Line2D([], [], color=RED, linestyle="--", label="error from the next step"),
    ]
    fig.legend(handles=keys, loc="outside lower center", ncols=3)
    return fig


def _band(ax: Axes, x: Array, runs: Array, look: int, label: str = "") -> None:
    """The median over the last axis, with the middle 80% shaded."""
    colour, marker = LOOKS[look]
    low, middle, high = np.percentile(runs, [10, 50, 90], axis=-1)
    ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    every = max(1, len(x) // 8)
    ax.plot(x, middle, color=colour, marker=marker, ms=4, markevery=every, label=label)


def learning(errors: Mapping[str, Array], traces: Mapping[str, Array]) -> Figure:
    """Training errors, (epochs, runs), and the first bit's trace, (steps, runs)."""
    fig, (left, right) = figure(1, 2, (7.5, 3.3))
    for ax, curves in [(left, errors), (right, traces)]:
        for look, (name, runs) in enumerate(curves.items()):
            steps = np.arange(1, len(runs) + 1)
            _band(ax, steps, runs, look, name if ax is left else "")
        ax.locator_params(axis="x", integer=True)
        ax.set_ylim(bottom=0)
    left.set(xlabel="epoch", ylabel="training error E", title="Learning")
    right.set(
        xlabel="step t",
        ylabel="effect of x(1) on b(t)",
        title="What the trained network remembers",
    )
    fig.legend(loc="outside lower center", ncols=4, columnspacing=1.2)
    return fig


def accuracies(lengths: Sequence[int], scores: Mapping[str, Array]) -> Figure:
    """Every run as a dot and the medians as bars; scores are (lengths, runs)."""
    fig, ax = figure(size=(7.5, 3.2))
    for look, (name, runs) in enumerate(scores.items()):
        colour, marker = LOOKS[look]
        x = np.arange(len(lengths)) + 0.2 * (look - (len(scores) - 1) / 2)
        spread = x[:, None] + np.linspace(-0.06, 0.06, runs.shape[1])
        median = 100 * np.median(runs, axis=1)
        ax.bar(x, median, 0.18, color=colour, alpha=0.3)
        ax.plot(spread.flat, 100 * runs.ravel(), marker, c=colour, ms=3.5, label=name)
    ax.axhline(50, color=GREY, linestyle=":", linewidth=1, zorder=0)
    ax.set_xticks(range(len(lengths)), map(str, lengths))
    ax.set(xlabel="sequence length T", ylabel="accuracy on new sequences (%)")
    fig.legend(loc="outside lower center", ncols=4, columnspacing=1, markerscale=1.8)
    return fig


def _ten_to(power: int) -> str:
    raised = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"10{raised}" if power else "1"


def _powers(ax: Axes) -> None:
    ticks = range(-25, 11, 5)
    ax.set_yticks(ticks, map(_ten_to, ticks))
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set(xlabel="step t", ylabel="‖e(t)‖ / ‖e(T)‖", ylim=(ticks[0], ticks[-1]))


def fading(signals: Mapping[int, Array]) -> Figure:
    """‖e(t)‖ / ‖e(T)‖, (steps, runs), for each size of u."""
    fig, ax = figure(size=(7.5, 3.3))
    for look, (size, runs) in enumerate(signals.items()):
        _band(ax, np.arange(1, len(runs) + 1), np.log10(runs), look, f"‖U‖ = {size}")
    _powers(ax)
    ax.set_title("The error enters at the right and travels to the left")
    fig.legend(loc="outside right center", reverse=True)
    return fig


def reach(runs: Array, size: float, longest: int) -> Figure:
    """One such curve with its bound, on axes that fit any length up to `longest`."""
    fig, ax = figure(size=(6.5, 3))
    t = np.arange(1, len(runs) + 1)
    _band(ax, t, np.log10(runs), 0, "measured")
    ax.plot(t, (t[-1] - t) * np.log10(size / 4), "--", color=RED, label="bound (L)")
    _powers(ax)
    ax.set(xlim=(0, longest + 1), xticks=[1, *range(10, longest + 1, 10)])
    ratio = _ten_to(round(np.median(np.log10(runs[0]))))
    title = f"T = {len(t)}, ‖U‖ = {size}: at step 1 the ratio is of order {ratio}"
    ax.set_title(title, y=1)
    ax.legend(loc="lower right")
    return fig
