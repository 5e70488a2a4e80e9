"""Judging a learner's BP: first its updates, then its training on the melons."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from melonnet.core import SGD, epochs_to, train
from melonnet.core.layer import Array
from melonnet.data.datasets import watermelon
from melonnet.exercises.ex5_05.solution import Rng, my_predict
from melonnet.exercises.ex5_05.weights import NAMES, network
from melonnet.language import _
from melonnet.study.practice import (
    Decided,
    Experiment,
    Verdict,
    call,
    mistake,
    numbers,
    right,
    same,
    several,
    wrong,
)

HIDDEN, RATE, GOAL = 5, 1.0, 0.01
EPOCHS = {"standard": 400, "accumulated": 17 * 400}

FROZEN = (
    "Every entry of your history is the same. Either nothing is updated, or `+=` "
    "changed the arrays that the list already holds. Store copies of them."
)
FAULTS = {
    "hidden": "v and gamma never change. The hidden layer must learn too, by (5.13) "
    "and (5.14).",
    "sign": "The thresholds move the wrong way. They are subtracted, so (5.12) and "
    "(5.14) carry a minus sign.",
    "uphill": "Every update has the wrong sign. g holds y − ŷ, so it is already minus "
    "the gradient: add η g b to w.",
    "early": "You computed e from the new w. Find g and e first, and only then update.",
    "slope": "e lacks the slope of the hidden unit, b(1 − b). See (5.15).",
    "sum": "You summed over the samples. (5.16) is a mean: your step is m times too "
    "long.",
}
SWAPPED = {
    "standard": "You make one update in an epoch. Standard BP makes one after every "
    "sample.",
    "accumulated": "You update after each sample, which is standard BP. Accumulated BP "
    "makes one update in an epoch, from the mean.",
}


def shapes_of(d: int, q: int, l: int) -> list[tuple[int, ...]]:
    return [(d, q), (q,), (q, l), (l,)]


def book_start(d: int, q: int, l: int, rng: Rng) -> list[Array]:
    return [rng.random(shape) for shape in shapes_of(d, q, l)]


def read_weights(weights: Any, d: int, q: int, l: int) -> list[Array]:
    return list(map(numbers, several(weights, *NAMES), NAMES, shapes_of(d, q, l)))


def _epoch(
    x: Array, y: Array, weights: Sequence[Array], eta: float, size: int, fault: str
) -> Sequence[Array]:
    """An epoch in batches of `size`, in order, with one of FAULTS or none."""
    for first in range(0, len(x), size):
        xs, ys = x[first : first + size], y[first : first + size]
        rate = {"sum": eta, "uphill": -eta / size}.get(fault, eta / size)
        b, y_hat = my_predict(xs, *weights)
        g = y_hat * (1 - y_hat) * (ys - y_hat)
        w = weights[2] + rate * b.T @ g if fault == "early" else weights[2]
        e = {"hidden": 0, "slope": 1}.get(fault, b * (1 - b)) * (g @ w.T)
        sign = 1 if fault == "sign" else -1
        steps = xs.T @ e, sign * e.sum(axis=0), b.T @ g, sign * g.sum(axis=0)
        weights = [p + rate * step for p, step in zip(weights, steps, strict=True)]
    return weights


def _variant(kind: str, fault: str = "", in_place: bool = False) -> Any:
    """An answer that starts as figure 5.8 does, and takes the samples in order."""

    def answer(x: Array, y: Array, q: int, eta: float, epochs: int, rng: Rng) -> list:
        history: list = [book_start(x.shape[1], q, y.shape[1], rng)]
        size = 1 if kind == "standard" else len(x)
        for _count in range(epochs):
            history.append(_epoch(x, y, history[-1], eta, size, fault))
        return [history[-1]] * len(history) if in_place else history

    return answer


def _history(
    answer: Any, x: Array, y: Array, q: int, eta: float, epochs: int, rng: Rng
) -> list[Array]:
    """The learner's four arrays, each with a leading axis of epochs + 1."""
    history = call(answer, x, y, q, eta, epochs, rng)
    if not isinstance(history, list | tuple) or len(history) != epochs + 1:
        message = _(
            "Return a list of epochs + 1 entries: (v, gamma, w, theta) at the start, "
            "and again after each epoch."
        )
        raise Decided(wrong(message))
    read_weights(history[-1], x.shape[1], q, y.shape[1])
    entries = (several(entry, *NAMES) for entry in history)
    return list(map(numbers, zip(*entries, strict=True), NAMES))


def _check_updates(kind: str, answer: Any, rng: Rng) -> None:
    """Follow two epochs on three samples, from the learner's own start."""
    x, y = rng.uniform(-1, 1, (3, 5)), rng.permuted([[0.0, 1.0]] * 3, axis=1)
    if kind == "standard":  # three copies of one sample, so that any order is right
        x, y = x[[0, 0, 0]], y[[0, 0, 0]]
    eta = rng.uniform(0.5, 0.9)
    history = list(zip(*_history(answer, x, y, 4, eta, 2, rng), strict=True))
    ours, other = (1, 3) if kind == "standard" else (3, 1)

    def follows(size: int, fault: str = "") -> bool:
        expected = (_epoch(x, y, before, eta, size, fault) for before in history[:-1])
        return same(history[1:], list(expected), 1e-6)

    if same(history[0], history[-1], 0):
        raise Decided(mistake(FROZEN))
    if follows(ours):
        return
    if follows(other):
        raise Decided(mistake(SWAPPED[kind]))
    for fault, diagnosis in FAULTS.items():
        if follows(ours, fault):
            raise Decided(mistake(diagnosis))
    expected = _epoch(x, y, history[0], eta, ours, "")
    pairs = zip(NAMES, history[1], expected, strict=True)
    names = [name for name, a, b in pairs if not same(a, b, 1e-6)] or NAMES
    message = _("Your updates of {names} differ from the book's (5.10) to (5.15).")
    raise Decided(wrong(message.format(names=", ".join(names))))


def _judge_training(kind: str, answer: Any, rng: Rng) -> Verdict:
    _check_updates(kind, answer, rng.spawn(1)[0])  # so both kinds get the same start
    x, labels = watermelon()
    y, epochs = labels[:, None].astype(float), EPOCHS[kind]
    history = _history(answer, x, y, HIDDEN, RATE, epochs, rng)
    errors = network(history).error(x, y)[1:]
    size = 1 if kind == "standard" else len(x)

    def draw() -> tuple[Any, str]:
        from melonnet.exercises.ex5_05.plots import beside_ours

        net = network([p[0] for p in history])
        options: Any = {"batch_size": size, "monitor": (x, y), "seed": 0}
        ours = train(net, x, y, SGD(RATE), epochs=epochs, **options).monitored
        description = _("Your training error by epoch, and ours from the same start.")
        return beside_ours(errors, ours, GOAL), description

    if errors[-1] > 4 * GOAL:  # a sound run can rest with one melon wrong, at 1/34
        message = _(
            "Your updates are right on three samples, but on the melons E ends at "
            "{error:.3f}. Is every sample used, and are the starting weights small?"
        )
        return wrong(message.format(error=errors[-1]), draw)
    needed = epochs_to(errors, GOAL)
    message = _(
        "Correct. At η = 1, E fell below {goal} after {epochs:.0f} epochs, which is "
        "{updates:.0f} updates."
    )
    if np.isinf(needed):
        message = _("Correct. From this start, E had fallen only to {error:.3f}.")
    updates = needed * len(x) / size
    figures = {"goal": GOAL, "epochs": needed, "updates": updates, "error": errors[-1]}
    return right(message.format(**figures), draw)


def training_step(kind: str, solution: Any, hints: list[str]) -> Experiment:
    (other,) = set(EPOCHS) - {kind}
    faults = [fault for fault in FAULTS if (fault, kind) != ("sum", "standard")]
    return Experiment(
        judge=partial(_judge_training, kind),
        solution=solution,
        hints=hints,
        also_right=[_variant(kind)],
        mistakes={
            FROZEN: _variant(kind, in_place=True),
            SWAPPED[kind]: _variant(other),
            **{FAULTS[fault]: _variant(kind, fault) for fault in faults},
        },
    )
