"""Figures for exercise 5.6: a rule in a valley, and rivals at many rates."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from melonnet.core.layer import Array
from melonnet.study.figures import figure
from melonnet.study.plots.races import Races, legend, panels
from melonnet.study.plots.runs import STYLES, log_axis
from melonnet.study.quartiles import median
from melonnet.study.races import Race


def valley(distances: Mapping[str, Array], rates: Array, ideal: Array) -> Figure:
    """Each method's distance from the minimum, and the rates that the rule chose."""
    fig, (left, right) = figure(1, 2, (7.5, 3.0), sharex=True)
    steps = np.arange(1, len(rates) + 1)
    styles = [STYLES[0], STYLES[2], STYLES[1]]
    for (name, distance), style in zip(distances.items(), styles, strict=True):
        left.plot(
            steps,
            distance,
            label=name,
            markersize=3,
            markevery=5,
            linewidth=1.2,
            **style,
        )
    right.plot(steps, rates, markersize=3, linewidth=0.6, **STYLES[1])
    for rate, name in zip(ideal, ["flat", "steep"], strict=True):
        right.axhline(rate, color="black", linestyle=":", linewidth=1)
        place = {"xytext": (4, 0), "textcoords": "offset points", "va": "center"}
        text = f"ideal for the\n{name} weight"
        right.annotate(text, (1, rate), xycoords=right.get_yaxis_transform(), **place)
    for ax, label in [
        (left, "distance from the minimum"),
        (right, "rate η chosen by our rule"),
    ]:
        ax.set(xlabel="step", ylabel=label)
        ax.locator_params("x", integer=True, nbins=6)
        log_axis(ax.yaxis)
    legend(fig)
    return fig


def by_rate(sweeps: Races, ours: Mapping[str, Race], allowed: int) -> Figure:
    """Median epochs to the goal against the rate, with our rule as a level line."""
    fig, axes = panels(sweeps, sharex=True)
    missed = 1.2 * allowed
    for ax, (name, by_method) in zip(axes.flat, sweeps.items(), strict=True):
        ax.axhspan(1.08 * allowed, 1.32 * allowed, color="0.93")
        rivals = zip(by_method.items(), [STYLES[0], *STYLES[2:]], strict=False)
        for (method, race), style in rivals:
            epochs = np.minimum(median(race.epochs), missed)
            ax.plot(race.rate, epochs, label=method, ms=4, linewidth=1.2, **style)
        level = min(median(ours[name].epochs), missed)
        ax.axhline(level, color=STYLES[1]["color"], linestyle="--", label="our rule")
        ax.set_xscale("log")
    ticks = np.unique(np.linspace(0, allowed, 5).round())
    axes[0, 0].set_yticks([*ticks, missed], [*(f"{t:g}" for t in ticks), "missed"])
    axes[0, 0].set_ylim(0, 1.32 * allowed)
    for ax in axes[-1]:
        log_axis(ax.xaxis)
        ax.set_xlabel("learning rate η")
    for ax in axes[:, 0]:
        ax.set_ylabel("epochs to the goal")
    legend(fig)
    return fig
