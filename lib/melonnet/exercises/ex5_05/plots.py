"""Figures for exercise 5.5: standard BP beside accumulated BP."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binomtest

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.runs import STYLES, band, curves, goal_line, log_axis

CLOSE_UP = 60  # the last epoch of the enlarged panels


def update_by_update(
    standard: Mapping[str, Array], accumulated: Array, m: int, goal: float
) -> Figure:
    """E after each update: whole runs, then a few epochs of each order of samples."""
    fig, axes = figure(2, len(standard), (7.5, 4.6))
    whole = fig.add_subplot(axes[0, 0].get_gridspec()[0, :])
    for ax in axes[0]:
        ax.remove()
    smooth: Any = {"color": COLOURS["red"], "label": "accumulated BP", "marker": "s"}

    def draw(ax: Axes, errors: Array, first: int, last: int, **marks: Any) -> None:
        updates = np.arange(len(errors))[m * first : m * last + 1]
        epochs = np.arange(len(accumulated))[first : last + 1]
        ax.plot(updates / m, errors[updates], linewidth=1.2, label="standard BP")
        ax.plot(epochs, accumulated[epochs], linewidth=1.2, **smooth, **marks)
        ax.set_xlabel("epoch")

    longest = max(len(accumulated), len(standard["shuffled"]))
    draw(whole, standard["shuffled"], 0, longest, markersize=0, linestyle="--")
    goal_line(whole, goal)
    whole.set(ylabel="training error E", title="the whole run, shuffled")
    whole.legend(ncols=3)
    last = min(CLOSE_UP, len(accumulated) - 1)
    for ax, (order, errors) in zip(axes[1], standard.items(), strict=True):
        draw(ax, errors, max(0, last - 5), last, markersize=4)
        ax.set_title(order)
        ax.locator_params("x", integer=True)
    for ax in axes[1, 1:]:
        ax.sharey(axes[1, 0])
        ax.tick_params(labelleft=False)
    axes[1, 0].autoscale()
    axes[1, 0].set_ylabel("training error E")
    return fig


def three_measures(
    errors: Mapping[str, Array],
    updates: Mapping[str, float],
    seconds: Mapping[str, float],
    goal: float,
) -> Figure:
    """The same learning curves by epoch, by update and by time."""
    fig, axes = figure(1, 3, (7.5, 3.2), sharey=True)
    milliseconds = {name: 1000 * s for name, s in seconds.items()}
    measures = {"epochs": None, "updates": updates, "milliseconds": milliseconds}
    for ax, (unit, cost) in zip(axes, measures.items(), strict=True):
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


def over_fitting(by_epoch: tuple, by_penalty: tuple) -> Figure:
    """Each argument holds the settings, the training errors and the held-out errors."""
    fig, (left, right) = figure(1, 2, (7.5, 3.0), sharey=True)
    lines = [("training melons", "-"), ("held-out melon", "--")]
    for i, (name, dashes) in enumerate(lines):
        colour = STYLES[i]["color"]
        left.plot(by_epoch[0], by_epoch[i + 1], dashes, color=colour, label=name)
        right.plot(by_penalty[i + 1], linestyle=dashes, markersize=4, **STYLES[i])
    left.set(xlabel="epoch", ylabel="error E", title="no penalty", ylim=(0, None))
    right.set_xticks(range(len(by_penalty[0])), [f"{p:g}" for p in by_penalty[0]])
    right.set(xlabel="weight of the penalty, 1 − λ", title="after the last epoch")
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def accuracies(hits: Mapping[str, float], rows: int) -> Figure:
    """Each model's held-out accuracy, with its 95% Wilson interval."""
    fig, ax = figure(size=(7.5, 2.4))
    for name, right in hits.items():
        low, high = binomtest(round(right), rows).proportion_ci(method="wilson")
        ax.plot([100 * low, 100 * high], [name, name], color=COLOURS["blue"])
        ax.plot([100 * right / rows], [name], "o", color=COLOURS["blue"])
    ax.set(xlim=(0, 101), ylim=(len(hits) - 0.5, -0.5))
    ax.set_xlabel("held-out accuracy (%), with a 95% interval")
    ax.grid(axis="x", color="0.9")
    return fig


def beside_ours(yours: Array, ours: Array, goal: float) -> Figure:
    """The learner's training error after each epoch, over the library's."""
    fig, ax = figure(size=(7.5, 2.8))
    epochs = np.arange(1, len(yours) + 1)
    ax.plot(epochs, ours, color=COLOURS["sky"], linewidth=4, label="ours")
    ax.plot(epochs, yours, color=COLOURS["red"], linewidth=1.2, label="yours")
    goal_line(ax, goal)
    log_axis(ax.yaxis)
    ax.set(xlabel="epoch", ylabel="training error E")
    fig.legend(loc="outside upper center", ncols=3)
    return fig
