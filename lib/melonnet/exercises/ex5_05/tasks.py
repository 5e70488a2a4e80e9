"""The tasks of exercise 5.5: the steps of Your turn, and practice with batches."""

from functools import partial
from typing import Any

import numpy as np

from melonnet.core import SGD, mlp, train
from melonnet.data.datasets import watermelon
from melonnet.exercises.ex5_05.encoding import ENCODING
from melonnet.exercises.ex5_05.weights import NAMES, network, unpacked
from melonnet.exercises.ex5_05.your_turn import (
    ACCUMULATED,
    COMPARISON,
    PREDICT,
    STANDARD,
    START,
)
from melonnet.study.practice import Prediction, Task


def _epochs_on_doubled_data() -> str:
    x, y = watermelon()
    once, twice = (
        train(
            mlp([19, 5, 1], seed=0),
            np.tile(x, (copies, 1)),
            np.tile(y, copies),
            SGD(1.0),
            epochs=2000,
            target=0.04,
        ).epochs_to(0.04)
        for copies in (1, 2)
    )
    return ["half as many", "the same", "twice as many"][
        round(np.log2(twice / once).item()) + 1
    ]


def _network_and_batch(rng: np.random.Generator, size: int, m: int) -> tuple:
    d, q, l = size + 1, size + 2, size
    x, y = rng.normal(size=(m, d)).round(1), rng.integers(2, size=(m, l)) * 1.0
    shapes = [(d, q), (q,), (q, l), (l,)]
    weights = (rng.uniform(-1, 1, shape).round(1) for shape in shapes)
    return x, y, *weights, round(rng.uniform(0.3, 0.9), 1)


def accumulated_step(
    x: np.ndarray,
    y: np.ndarray,
    v: np.ndarray,
    gamma: np.ndarray,
    w: np.ndarray,
    theta: np.ndarray,
    eta: float,
) -> tuple:
    m = len(x)
    b = np.tanh(x @ v - gamma)  # (m, q)
    y_hat = 1 / (1 + np.exp(-(b @ w - theta)))  # (m, l)
    g = y_hat * (1 - y_hat) * (y - y_hat)  # (5.10), one row for each sample
    e = (1 - b**2) * (g @ w.T)  # (5.15) with the slope of tanh
    return (
        v + eta * x.T @ e / m,  # the matrix product sums over the samples
        gamma - eta * e.mean(axis=0),
        w + eta * b.T @ g / m,
        theta - eta * g.mean(axis=0),
    )


def _library_step(
    x: np.ndarray, y: np.ndarray, *rest: np.ndarray, size: int = 0
) -> tuple:
    *weights, eta = rest
    net = network(weights, "tanh")
    train(net, x, y, SGD(eta), epochs=1, batch_size=size or None, sampling="in_order")
    return unpacked(net)


def _wrong_step(x: np.ndarray, y: np.ndarray, *rest: np.ndarray, fault: str) -> tuple:
    v, gamma, w, theta, eta = rest
    rate = eta if fault == "sum" else eta / len(x)
    b = np.tanh(x @ v - gamma)
    y_hat = 1 / (1 + np.exp(theta - b @ w))
    g = y_hat * (1 - y_hat) * (y - y_hat)
    new_w = w + rate * b.T @ g
    slope = {"sigmoid": b * (1 - b), "no slope": 1}.get(fault, 1 - b**2)
    e = slope * (g @ (new_w if fault == "early" else w).T)
    sign = rate if fault == "sign" else -rate
    return v + rate * x.T @ e, gamma + sign * e.sum(0), new_w, theta + sign * g.sum(0)


def minibatch_epoch(
    x: np.ndarray,
    y: np.ndarray,
    v: np.ndarray,
    gamma: np.ndarray,
    w: np.ndarray,
    theta: np.ndarray,
    eta: float,
    size: int,
    lam: float,
) -> tuple:
    keep = 1 - 2 * eta * (1 - lam)  # the penalty shrinks every parameter
    for start in range(0, len(x), size):
        xs, ys = x[start : start + size], y[start : start + size]
        b = 1 / (1 + np.exp(-(xs @ v - gamma)))
        y_hat = 1 / (1 + np.exp(-(b @ w - theta)))
        g = y_hat * (1 - y_hat) * (ys - y_hat)
        e = b * (1 - b) * (g @ w.T)
        rate = eta * lam / len(xs)  # the last batch may be short
        v, gamma = keep * v + rate * xs.T @ e, keep * gamma - rate * e.sum(axis=0)
        w, theta = keep * w + rate * b.T @ g, keep * theta - rate * g.sum(axis=0)
    return v, gamma, w, theta


def _library_epoch(x: np.ndarray, y: np.ndarray, *rest: Any, fault: str = "") -> tuple:
    *weights, eta, size, lam = rest
    net = network(weights)
    shrunk = [np.full(p.size, p.ndim == 2 or fault != "thresholds") for p in weights]
    penalty = (1 if fault == "two" else 2) * (1 - lam) * np.concatenate(shrunk)
    for start in range(0, len(x) - (size - 1 if fault == "dropped" else 0), size):
        rows = slice(start, start + size)
        share = len(x[rows]) / size if fault == "short" else 1
        grad = net.gradient(x[rows], y[rows]) * share * (1 if fault == "lam" else lam)
        net.params -= eta * (grad + penalty * net.params)
    return unpacked(net)


TASKS = {
    "p": ENCODING,
    "q": START,
    "r": PREDICT,
    "s": STANDARD,
    "t": ACCUMULATED,
    "w": COMPARISON,
    "a": Prediction(
        outcome=_epochs_on_doubled_data,
        why="**The same.** Doubling the rows doubles both the sum and the $m$ in "
        "(5.16), so $E$, its gradient and every update are unchanged. Each epoch just "
        "costs twice as much. Standard BP would make twice as many updates in an "
        "epoch, and need about half as many epochs. Large data sets are full of near "
        "copies, which is why they favour standard BP.",
        hints=[
            "How many updates does accumulated BP make in one epoch, before and after?",
            "Write out (5.16) for the 34 rows. What happens to the sum, and to $m$?",
        ],
        mistakes={
            "half as many": "That is true of standard BP, which now makes twice as "
            "many updates in an epoch. Accumulated BP still makes one, on a mean.",
            "twice as many": "Each epoch takes twice the arithmetic, but the question "
            "counts epochs. Is the mean gradient any different?",
        },
    ),
    "b": Task(
        inputs=lambda rng, size: _network_and_batch(
            rng, size, size + int(rng.integers(3, 6))
        ),
        solution=accumulated_step,
        reference=_library_step,
        outputs=NAMES,
        hints=[
            "Keep one row for each sample: `b` and `e` are (m, q), and `g` is (m, l).",
            "Only the hidden slope changes. In (5.15), $b_h(1 - b_h)$ becomes "
            "$1 - b_h^2$.",
            "`b.T @ g` is $\\sum_k b_h g_j$ for every $h$ and $j$ at once. Divide by "
            "$m$ for the mean.",
        ],
        mistakes={
            **{
                diagnosis: partial(_wrong_step, fault=fault)
                for fault, diagnosis in {
                    "sum": "You summed over the samples. (5.16) is a mean: your step "
                    "is m times too long.",
                    "sigmoid": "b(1 − b) is the sigmoid's slope. For tanh, use 1 − b².",
                    "no slope": "e lacks the slope of the hidden unit, 1 − b².",
                    "early": "You computed e from the new w. Find g and e first, and "
                    "only then update.",
                    "sign": "The thresholds moved the wrong way. They are subtracted, "
                    "so (5.12) and (5.14) carry a minus sign.",
                }.items()
            },
            "You updated after each sample, which is standard BP. Accumulated BP "
            "makes one update, from the mean.": partial(_library_step, size=1),
        },
    ),
    "c": Task(
        inputs=lambda rng, size: (
            *_network_and_batch(rng, size, int(rng.integers(size + 3, 4 * size + 4))),
            size + 1,
            round(rng.uniform(0.6, 0.95), 2),
        ),
        solution=minibatch_epoch,
        reference=_library_epoch,
        outputs=NAMES,
        hints=[
            "Loop over `range(0, m, size)`. A slice that runs past the end is just "
            "shorter.",
            "For any parameter $p$, the gradient of (5.17) is $\\lambda$ times the "
            "batch's mean gradient, plus $2(1 - \\lambda)p$.",
            "So $p$ becomes $(1 - 2\\eta(1 - \\lambda))\\,p$, plus $\\lambda$ times "
            "the usual mean update.",
        ],
        mistakes={
            diagnosis: partial(_library_epoch, fault=fault)
            for fault, diagnosis in {
                "thresholds": "You penalised only v and w. The sum in (5.17) runs over "
                "the thresholds too.",
                "two": "The derivative of (1 − λ)p² is 2(1 − λ)p. The 2 is missing.",
                "lam": "In (5.17) the error term is multiplied by λ, and so is its "
                "gradient.",
                "dropped": "You skipped the last, shorter batch.",
                "short": "You divided the last batch by `size`, but it has fewer rows.",
            }.items()
        },
    ),
}
