"""Figures for exercise 5.2."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from melonnet.core import BinaryCrossEntropy
from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.common import melons, two_classes
from melonnet.study.plots.plane import Plane
from melonnet.study.plots.runs import log_axis

MELONS = Plane((0.2, 0.8), (0, 0.5))
LOSSES = {"cross-entropy": ("blue", "-", "o"), "squared error": ("red", "--", "s")}


def _plane(ax: Axes, x: Array, y: Array, w: Array, theta: float) -> None:
    MELONS.shade(ax, expit(MELONS.points @ w - theta))
    melons(ax, x, y)
    ax.set(xticks=[0.2, 0.5, 0.8], yticks=[0, 0.25, 0.5])


def log_odds(sums: Array, y_hat: Array, log_odds: Array, theta: float) -> Figure:
    """The output and the log-odds of each melon, against its weighted sum."""
    fig, axes = figure(1, 2, (7.5, 2.9))
    panels = [(y_hat, "output ŷ", 0.5), (log_odds, "ln (ŷ / (1 − ŷ))", 0)]
    for ax, (values, name, middle) in zip(axes, panels, strict=True):
        ax.axvline(theta, color=COLOURS["grey"], lw=0.8, ls="--", label="threshold θ")
        ax.axhline(middle, color="0.85", lw=0.8)
        ax.plot(sums, values, "o", ms=5, label="a melon")
        ax.set(xlabel="weighted sum wᵀx", ylabel=name)
    axes[0].legend(loc="lower right")
    return fig


def two_fits(x: Array, y: Array, yours: tuple, logistic: tuple) -> Figure:
    """Two boundaries among the melons, each given as (w, θ)."""
    fig, ax = figure(size=(6.4, 3.2))
    _plane(ax, x, y, *yours)
    ax.plot([], [], color="black", lw=1.2, label="your neuron")
    (w1, w2), theta = logistic
    ends, green = np.array(MELONS.extent[:2]), COLOURS["green"]
    line = (theta - w1 * ends) / w2
    ax.plot(ends, line, ls=(0, (2, 2)), lw=3, color=green, label="logistic regression")
    fig.legend(loc="outside right center")
    return fig


def neuron(x: Array, y: Array, w: Array, theta: float) -> Figure:
    """The neuron's output over the plane, and each melon's place on the sigmoid."""
    fig, (left, right) = figure(1, 2, (7.5, 3.5))
    _plane(left, x, y, w, theta)
    left.set(title="output ŷ: orange 0, white ½, blue 1")

    scores = x @ w - theta
    hits, loss = np.sum((scores > 0) == y), BinaryCrossEntropy().terms(scores, y).mean()
    title = f"{hits} of {len(y)} right, cross-entropy {loss:.3f}"
    z, scores = np.linspace(-8, 8, 81), np.clip(scores, -7.8, 7.8)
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
        ax.set(title=name, ylabel="error of the melon")
        axes[2].plot(z, np.abs(slope), dashes, color=COLOURS[colour], label=name)
    axes[0].legend()
    axes[2].set(title="size of the gradient", ylabel="|∂E/∂z|", ylim=(0, 1.4))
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
            label = f"not reached in\n{limit:,} epochs"
            ax.plot(stuck, 0 * stuck + limit, "^", color=COLOURS[colour], label=label)
    ax.set(xlabel="starting threshold θ", ylabel="epochs needed")
    log_axis(ax.yaxis)
    fig.legend(loc="outside right center")
    return fig
