"""Figures for exercise 5.7."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from melonnet.core.layer import Array
from melonnet.data.datasets import xor
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import two_classes
from melonnet.study.plots.plane import Plane

Model = Callable[[Array], Array]
CLASSES = ("class 0", "class 1")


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


def hidden_space(hidden: Model, centres: Array, w: Array) -> Figure:
    """A two-centre network over the inputs, and over its hidden outputs."""
    fig, (left, right) = figure(1, 2, (7.2, 3.5))
    x, y = xor()
    correct = np.sum((hidden(x) @ w > 0.5) == y)
    title = f"input space: {correct} of 4 right"
    _surface(left, lambda points: hidden(points) @ w, centres, title)
    left.set_ylabel("x₂")

    plane = Plane((-0.1, 1.2), (-0.1, 1.2))
    plane.shade(right, plane.points @ w)
    two_classes(right, hidden(x), y, CLASSES)
    images, names = hidden(x), np.array(["(0, 0)", "(0, 1)", "(1, 0)", "(1, 1)"])
    for n, (across, up) in enumerate(images):
        near = np.abs(images - images[n]).max(axis=1) < 0.06
        if near.argmax() == n:  # corners that coincide share one label
            right.text(across, up + 0.05, "\n".join(names[near]), ha="center", size=8.5)
    right.set(title="hidden space", xlabel="ρ₁", ylabel="ρ₂")
    right.set(xticks=[0, 1], yticks=[0, 1], aspect=1)
    return fig


def learning(errors: dict[str, Array], goal: float) -> Figure:
    """The largest error at any corner, of shape (epochs, starts), for each name."""
    fig, axes = figure(1, len(errors), (7.2, 2.9), sharey=True)
    for ax, (name, runs) in zip(axes, errors.items(), strict=True):
        ax.semilogy(np.arange(1, len(runs) + 1), runs, color=COLOURS["blue"], lw=0.6)
        ax.axhline(goal, color="black", ls="--", lw=1)
        ax.text(len(runs), 1.5 * goal, "goal", ha="right", va="bottom")
        ax.set(title=name, xlabel="epoch", ylim=(1e-8, 3))
    axes[0].set_ylabel("largest error at a corner")
    return fig
