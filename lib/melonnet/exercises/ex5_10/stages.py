"""What a list of layers does to one image: the shapes, the work, and a diagram."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from melonnet.core import Conv, Dense, Flatten, Layer, MaxPool
from melonnet.core.layer import Shape
from melonnet.exercises.ex5_10.networks import network
from melonnet.study.figures import COLOURS, figure
from melonnet.study.plots.diagram import arrow, canvas


class Stage(NamedTuple):
    """One layer's output for one image. `Conv(pool=2)` makes two stages."""

    layer: Layer
    shape: Shape  # (maps, height, width) or (neurons,)
    products: int  # multiplications by a weight


class Misfit(ValueError):
    """Layer `number`, counted from 1, cannot take the output of the stages before."""

    def __init__(self, number: int, before: Shape) -> None:
        super().__init__(number, before)
        self.number, self.before = number, before


def parameters(layers: Sequence[Layer]) -> int:
    return sum(prod(shape) for layer in layers for shape in layer.shapes.values())


def stages(layers: Sequence[Layer]) -> list[Stage]:
    """Pass blank images through a copy of the layers."""
    x, found = np.zeros((2, 28, 28), np.float32), list[Stage]()
    for number, layer in enumerate(network(copy.deepcopy(list(layers)), 0).layers, 1):
        before = found[-1].shape if found else (28, 28)
        if isinstance(layer, Dense) and len(before) != 1:
            raise Misfit(number, before)
        try:
            x = layer.forward(x)
        except (ValueError, IndexError) as error:
            raise Misfit(number, before) from error
        shape = (x.shape[1], x.shape[0], x.shape[2]) if x.ndim == 4 else x.shape[1:]
        if isinstance(layer, Conv):
            filters, _, k, _ = layer.shapes["w"]
            rows, columns = before[1] - k + 1, before[2] - k + 1
            products = rows * columns * parameters([layer])
            found.append(Stage(layer, (filters, rows, columns), products))
            if layer.pool > 1:
                found.append(Stage(MaxPool(layer.pool), shape, 0))
        else:
            found.append(Stage(layer, shape, parameters([layer])))
    return found


def diagram(layers: Sequence[Layer]) -> Figure:
    """A stack of squares for each set of maps, and a column for each dense layer."""
    first, *others = stages(layers)
    shown = [first]
    for stage in others:
        is_new = stage.shape != shown[-1].shape or isinstance(stage.layer, Conv | Dense)
        if is_new and not isinstance(stage.layer, Flatten):
            shown.append(stage)
    fig, ax = figure(size=(7.5, 2.5))
    spans, left = [], 0.0
    for stage in shown:
        draw = _maps if len(stage.shape) == 3 else _neurons
        spans.append((left, right := left + draw(ax, left, stage.shape)))
        left = right + 17
    size = min(8.5, 2600 / right)
    for (start, end), stage in zip(spans, shown, strict=True):
        label = "{}@{}×{}".format(*stage.shape) if stage.shape[1:] else stage.shape[0]
        ax.text((start + end) / 2, -29, str(label), ha="center", va="top", size=size)
    for ((_, start), (end, _)), stage in zip(pairwise(spans), shown[1:], strict=True):
        arrow(ax, (start, 0), (end, 0), COLOURS["grey"], gap=3)
        ax.text((start + end) / 2, 28, _action(stage.layer), ha="center", size=size)
    canvas(ax, (-3, right + 5), (-38, 42))
    ax.set_aspect("equal")
    return fig


def _action(layer: Layer) -> str:
    if isinstance(layer, Conv):
        return "convolution\n{2}×{3}".format(*layer.shapes["w"])
    return {MaxPool: "pooling", Dense: "dense"}.get(type(layer), type(layer).__name__)


def _maps(ax: Axes, left: float, shape: Shape) -> float:
    """Draw up to 16 maps to scale, and return their width."""
    count, side, step = min(shape[0], 16), min(max(shape[1], 3), 36), 1.2
    extent = side + step * (count - 1)
    for k in range(count):
        corner = left + step * k, extent / 2 - side - step * k
        style = {"facecolor": "#dcebf5", "edgecolor": COLOURS["blue"]}
        ax.add_patch(Rectangle(corner, side, side, linewidth=0.7, **style))  # type: ignore[arg-type]
    return extent


def _neurons(ax: Axes, left: float, shape: Shape) -> float:
    """Draw a column that is taller for more neurons, and return its width."""
    height = min(4.2 * shape[0] ** 0.5, 50)
    style = {"facecolor": "#fbe9d0", "edgecolor": COLOURS["orange"]}
    ax.add_patch(Rectangle((left, -height / 2), 4, height, **style))  # type: ignore[arg-type]
    return 4
