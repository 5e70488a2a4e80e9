"""Figures for exercise 5.1."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from melonnet.core import Network
from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import two_classes
from melonnet.study.plots.plane import Plane

CLASSES = ("class 0", "class 1")
SQUARE = Plane((-0.4, 1.4), (-0.4, 1.4))
BLUE, RED, GREY = COLOURS["blue"], COLOURS["red"], COLOURS["grey"]

Runs = Sequence[tuple[Array, Array]]  # a perceptron's weights and its mistakes


def depths(x: Array, outputs: Mapping[str, Mapping[int, Array]]) -> Figure:
    """For each activation, the outputs of networks with several depths."""
    fig, axes = figure(1, len(outputs), (7.5, 2.9))
    for ax, (name, by_depth) in zip(axes, outputs.items(), strict=True):
        for (depth, output), dashes in zip(
            by_depth.items(), ["-", "--", "-."], strict=True
        ):
            ax.plot(x, output, dashes, label=f"hidden layers: {depth}")
        ax.set(title=name, xlabel="input x", ylabel="output")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def classifiers(panels: Mapping[str, tuple[Array, Array, Array]]) -> Figure:
    """For each title: the points, their labels and the outputs on `SQUARE`."""
    fig, axes = figure(1, len(panels), (7.5, 2.7), sharey=True)
    for ax, (title, (x, y, outputs)) in zip(axes, panels.items(), strict=True):
        SQUARE.shade(ax, outputs)
        two_classes(ax, x, y, CLASSES)
        if np.abs(outputs - 0.5).max() < 0.01:
            ax.text(0.5, 0.5, "ŷ = ½\neverywhere", ha="center", va="center")
        ax.set(title=title, xlabel="x₁", xticks=[0, 1], yticks=[0, 1])
    axes[0].set_ylabel("x₂")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


def boundaries(x: Array, y: Array, nets: Mapping[str, Network]) -> Figure:
    """Each network's output around the unit square."""
    return classifiers(
        {k: (x, y, net.predict(SQUARE.points)) for k, net in nets.items()}
    )


def one_model(
    nets: Sequence[Network], collapsed: Sequence[Array], fits: Sequence[Array]
) -> Figure:
    """Each start's hidden and collapsed weights: linear output first, then sigmoid."""
    fig, (left, right) = figure(1, 2, (7.5, 3.2))
    kinds = [
        ("linear output", "linear regression", "o", COLOURS["green"]),
        ("sigmoid output", "logistic regression", "^", COLOURS["purple"]),
    ]
    for net, u, fit, kind in zip(nets, collapsed, fits, kinds, strict=True):
        output, model, marker, colour = kind
        v = net.layers[0].params["w"][..., 0]
        left.plot(*v.T, marker, color=colour, ms=5, label=output)
        right.plot(*u.T[:2], marker, color=colour, ms=6)
        right.plot(*fit[:2], "o", color="black", mfc="none", ms=15)
        label = f"{model}\n({fit[0]:.2f}, {fit[1]:.2f})"
        right.annotate(label, fit[:2], (14, 0), textcoords="offset points", va="center")
    left.set(title="the first hidden neuron", xlabel="v₁₁", ylabel="v₂₁")
    right.set(title="the collapsed network", xlabel="u₁ (density)", ylabel="u₂ (sugar)")
    right.update_datalim([(-0.5, 0), (6, 14)])
    fig.legend(loc="outside lower center", ncols=2)
    return fig


def perceptron(corners: Array, on_and: Runs, on_xor: Runs) -> Figure:
    """A line for AND, the reason that XOR has none, and the mistakes on both."""
    fig, (left, middle, right) = figure(1, 3, (7.5, 2.8), width_ratios=[1, 1, 1.5])
    w = on_and[0][0]
    SQUARE.shade(left, 0.5 + 5 * (SQUARE.points @ w[:2] - w[2]) / np.hypot(*w[:2]))
    two_classes(left, corners, corners.prod(axis=1), CLASSES)

    labels = corners.sum(axis=1) % 2
    middle.plot(*corners[labels == 1].T, color=BLUE, lw=1)
    middle.plot(*corners[labels == 0].T, "--", color=RED, lw=1)
    two_classes(middle, corners, labels, CLASSES)
    middle.plot(0.5, 0.5, "k*", ms=11, label="midpoint of both classes")
    for ax, name in [(left, "AND"), (middle, "XOR")]:
        ax.set(title=name, xlabel="x₁", ylabel="x₂", xticks=[0, 1], yticks=[0, 1])
        ax.set(xlim=SQUARE.extent[:2], ylim=SQUARE.extent[2:])

    for runs, name, dashes in [(on_and, "AND", "-"), (on_xor, "XOR", "--")]:
        mean = np.mean([run[1] for run in runs], axis=0)
        right.plot(np.arange(len(mean)) + 1, mean, dashes, color="black")
        right.text(len(mean), mean[-1] + 0.2, name, ha="right")
    right.set(title="mean of all the starts", xlabel="epoch", ylim=(-0.2, 4.6))
    right.set(ylabel="mistakes in the epoch", yticks=range(5))
    fig.legend(*middle.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def approximation(x: Array, wanted: Array, hidden: Array, output: Array) -> Figure:
    """The hidden neurons' outputs, and their weighted sum beside the wanted curve."""
    fig, (left, right) = figure(1, 2, (7.5, 3.0), width_ratios=[1, 1.5])
    left.plot(x, hidden / np.abs(hidden).max(), color=GREY, lw=0.9)
    left.set(title="the hidden neurons", xlabel="x", ylabel="output ÷ largest output")
    left.set(yticks=[-1, 0, 1], ylim=(-1.05 if hidden.min() < 0 else -0.05, 1.05))
    right.plot(x, wanted, "--", color="black", lw=1.2, label="wanted")
    right.plot(x, output, color=BLUE, label="network")
    gap = np.abs(output - wanted).max()
    right.set(title=f"largest gap: {gap:.3f}", xlabel="x", ylabel="output")
    right.set(ylim=(-0.8, 2.2), yticks=[0, 1, 2])
    right.legend(loc="upper left")
    return fig
