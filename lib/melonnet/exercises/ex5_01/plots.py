"""Figures for exercise 5.1."""

import numpy as np
from matplotlib.figure import Figure

from melonnet.core import Network
from melonnet.core.activations import ACTIVATIONS
from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import two_classes
from melonnet.study.plots.plane import Plane

CLASSES = ("class 0", "class 1")


def same_outputs(panels: dict[str, tuple[Array, Array]]) -> Figure:
    """For each named model, its outputs against those of every network."""
    fig, axes = figure(1, len(panels), (6.8, 3.1))
    for ax, (name, (model, networks)) in zip(axes, panels.items(), strict=True):
        ax.axline((0.5, 0.5), slope=1, color=COLOURS["grey"], lw=0.8, zorder=0)
        ax.plot(model, networks.T, "o", color=COLOURS["blue"], ms=5)
        ax.axhspan(0, 1, color="#f0f0f0", zorder=-1)
        ax.set(xlabel=f"output of {name}", xlim=(-0.15, 1.15), ylim=(-0.15, 1.15))
    axes[0].set_ylabel("output of the deep networks")
    return fig


def diagonals(x: Array, y: Array) -> Figure:
    """XOR's two classes, as two segments that cross."""
    fig, ax = figure(size=(4.8, 2.8))
    ax.plot(*x[y == 1].T, color=COLOURS["blue"])
    ax.plot(*x[y == 0].T, "--", color=COLOURS["red"])
    two_classes(ax, x, y, CLASSES)
    ax.plot(0.5, 0.5, "k*", ms=11, label="midpoint of both")
    ax.set(xlabel="$x_1$", ylabel="$x_2$")
    ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    fig.legend(loc="outside right center")
    return fig


def boundaries(x: Array, y: Array, nets: dict[str, Network]) -> Figure:
    """Each network's output around the unit square."""
    fig, axes = figure(1, len(nets), (7.5, 2.55), sharey=True)
    plane = Plane((-0.4, 1.4), (-0.4, 1.4))
    for ax, (name, net) in zip(axes, nets.items(), strict=True):
        outputs = net.predict(plane.points)
        plane.shade(ax, outputs)
        two_classes(ax, x, y, CLASSES)
        if np.abs(outputs - 0.5).max() < 0.01:
            ax.text(0.5, 0.5, "ŷ = ½\neverywhere", ha="center", va="center")
        ax.set(title=name, xlabel="$x_1$", xticks=[0, 1], yticks=[0, 1])
    axes[0].set_ylabel("$x_2$")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


def learning(
    x: Array, y: Array, net: Network, linear: Network, activation: str
) -> Figure:
    """The hidden activation, and its boundary beside a linear network's."""
    fig, (left, right) = figure(1, 2, (7.5, 3.2), width_ratios=[1, 2])
    z = np.linspace(-3, 3, 61)
    left.plot(z, z, "--", color=COLOURS["grey"], lw=1.2)
    left.plot(z, ACTIVATIONS[activation]().f(z), color="black")
    left.set(title=activation, xlabel="z", ylabel="f(z)", ylim=(-3, 3))
    left.set(xticks=[-3, 0, 3], yticks=[-3, 0, 3])

    plane = Plane((-1.6, 2.6), (-1, 1.5))
    plane.shade(right, net.predict(plane.points))
    # A linear network's scores at three points give its whole boundary.
    origin, across, up = linear.forward(np.eye(3, 2, -1))[:, 0]
    ends = np.array(plane.extent[:2])
    line = (origin + (across - origin) * ends) / (origin - up)
    right.plot(ends, line, "--", color=COLOURS["grey"], lw=1.2, label="identity")
    two_classes(right, x, y, CLASSES)
    correct = np.sum((net.predict(x)[:, 0] > 0.5) == y)
    right.set(title=f"{correct} of {len(y)} right", xlabel="x₁", ylabel="x₂")
    right.set(xticks=[-1, 0, 1, 2], yticks=[-1, 0, 1])
    fig.legend(loc="outside right center")
    return fig
