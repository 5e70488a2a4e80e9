"""Figures for exercise 5.2."""

import numpy as np
from matplotlib.figure import Figure
from scipy.special import expit

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import melons, two_classes
from melonnet.study.plots.plane import Plane

LOSSES = {"cross-entropy": ("blue", "-", "o"), "squared error": ("red", "--", "s")}


def neuron(x: Array, y: Array, w: Array, theta: float, title: str) -> Figure:
    """The neuron's output over the plane, and each melon's place on the sigmoid."""
    fig, (left, right) = figure(1, 2, (7.5, 3.5))
    plane = Plane((0.2, 0.8), (0, 0.5))
    plane.shade(left, expit(plane.points @ w - theta))
    melons(left, x, y)
    left.set(title="output ŷ: orange 0, white ½, blue 1", xticks=[0.2, 0.5, 0.8])
    left.set(yticks=[0, 0.25, 0.5])

    z, scores = np.linspace(-8, 8, 81), np.clip(x @ w - theta, -7.8, 7.8)
    right.plot(z, expit(z), color="black", lw=1.2)
    right.axvline(0, color=COLOURS["grey"], lw=0.8, ls=":")
    right.vlines(scores, y, expit(scores), color="#bbbbbb", lw=1)
    two_classes(right, np.column_stack([scores, y]), y, ("bad melon", "good melon"))
    right.set(xlabel="score z", ylabel="output ŷ and label y", title=title)
    right.set(xlim=(-8.3, 8.3), xticks=[-8, 0, 8], yticks=[0, 0.5, 1])
    fig.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


def losses(z: Array, errors: list[Array], slopes: list[Array]) -> Figure:
    """Each loss of a good melon, and the size of its slope, against the score."""
    fig, axes = figure(1, 3, (7.5, 2.8), sharex=True)
    for ax, error, slope, name in zip(axes, errors, slopes, LOSSES, strict=False):
        colour, dashes, _ = LOSSES[name]
        ax.plot(z, error, dashes, color=COLOURS[colour])
        ends = [0, len(z) * 3 // 5]
        ax.plot(z[ends], error[ends], ":o", color="black", lw=1, ms=3, label="a chord")
        ax.set(title=name, ylabel="$E_k$")
        axes[2].plot(z, np.abs(slope), dashes, color=COLOURS[colour], label=name)
    axes[0].legend()
    axes[2].set(title="size of the gradient", ylabel="$|dE_k / dz|$", ylim=(0, 1.4))
    axes[2].set_yticks([0, 0.5, 1])
    axes[2].legend(loc="upper right")
    fig.supxlabel("score z of a good melon (wrong ← 0 → right)", size="medium")
    return fig


def escape(thresholds: Array, waits: list[Array], limit: int) -> Figure:
    """Epochs needed from each starting threshold; infinite ones sit at the limit."""
    fig, ax = figure(size=(6.8, 3.1))
    for wait, (name, (colour, dashes, marker)) in zip(
        waits, LOSSES.items(), strict=True
    ):
        ax.plot(thresholds, wait, dashes + marker, color=COLOURS[colour], label=name)
        if (stuck := thresholds[np.isinf(wait)]).size:
            label = f"not there after\n{limit:,} epochs"
            ax.plot(stuck, 0 * stuck + limit, "^", color=COLOURS[colour], label=label)
    ax.set(xlabel="starting threshold θ", ylabel="epochs needed", yscale="log")
    fig.legend(loc="outside right center")
    return fig
