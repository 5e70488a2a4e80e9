"""Figures for exercise 5.3."""

from itertools import product

import numpy as np
from matplotlib.figure import Figure

from melonnet.core.layer import Array
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.diagram import Point, arrow, canvas, node

FAINT = "#c8c8c8"
PATHS = [COLOURS["red"], COLOURS["green"], COLOURS["purple"]]


def paths() -> Figure:
    """Every path from v_ih to the error, with the derivative of each link."""
    fig, ax = figure(size=(7.5, 3.7))
    x, alpha, b, beta, y_hat, error = 0, 1.3, 3.2, 5.1, 7.0, 9.0
    rows, blue = (1.3, 0.0, -1.3), COLOURS["blue"]
    for (left, right), one, other in product([(x, alpha), (b, beta)], rows, rows):
        ax.plot([left, right], [one, other], color="#e4e4e4", lw=0.8, zorder=0)
    for row, first, last in [(rows[0], "1", "1"), (rows[2], "d", "q")]:
        ax.plot([alpha, b], [row, row], color="#e4e4e4", lw=0.8, zorder=0)
        node(ax, (x, row), f"$x_{first}$", FAINT, ink=COLOURS["grey"])
        node(ax, (alpha, row), rf"$\alpha_{last}$", FAINT, ink=COLOURS["grey"])
        node(ax, (b, row), f"$b_{last}$", FAINT, ink=COLOURS["grey"])
    for column, name in [(x, "$x_i$"), (alpha, r"$\alpha_h$"), (b, "$b_h$")]:
        node(ax, (column, 0), name, blue)
    arrow(ax, (x, 0), (alpha, 0), blue, "$x_i$")
    ax.text(0.62, -0.14, "$v_{ih}$", ha="center", va="top", size=13, color=blue)
    arrow(ax, (alpha, 0), (b, 0), blue, "$b_h(1-b_h)$")
    for row, j, colour in zip(rows, "1jl", PATHS, strict=True):
        out = rf"\hat{{y}}_{j}"
        node(ax, (beta, row), rf"$\beta_{j}$", colour)
        node(ax, (y_hat, row), f"${out}$", colour)
        arrow(ax, (b, 0), (beta, row), colour, f"$w_{{h{j}}}$")
        arrow(ax, (beta, row), (y_hat, row), colour, f"${out}(1-{out})$")
        arrow(ax, (y_hat, row), (error, 0), colour, f"${out}-y_{j}$")
    node(ax, (error, 0), "$E_k$", "black")
    for left, right, text in [
        (x, b - 0.1, "one path"),
        (b + 0.1, error, "one path through each output: add them up"),
    ]:
        ax.plot([left, right], [-1.85, -1.85], color=COLOURS["grey"], lw=1)
        ax.text((left + right) / 2, -1.95, text, ha="center", va="top")
    canvas(ax, (-0.4, 9.4), (-2.25, 1.8))
    return fig


def tangents(
    values: Array, errors: Array, at: Point, slopes: dict[str, float]
) -> Figure:
    """The error along one weight, and a line through `at` for each named slope."""
    fig, ax = figure(size=(6.8, 3.2))
    ax.plot(values, errors, color="black", lw=2.4, label="the error itself")
    styles = zip([*PATHS[:2], COLOURS["blue"]], [":", "-.", "--"], strict=True)
    for (name, slope), (colour, dashes) in zip(slopes.items(), styles, strict=True):
        line = at[1] + slope * (values - at[0])
        ax.plot(values, line, dashes, color=colour, label=name)
    ax.plot(*at, "o", color="black")
    ax.set(xlabel="weight $v_{21}$", ylabel="error $E_k$")
    fig.legend(loc="outside right center")
    return fig


def agreement(
    measured: Array, names: list[str], formulas: Array, misses: Array
) -> Figure:
    """Each formula's steps against the measured ones. The first is the right one."""
    fig, axes = figure(1, len(formulas), (7.5, 2.6), sharex=True, sharey=True)
    reach = 1.3 * np.abs(measured).max()
    for n, (ax, steps) in enumerate(zip(axes, formulas, strict=True)):
        ax.axline((0, 0), slope=1, color=COLOURS["grey"], lw=0.8, zorder=0)
        ax.plot(measured, steps, ".", ms=3, color=COLOURS["red" if n else "blue"])
        ax.set_title(f"{names[n]}\nerror {misses[n]:.1%}")
        ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
        ax.locator_params(nbins=3)
    axes[0].set_ylabel("step from the formula")
    fig.supxlabel("step from finite differences", size="medium")
    return fig
