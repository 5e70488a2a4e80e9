"""Figures for exercise 5.6: methods side by side, one panel for each data set."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from melonnet.core.layer import Array
from melonnet.study.experiments import Race
from melonnet.study.figures import COLOURS, figure, literal
from melonnet.study.plots.runs import STYLES, curves, goal_line, log_axis
from melonnet.study.quartiles import quartiles

Races = Mapping[str, Mapping[str, Race]]  # by data set, then by method


def _panels(results: Mapping, height: float) -> tuple[Figure, Any]:
    fig, (axes,) = figure(1, len(results), (7.5, height), sharey=True, squeeze=False)
    for ax, name in zip(axes, results, strict=True):
        ax.set_title(literal(name))
    return fig, axes


def _legend(fig: Figure, columns: int) -> None:
    entries = fig.axes[0].get_legend_handles_labels()
    fig.legend(*entries, loc="outside upper center", ncols=columns)


def valley(errors: Mapping[str, Array], rates: Array, ideal: Array) -> Figure:
    """Each method's error in the valley, and the adaptive rule's two rates."""
    fig, (left, right) = figure(1, 2, (7.5, 3.0), sharex=True)
    steps = np.arange(1, len(rates) + 1)
    styles = [STYLES[0], STYLES[5], STYLES[1]]
    for (name, error), style in zip(errors.items(), styles, strict=True):
        left.plot(steps, error, label=name, markersize=3.5, **style)
    for rate, name, style in zip(rates.T, ["flat", "steep"], STYLES[2:], strict=False):
        right.plot(steps, rate, label=name, markersize=3.5, **style)
    right.hlines(ideal, 1, len(rates), "black", ":", linewidth=1, label="ideal")
    for ax, label in [(left, "error E"), (right, "adaptive rate of each weight")]:
        ax.set(xlabel="step", ylabel=label, xticks=range(0, len(rates) + 1, 5))
        ax.legend(
            loc="lower center", bbox_to_anchor=(0.45, 1), ncols=3, columnspacing=1
        )
        log_axis(ax.yaxis)
    return fig


def learning_curves(races: Races, goals: Mapping[str, float]) -> Figure:
    """Training errors, until the last run reaches the goal."""
    fig, axes = _panels(races, 3.2)
    for ax, (name, by_method) in zip(axes, races.items(), strict=True):
        curves(ax, {method: race.errors for method, race in by_method.items()})
        goal_line(ax, goals[name])
        ax.set_xlabel("epoch")
    axes[0].set_ylabel("training error E")
    _legend(fig, 4)
    return fig


def sensitivity(rates: Array, races: Races) -> Figure:
    """A grid of median epochs to the goal and their quartiles, for each data set."""
    methods = list(next(iter(races.values())))
    size = (7.5, 0.6 + 1.65 * len(races))
    fig, axes = figure(len(races), 1, size, sharex=True, squeeze=False)
    for ax, (name, by_method) in zip(axes[:, 0], races.items(), strict=True):
        allowed = max(len(race.errors) for race in by_method.values())
        cells = np.array([quartiles(race.epochs) for race in by_method.values()])
        shade = np.log(cells[:, 1]) / np.log(allowed + 1)
        ax.imshow(shade, cmap="Blues_r", vmin=0, vmax=1.2, aspect="auto")
        for row, column in np.ndindex(shade.shape):
            low, median, high = (
                f"{q:.0f}" if np.isfinite(q) else "∞" for q in cells[row, :, column]
            )
            text = f"{median} ({low}–{high})" if shade[row, column] < 1 else "—"
            colour = "white" if shade[row, column] < 0.5 else "black"
            ax.text(column, row, text, ha="center", va="center", size=8, color=colour)
        ax.set_yticks(range(len(methods)), methods)
        ax.set_title(literal(name), loc="left")
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    ax.set_xticks(range(len(rates)), [f"{rate:g}" for rate in rates])
    ax.set_xlabel("starting learning rate η")
    return fig


def times(seconds: Mapping[str, Mapping[str, Array]]) -> Figure:
    """Each method's time to the goal: the median, on a bar between the quartiles."""
    fig, axes = _panels(seconds, 2.8)
    for ax, by_method in zip(axes, seconds.values(), strict=True):
        reached = 1000 * np.concatenate([[0.01], *by_method.values()])
        edge = 1.5 * reached[np.isfinite(reached)].max()
        for row, (name, values) in enumerate(by_method.items()):
            low, median, high = 1000 * quartiles(values)
            colour = COLOURS["red" if name.startswith("adaptive") else "blue"]
            ax.plot([low, min(high, edge)], [row, row], color=colour)
            ax.plot(median, row, "o", color=colour)
            if np.isinf(median):
                ax.text(edge, row, "not reached ", ha="right", va="bottom", size=8)
        ax.set_yticks(range(len(by_method)), list(by_method))
        ax.set(xlabel="milliseconds to the goal", ylim=(len(by_method) - 0.5, -0.7))
        ax.set_xlim(min(1, reached.min() / 1.5), edge)
        log_axis(ax.xaxis)
        ax.grid(axis="x", color="0.9")
    return fig
