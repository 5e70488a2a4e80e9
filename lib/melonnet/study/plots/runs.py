"""Drawing many training runs as a median with its spread."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, NullLocator

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS
from melonnet.study.quartiles import quartiles

STYLES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker}
    for colour, marker in zip(COLOURS.values(), "os^DvPX", strict=True)
]


def log_axis(axis: Axis) -> None:
    """A logarithmic axis with plain numbers, and few enough ticks to draw quickly."""
    ax: Any = axis.axes
    ax.set(**{"xscale" if axis is ax.xaxis else "yscale": "log"})
    low, high = axis.get_view_interval()  # a short axis may hold no power of ten
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1,)))
    axis.set_major_formatter(lambda v, _: np.format_float_positional(v, 8, trim="-"))
    axis.set_minor_locator(NullLocator())


def band(ax: Axes, x: Array, values: Array, **style: Any) -> None:
    """The median of `values`, (points, runs), over a band from quartile to quartile."""
    low, median, high = quartiles(values)
    ax.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    ax.plot(x, median, **style)


def curves(
    ax: Axes, errors: Mapping[str, Array], cost: Mapping[str, float] | None = None
) -> None:
    """Errors of shape (epochs, runs) on log axes, against epochs × `cost`."""
    for i, (name, error) in enumerate(errors.items()):
        epochs = np.unique(np.geomspace(1, len(error), 150).round().astype(int))
        x = epochs * (cost[name] if cost else 1)
        marks = {"markevery": (0.04 * i, 0.16), "markersize": 4}
        band(ax, x, error[epochs - 1], label=name, **marks, **STYLES[i])
    log_axis(ax.xaxis)
    log_axis(ax.yaxis)


def goal_line(ax: Axes, goal: float) -> None:
    ax.axhline(goal, color="black", linestyle=":", linewidth=1, label="goal")
