"""Figures for exercise 5.9."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.diagram import arrow, box, canvas
from melonnet.study.plots.runs import STYLES, band
from melonnet.study.quartiles import median

BLUE, RED, GREY = COLOURS["blue"], COLOURS["red"], COLOURS["grey"]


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


def learning(errors: Mapping[str, Array], effects: Mapping[str, Array]) -> Figure:
    """Training errors, (epochs, runs), and the first bit's effect, (steps, runs)."""
    fig, (*panels, last) = figure(1, len(errors) + 1, (7.5, 2.9))
    for ax, (name, runs), style in zip(panels, errors.items(), STYLES, strict=False):
        ax.plot(np.arange(1, len(runs) + 1), runs, color=style["color"], lw=0.9)
        ax.axhline(0.125, color="black", linestyle=":", linewidth=1)
        ax.set(title=name, xlabel="epoch", ylim=(-0.004, 0.15), yticks=[0, 0.05, 0.125])
        steps = np.arange(1, len(effects[name]) + 1)
        band(last, steps, effects[name], label=name, ms=4, **style)
    panels[0].set_ylabel("training error E")
    last.set(title="after training", xlabel="step t", ylabel="effect of x(1) on b(t)")
    for ax in fig.axes:
        ax.locator_params(axis="x", integer=True, nbins=6)
    fig.legend(loc="outside lower right", ncols=2)
    return fig


def accuracies(lengths: Sequence[int], scores: Mapping[str, Array]) -> Figure:
    """Every run as a dot and the medians as bars; scores are (lengths, runs)."""
    fig, ax = figure(size=(7.5, 3.2))
    for look, (name, runs) in enumerate(scores.items()):
        colour, marker = STYLES[look]["color"], STYLES[look]["marker"]
        x = np.arange(len(lengths)) + 0.26 * (look - (len(scores) - 1) / 2)
        spread = x[:, None] + np.linspace(-0.09, 0.09, runs.shape[1])
        ax.bar(x, 100 * np.median(runs, axis=1), 0.24, color=colour, alpha=0.3)
        ax.plot(spread.flat, 100 * runs.ravel(), marker, c=colour, ms=3.5, label=name)
    ax.axhline(50, color=GREY, linestyle=":", linewidth=1, zorder=0)
    ax.set_xticks(range(len(lengths)), map(str, lengths))
    ax.set(xlabel="sequence length T", ylabel="accuracy on new sequences (%)")
    fig.legend(loc="outside lower center", ncols=3, markerscale=1.8)
    return fig


def _ten_to(power: int) -> str:
    raised = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"10{raised}" if power else "1"


def fading(ratios: Mapping[int, Array]) -> Figure:
    """‖e(t)‖ / ‖e(T)‖, (steps, runs), for each size of u."""
    fig, ax = figure(size=(7.5, 3.3))
    for (size, runs), style in zip(ratios.items(), STYLES, strict=False):
        steps, label = np.arange(1, len(runs) + 1), f"‖U‖ = {size}"
        band(ax, steps, np.log10(runs), label=label, ms=4, markevery=5, **style)
    ticks = range(-25, 11, 5)
    ax.set_yticks(ticks, map(_ten_to, ticks))
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set(xlabel="step t", ylabel="‖e(t)‖ / ‖e(T)‖", ylim=(ticks[0], ticks[-1]))
    ax.set_title("The error term starts at the right and goes to the left")
    fig.legend(loc="outside right center", reverse=True)
    return fig


def saturation(states: Array, factors: Mapping[int, Array], size: int) -> Figure:
    """The hidden units' slopes at one size of u, and each size's factor for a step."""
    fig, (left, right) = figure(1, 2, (7.5, 3))
    slopes = (states * (1 - states)).ravel()
    shares = np.full(len(slopes), 100 / len(slopes))
    left.hist(slopes, 10, (0, 0.2501), weights=shares, color=BLUE, edgecolor="white")
    left.axvline(0.25, linestyle="--", color=RED, label="slope in the bound")
    left.set(xlabel="slope b(1 − b)", ylabel="hidden units (%)", ylim=(0, 100))
    left.set_title(f"‖U‖ = {size}: the mean slope is {slopes.mean():.2f}")
    left.legend(loc="upper left")

    sizes, factor = np.array(list(factors)), median(factors[size])
    right.axhline(1, color=GREY, linewidth=0.6, zorder=0)
    right.plot(sizes, sizes / 4, "--", color=RED, label="bound ‖U‖ / 4")
    band(right, sizes, np.array(list(factors.values())), color=BLUE, label="measured")
    right.plot(size, factor, "ko")
    right.set(xlabel="‖U‖", ylabel="factor for one step back", xticks=[1, 4, 8, 12, 16])
    right.set_title(f"the factor is {factor:.2f}, and its bound is {size / 4:.2f}")
    right.legend(loc="upper left")
    return fig
