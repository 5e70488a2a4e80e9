"""Figures for exercise 5.7."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from melonnet.core.layer import Array
from melonnet.data.datasets import xor
from melonnet.exercises.ex5_07.margin import margin
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import two_classes
from melonnet.study.plots.plane import SHADES, Plane
from melonnet.study.plots.runs import band, goal_line, log_axis

Model = Callable[[Array], Array]
CLASSES = ("class 0", "class 1")
RED, BLUE = COLOURS["red"], COLOURS["blue"]
# Each class has a large hollow mark and a small full one, since corners can coincide.
CORNERS: dict[str, dict[str, Any]] = {
    "(0, 0), class 0": {
        "color": RED,
        "marker": "s",
        "ms": 10,
        "mfc": "none",
        "mew": 1.5,
    },
    "(0, 1), class 1": {
        "color": BLUE,
        "marker": "o",
        "ms": 10,
        "mfc": "none",
        "mew": 1.5,
    },
    "(1, 0), class 1": {"color": BLUE, "marker": "^", "ms": 6},
    "(1, 1), class 0": {"color": RED, "marker": "D", "ms": 4.5},
}


def _surface(ax: Axes, phi: Model, centres: Array, title: str) -> None:
    plane = Plane((-1, 2), (-1, 2))
    plane.shade(ax, phi(plane.points))
    two_classes(ax, *xor(), CLASSES)
    ax.plot(*centres.T, "ko", mfc="none", ms=12, mew=0.9, label="centre", zorder=4)
    ax.set(title=title, xlabel="x₁", xticks=[0, 1], yticks=[0, 1], aspect=1)


def surfaces(panels: dict[str, tuple[Model, Array]]) -> Figure:
    """Each named network's output over the plane, with its centres ringed."""
    fig, axes = figure(1, len(panels), (0.3 + 2.4 * len(panels), 3.4), sharey=True)
    for ax, (title, (phi, centres)) in zip(axes, panels.items(), strict=True):
        _surface(ax, phi, centres, title)
    axes[0].set_ylabel("x₂")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def learners_network(phi: Model, centres: Array) -> Figure:
    """One network from above, and as a surface."""
    fig, (left, right) = figure(1, 2, (7.5, 3.4))
    _surface(left, phi, centres, "from above, with a line where φ = ½")
    left.set_ylabel("x₂")
    fig.legend(loc="outside lower center", ncols=3)

    right.remove()
    ax = fig.add_subplot(1, 2, 2, projection="3d", computed_zorder=False)
    plane, (x, y) = Plane((-0.5, 1.5), (-0.5, 1.5)), xor()
    heights = phi(plane.points).reshape(plane.mesh[0].shape)
    look = {"cmap": SHADES, "vmin": 0, "vmax": 1, "edgecolor": "grey", "lw": 0.2}
    ax.plot_surface(*plane.mesh, heights, rstride=3, cstride=3, **look)
    for label, marker, colour in [(0, "s", RED), (1, "o", BLUE)]:
        ax.plot(*x[y == label].T, phi(x[y == label]), marker, color=colour, zorder=5)
    ax.set(
        xlabel="x₁", ylabel="x₂", xticks=[0, 1], yticks=[0, 1], title="φ as a height"
    )
    ax.locator_params(axis="z", nbins=4)
    ax.view_init(48, -120)
    ax.set_box_aspect(None, zoom=0.88)
    return fig


def _corners(ax: Axes, places: Array) -> None:
    for place, (name, look) in zip(places, CORNERS.items(), strict=True):
        ax.plot(*place, ls="none", label=name, zorder=3, **look)


def hidden_space(hidden: Model, centres: Array, w: Array) -> Figure:
    """A two-centre network over the inputs, and over its hidden outputs."""
    fig, (left, right) = figure(1, 2, (7.5, 3.6))
    x, y = xor()
    images = hidden(x)
    plane = Plane((-1, 2), (-1, 2))
    plane.shade(left, hidden(plane.points) @ w)
    _corners(left, x)
    left.plot(*centres.T, "k+", ms=17, mew=0.9, label="centre")
    left.set(title="input space", xlabel="x₁", ylabel="x₂")
    left.set(xticks=[0, 1], yticks=[0, 1], aspect=1)

    middle = (images.min(axis=0) + images.max(axis=0)) / 2
    reach = np.maximum(0.62 * np.ptp(images, axis=0), 0.02)
    plane = Plane(*zip(middle - reach, middle + reach, strict=True))
    plane.shade(right, plane.points @ w)
    _corners(right, images)
    right.set(title="hidden space", xlabel="ρ₁", ylabel="ρ₂", box_aspect=1)
    for axis in (right.xaxis, right.yaxis):
        axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axis.set_major_formatter("{x:.2f}")

    gap = margin(images @ w, y)
    separated = f"All four corners are right, with a margin of {gap:.2g}"
    fig.suptitle(separated if gap > 1e-9 else "No weights separate the classes")
    fig.legend(
        *left.get_legend_handles_labels(), loc="outside right center", labelspacing=1
    )
    return fig


def learning(outputs: Array, errors: Array, goal: float) -> Figure:
    """One run's outputs, (epochs, 4), and every run's error, (epochs, starts)."""
    fig, (left, right) = figure(1, 2, (7.5, 3.1))
    epochs = np.arange(1, len(errors) + 1)
    for n, (name, look) in enumerate(CORNERS.items()):
        every = (0.05 * n, 0.2)
        left.plot(epochs, outputs[:, n], lw=1, label=name, markevery=every, **look)
    log_axis(left.xaxis)
    left.set(title="the first start", xlabel="epoch (logarithmic)", ylabel="output φ")
    fig.legend(loc="outside lower center", ncols=4)

    band(right, epochs, np.maximum(errors, 1e-16), color=COLOURS["green"])
    goal_line(right, goal)
    right.set(title="all starts", xlabel="epoch", ylabel="largest error at a corner")
    right.set_yscale("log")
    right.minorticks_off()
    right.legend(loc="upper right")
    return fig
