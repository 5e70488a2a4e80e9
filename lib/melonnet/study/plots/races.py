"""Drawing races side by side, with one panel for each data set."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from melonnet.study.figures import figure, literal
from melonnet.study.plots.runs import curves, goal_line
from melonnet.study.races import Race

Races = Mapping[str, Mapping[str, Race]]  # by data set, then by method


def panels(races: Races, **options: Any) -> tuple[Figure, Any]:
    """Up to two panels in a row, each titled with its data set."""
    columns = min(2, len(races))
    rows = len(races) // columns
    size = (7.5, 1.0 + 2.0 * rows)
    fig, axes = figure(rows, columns, size, squeeze=False, sharey=True, **options)
    for ax, name in zip(axes.flat, races, strict=True):
        ax.set_title(literal(name))
    return fig, axes


def legend(fig: Figure) -> None:
    """The first panel's legend, above them all."""
    entries = fig.axes[0].get_legend_handles_labels()
    fig.legend(*entries, loc="outside upper center", ncols=4)


def learning_curves(races: Races) -> Figure:
    """Training errors, until a method's last run reaches the goal."""
    fig, axes = panels(races)
    for ax, by_method in zip(axes.flat, races.values(), strict=True):
        curves(ax, {method: race.errors for method, race in by_method.items()})
        goal_line(ax, next(iter(by_method.values())).goal)
    for ax in axes[-1]:
        ax.set_xlabel("epoch")
    for ax in axes[:, 0]:
        ax.set_ylabel("training error E")
    legend(fig)
    return fig
