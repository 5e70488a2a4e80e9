"""Your turn in 5.8: a whole SOM, judged by the map that it makes."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from melonnet.core import SOM
from melonnet.core.layer import Array
from melonnet.data.datasets import watermelon_alpha
from melonnet.exercises.ex5_08 import grids
from melonnet.exercises.ex5_08.steps import library_errors, my_update
from melonnet.language import _
from melonnet.study.practice import Experiment, Verdict, call, mistake, numbers, right

GOAL = (0.4, 0.2)  # the largest quantisation and topographic errors on the melons
TRIES = 3  # a sound method can still end with a fold after an unlucky start

FAR = (
    "The weights have moved far outside the data. Start them near the samples, keep "
    "η below 1, and move each unit towards the sample."
)
NO_ORDER = (
    "The map has no order: neighbours on the grid are far apart in the data. Start "
    "with σ at about half the grid's side, and return the weights after training."
)
LOOSE = (
    "The map is in order, but too far from the samples. Let σ fall to about 0.5 while "
    "η is still large enough to move the units, or train for longer."
)
ONLY_MELONS = (
    "The map of the melons is good, but the map of other samples is not. Learn the "
    "weights from the argument x, on the grid that places describes."
)


def my_som(x: Array, places: Array, rng: np.random.Generator) -> Array:
    w = rng.normal(size=(len(places), x.shape[1]))
    order = np.concatenate([rng.permutation(len(x)) for epoch in range(50)])
    etas = np.linspace(0.5, 0.01, len(order))
    sigmas = np.linspace((places.max() + 1) / 2, 0.5, len(order))
    for k, eta, sigma in zip(order, etas, sigmas, strict=True):
        w = my_update(w, places, x[k], eta, sigma)
    return w


def _standardised(x: Array) -> Array:
    return (x - x.mean(axis=0)) / x.std(axis=0)


def _train(
    answer: Any, som: SOM, x: Array, goal: tuple[float, float]
) -> tuple[float, float]:
    """Put the answer's weights in `som`, and return their two errors."""
    for _try in range(TRIES):
        result = call(answer, som.rng.permutation(x), som.places, som.rng)
        som.weights[:] = numbers(result, "w", som.weights.shape)
        errors = library_errors(som.weights, som.places, x)
        if np.all(np.less_equal(errors, goal)):
            break
    return errors


def _maps_a_bent_sheet(answer: Any, rng: np.random.Generator) -> bool:
    """Whether it does about as well as a loose map on three inputs and a 4 × 6 grid.

    An even net that has learnt nothing covers the melons well enough, but not this.
    """
    along, across = np.indices((6, 4)).reshape(2, -1) + rng.normal(0, 0.2, (2, 24))
    angle = 0.75 * along
    sheet = np.column_stack([np.cos(angle), np.sin(angle), 0.5 * across])
    x = 1.5 * (sheet - sheet.mean(axis=0)) @ np.linalg.qr(rng.normal(size=(3, 3))).Q
    som = SOM(4, 6, x, rng)
    som.train_batch(x, epochs=20, sigma=(3, 1), progress=False)
    goal = (1.15 * som.quantisation_error(x), 0.3)
    return bool(np.all(np.less_equal(_train(answer, som, x, goal), goal)))


def _judge(answer: Any, rng: np.random.Generator) -> Verdict:
    raw, y = watermelon_alpha()
    x = _standardised(raw)
    som = SOM(5, 5, x, rng)
    quantisation, topographic = _train(answer, som, x, GOAL)
    detail = _(
        "On the melons, your quantisation error is {quantisation:.2f} and your "
        "topographic error is {topographic:.0%}."
    ).format(quantisation=quantisation, topographic=topographic)

    def draw() -> tuple[Figure, str]:
        description = _(
            "Left: your net over the numbered melons. Right: your grid, with each "
            "melon on its winner, shaded dark where neighbouring units are far apart."
        )
        return grids.net_and_grid(som, grids.melon_samples(x, y)), description

    if np.abs(som.weights).max() > 10:
        return mistake(FAR)
    if topographic > GOAL[1]:
        return mistake(NO_ORDER, detail, draw)
    if quantisation > GOAL[0]:
        return mistake(LOOSE, detail, draw)
    if not _maps_a_bent_sheet(answer, rng):
        return mistake(ONLY_MELONS, detail, draw)
    return right(_("Your map fits the samples and is in order.") + f"\n{detail}", draw)


def _by_batches(
    sigmas: tuple[float, float], x: Array, places: Array, rng: np.random.Generator
) -> Array:
    w = rng.random((len(places), x.shape[1]))
    for sigma in np.geomspace(*sigmas, 30):
        gaps = cdist(places, places[cdist(x, w).argmin(axis=1)])
        share = np.exp(-(gaps**2) / (2 * sigma**2))
        w = share @ x / share.sum(axis=1, keepdims=True)
    return w


def _untrained(
    scale: float, x: Array, places: Array, rng: np.random.Generator
) -> Array:
    return rng.normal(0, scale, (len(places), x.shape[1]))


def _even_net(x: Array, places: Array, rng: np.random.Generator) -> Array:
    w = np.zeros((len(places), x.shape[1]))
    w[:, :2] = x.min(axis=0)[:2] + places / places[-1] * np.ptp(x, axis=0)[:2]
    return w


TRAINING = Experiment(
    judge=_judge,
    solution=my_som,
    also_right=[partial(_by_batches, (3, 0.4))],
    hints=[
        "Start from random weights. In each epoch, call `my_update` once for every "
        "sample, in a new random order.",
        r"A wide neighbourhood finds the order, and a narrow one then fits the detail. "
        r"So $\sigma$ must start large and end small.",
        r"Let $\sigma$ fall from half the grid's side to 0.5, and $\eta$ from 0.5 to "
        "0.01. `np.linspace` gives a value for each update.",
    ],
    mistakes={
        FAR: partial(_untrained, 100),
        NO_ORDER: partial(_untrained, 1),
        LOOSE: partial(_by_batches, (2.5, 2.5)),
        ONLY_MELONS: _even_net,
    },
)
