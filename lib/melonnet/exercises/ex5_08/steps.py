"""Your turn in 5.8: the update and the two errors, each with one right result."""

from functools import partial
from math import dist, exp

import numpy as np
from scipy.spatial.distance import cdist

from melonnet.core import SOM
from melonnet.core.layer import Array
from melonnet.study.practice import Task


def _map(rng: np.random.Generator, size: int) -> tuple[Array, Array]:
    """Random weights and the places of a grid that is wide or tall."""
    shape = rng.permutation([1 + size // 2, size + 2])
    places = np.indices(shape.tolist(), float).reshape(2, -1).T
    return rng.normal(size=(len(places), rng.integers(2, size + 3))), places


def my_update(
    w: Array, places: Array, sample: Array, eta: float, sigma: float
) -> Array:
    winner = np.linalg.norm(sample - w, axis=1).argmin()  # (A)
    gap = np.linalg.norm(places - places[winner], axis=1)
    share = np.exp(-(gap**2) / (2 * sigma**2))  # (B)
    return w + eta * share[:, None] * (sample - w)  # (C)


def _update_inputs(rng: np.random.Generator, size: int) -> tuple:
    w, places = _map(rng, size)
    return w, places, rng.normal(size=w.shape[1]), *rng.uniform([0.2, 1.1], [0.8, 2])


def _update(
    fault: str, w: Array, places: Array, sample: Array, eta: float, sigma: float
) -> Array:
    """The update unit by unit, with one fault or none."""
    choose = max if fault == "furthest" else min
    winner = choose(range(len(w)), key=lambda h: dist(sample, w[h]))
    space, new = w if fault == "weights" else places, w.copy()
    for h in [winner] if fault == "alone" else range(len(w)):
        gap = dist(space[h], space[winner]) ** (1 if fault == "no square" else 2)
        share = exp(-gap / ((1 if fault == "no two" else 2) * sigma**2))
        move = eta * share * (sample - w[winner if fault == "same" else h])
        new[h] += -move if fault == "away" else move
    return new - w if fault == "change" else new


UPDATE = Task(
    inputs=_update_inputs,
    solution=my_update,
    reference=partial(_update, ""),
    hints=[
        "There are two distances. (A) compares the sample with the rows of `w`, and "
        "(B) compares the rows of `places` with the winner's place.",
        "`np.linalg.norm(sample - w, axis=1)` holds the q distances of (A), and its "
        "`argmin()` is the winner.",
        "The shares have shape (q,), so use `share[:, None]` to multiply `sample - w`.",
    ],
    mistakes={
        "You measured the neighbourhood between weight vectors. (B) uses the units' "
        "places on the grid.": partial(_update, "weights"),
        "Only the winner moved, so nothing orders the grid. Every unit moves, by its "
        "share K.": partial(_update, "alone"),
        "The distance in (B) is squared.": partial(_update, "no square"),
        "The denominator in (B) is 2σ², not σ².": partial(_update, "no two"),
        "Your winner is the furthest unit. It should be the nearest.": partial(
            _update, "furthest"
        ),
        "Every unit moved along the winner's direction x − w_c. Each should move "
        "along its own, x − w_h.": partial(_update, "same"),
        "The units moved away from the sample. Add (C) to the weights, with x − w_h "
        "in that order.": partial(_update, "away"),
        "You returned the change Δw. Add it to the weights.": partial(
            _update, "change"
        ),
    },
)


def my_errors(w: Array, places: Array, x: Array) -> tuple[float, float]:
    distances = np.linalg.norm(x[:, None] - w, axis=2)  # (m, q)
    order = distances.argsort(axis=1)
    steps = np.abs(places[order[:, 0]] - places[order[:, 1]])  # down and across
    return distances.min(axis=1).mean(), np.mean(steps.max(axis=1) > 1)


def _error_inputs(rng: np.random.Generator, size: int) -> tuple:
    w, places = _map(rng, size)
    return w, places, rng.normal(size=(4 * size + rng.integers(2), w.shape[1]))


def library_errors(w: Array, places: Array, x: Array) -> tuple[float, float]:
    """The two errors as the library measures them."""
    rows, columns = places[-1].astype(int) + 1
    som = SOM(rows, columns, x, seed=0)
    som.weights[:] = w
    return som.quantisation_error(x), som.topographic_error(x)


def _wrong_errors(fault: str, w: Array, places: Array, x: Array) -> tuple[float, float]:
    distances = cdist(x, w)
    first, second = distances.argsort(axis=1)[:, :2].T
    nearest = distances.min(axis=0 if fault == "units" else 1)
    gaps = np.linalg.norm(places[first] - places[second], axis=1)
    apart = float(np.mean(gaps > (1 if fault == "corner" else 1.5)))
    return (
        np.mean(nearest ** (2 if fault == "squared" else 1)),
        {"touching": 1 - apart, "percent": 100 * apart}.get(fault, apart),
    )


ERRORS = Task(
    inputs=_error_inputs,
    solution=my_errors,
    reference=library_errors,
    outputs=("quantisation", "topographic"),
    hints=[
        "Start from the distance between every sample and every unit's weights, an "
        "array of shape (m, q).",
        "`argsort(axis=1)` lists each sample's units from the nearest. Two units "
        "touch if their rows differ by at most 1, and so do their columns.",
    ],
    mistakes={
        "You averaged the squared distances. Take the square root of each "
        "first.": partial(_wrong_errors, "squared"),
        "You found each unit's nearest sample. Find each sample's nearest "
        "unit.": partial(_wrong_errors, "units"),
        "Units that meet at a corner also touch. Their distance on the grid is "
        "√2.": partial(_wrong_errors, "corner"),
        "You counted the samples whose two units touch. The error counts the "
        "others.": partial(_wrong_errors, "touching"),
        "Return the topographic error as a fraction, not a percentage.": partial(
            _wrong_errors, "percent"
        ),
    },
)
