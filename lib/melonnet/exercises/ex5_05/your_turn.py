"""The steps of exercise 5.5, from the first weights to the comparison."""

from typing import Any

import numpy as np
from scipy.special import expit as sigmoid

from melonnet.core.layer import Array
from melonnet.exercises.ex5_05.judging import (
    book_start,
    read_weights,
    shapes_of,
    training_step,
)
from melonnet.exercises.ex5_05.solution import (
    Rng,
    my_accumulated_bp,
    my_predict,
    my_standard_bp,
    my_start,
)
from melonnet.exercises.ex5_05.weights import network
from melonnet.language import _
from melonnet.study.practice import (
    Experiment,
    Task,
    Verdict,
    Written,
    call,
    mistake,
    right,
)

ALIKE = (
    "Your hidden units start with the same weights. They would get the same updates "
    "and stay the same for ever. Draw the weights at random."
)
SATURATED = (
    "These weights are so large that the sigmoids start flat, where they hardly learn. "
    "Keep them between about −1 and 1."
)


def _judge_start(answer: Any, rng: Rng) -> Verdict:
    for d, q, l in [(3, 4, 2), (19, int(rng.integers(5, 12)), 1)]:
        v, _gamma, w, _theta = read_weights(call(answer, d, q, l, rng), d, q, l)
        if len(np.unique(np.hstack([v.T, w]), axis=0)) < q:
            return mistake(ALIKE)
    if max(np.abs(v).mean(), np.abs(w).mean()) > 2:
        return mistake(SATURATED)
    return right(_("Correct: the shapes fit, and the hidden units start differently."))


def _samples_and_weights(rng: Rng, size: int) -> tuple:
    d, q, l, m = size + 1, size + 2, size, size + int(rng.integers(3, 6))
    shapes = [(m, d), *shapes_of(d, q, l)]
    return tuple(rng.uniform(-1, 1, shape).round(1) for shape in shapes)


def _library_predict(x: Array, *weights: Array) -> tuple:
    net = network(weights)
    return sigmoid(net.layers[0].forward(x)), net.predict(x)


START = Experiment(
    judge=_judge_start,
    solution=my_start,
    hints=[
        "`rng.random(shape)` draws from (0, 1), as figure 5.8 does.",
        "`rng.uniform(-0.5, 0.5, shape)` is better: the sigmoids start near their "
        "steep middle.",
    ],
    also_right=[book_start],
    mistakes={
        ALIKE: lambda d, q, l, rng: [np.zeros(s) for s in shapes_of(d, q, l)],
        SATURATED: lambda *sizes: [10 + p for p in book_start(*sizes)],
    },
)
PREDICT = Task(
    inputs=_samples_and_weights,
    solution=my_predict,
    reference=_library_predict,
    outputs=("b", "y_hat"),
    hints=[
        "`x @ v` holds $\\sum_i v_{ih} x_i$, for every sample and every hidden unit.",
        "Subtract the thresholds and apply `sigmoid`. Then do the same with `b`.",
    ],
    mistakes={
        "You added the thresholds. The book subtracts them.": (
            lambda x, v, gamma, w, theta: my_predict(x, v, -gamma, w, -theta)
        ),
        "You left out the thresholds gamma and theta.": (
            lambda x, v, gamma, w, theta: my_predict(x, v, 0 * gamma, w, 0 * theta)
        ),
        "The output units need the sigmoid too, as in (5.3).": (
            lambda x, v, gamma, w, theta: (b := sigmoid(x @ v - gamma), b @ w - theta)
        ),
    },
)
STANDARD = training_step(
    "standard",
    my_standard_bp,
    [
        "For sample `k`, `my_predict(x[k], v, gamma, w, theta)` gives `b` of shape "
        "(q,) and `y_hat` of shape (l,).",
        "Compute `g` by (5.10) and `e` by (5.15), in which the sum is `w @ g`. Change "
        "no weight until you have both.",
        "`np.outer(b, g)` holds $b_h g_j$ for every $h$ and $j$, in the shape of `w`.",
    ],
)
ACCUMULATED = training_step(
    "accumulated",
    my_accumulated_bp,
    [
        "Predict all the samples at once. `g` is then (m, l), and `e` is (m, q).",
        "The sum in (5.15) becomes `g @ w.T`.",
        "`b.T @ g` adds up $b_h g_j$ over the samples. Divide by $m$ for the mean.",
    ],
)
COMPARISON = Written(
    points=[
        "Standard BP updates after each sample, on $E_k$. Accumulated BP updates once "
        "in an epoch, on the mean error $E$.",
        "Both fit the melons. At the same $\\eta$ they need about equally many "
        "updates, so standard BP needs about $m = 17$ times fewer epochs.",
        "Updates on different samples can cancel, so standard BP's error is uneven, "
        "while accumulated BP's falls smoothly.",
        "Accumulated BP becomes very slow once the error is low, and standard BP often "
        "reaches a good solution sooner, above all on a large training set.",
        "A low training error does not show how well new melons are classified.",
    ],
    hints=["Compare the epochs that your two checks report, and then the updates."],
)
