"""Figures for exercise 5.5: standard BP beside accumulated BP."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import binomtest

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.runs import STYLES, band, curves, goal_line, log_axis


def three_clocks(
    errors: Mapping[str, Array],
    updates: Mapping[str, float],
    seconds: Mapping[str, float],
    goal: float,
) -> Figure:
    """The same learning curves by epoch, by update and by time."""
    fig, axes = figure(1, 3, (7.5, 3.2), sharey=True)
    milliseconds = {name: 1000 * s for name, s in seconds.items()}
    clocks = {"epochs": None, "updates": updates, "milliseconds": milliseconds}
    for ax, (unit, cost) in zip(axes, clocks.items(), strict=True):
        curves(ax, errors, cost)
        goal_line(ax, goal)
        ax.set_xlabel(unit)
        ax.locator_params("x", numticks=4)
    axes[0].set_ylabel("training error E")
    fig.legend(
        *axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4
    )
    return fig


def by_rate(rates: Array, errors: Mapping[str, Array], epochs: int) -> Figure:
    """Each algorithm's errors, of shape (rates, runs), against the rate."""
    fig, ax = figure(size=(7.5, 3.0))
    for (name, error), style in zip(errors.items(), STYLES, strict=False):
        band(ax, rates, error, label=name, markersize=4, **style)
    log_axis(ax.xaxis)
    log_axis(ax.yaxis)
    ax.set(xlabel="learning rate η", ylabel=f"E after {epochs} epochs")
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def batch_size(errors: Mapping[int, Array], size: int, rate: float) -> Figure:
    """One batch size's errors, (epochs, runs), against standard BP's."""
    fig, ax = figure(size=(7.5, 3.0))
    epochs = np.arange(1, len(errors[1]) + 1)
    band(ax, epochs, errors[1], color=COLOURS["blue"], label="standard BP")
    label = f"batches of {size}, η = {rate:.3g}"
    band(ax, epochs, errors[size], color=COLOURS["red"], linestyle="--", label=label)
    top = np.ceil(21 * max(np.median(e[0]) for e in errors.values())) / 20
    ax.set(xlabel="epoch", ylabel="training error E", ylim=(0, top))
    ax.locator_params(nbins=4)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return fig


def accuracies(hits: Mapping[str, float], rows: int) -> Figure:
    """Each model's held-out accuracy, with its 95% Wilson interval."""
    fig, ax = figure(size=(7.5, 2.1))
    for (name, right), style in zip(hits.items(), STYLES, strict=False):
        low, high = binomtest(round(right), rows).proportion_ci(method="wilson")
        ax.plot([100 * low, 100 * high], [name, name], color=style["color"])
        ax.plot([100 * right / rows], [name], markersize=7, **style)
    ax.set(xlim=(0, 101), ylim=(len(hits) - 0.5, -0.5))
    ax.set_xlabel("held-out accuracy (%), with a 95% interval")
    ax.grid(axis="x", color="0.9")
    return fig
