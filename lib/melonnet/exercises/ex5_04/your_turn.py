"""Your turn in exercise 5.4: many learning rates, on a neuron and on a network."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit as sigmoid

from melonnet.core import SGD, mlp, train
from melonnet.core.layer import Array
from melonnet.data.datasets import watermelon_alpha
from melonnet.exercises.ex5_04 import plots
from melonnet.language import _
from melonnet.study.practice import (
    Experiment,
    Task,
    Verdict,
    Written,
    call,
    mistake,
    numbers,
    right,
)
from melonnet.study.practice.verdict import RIGHT

NEURON_RATES = [0.03, 0.5, 1.6, 1.75]  # the limit on the melons is 1.67
NETWORK_RATES = [0.01, 0.1, 1, 3, 10, 30, 100, 1000]
GOAL = 0.05  # one neuron misses two melons at best, which costs 1/17


def _melons() -> tuple[Array, Array]:
    x, y = watermelon_alpha()
    return (x - x.mean(axis=0)) / x.std(axis=0), y


def my_descent(x: Array, y: Array, eta: float, epochs: int) -> Array:
    w, theta = np.zeros(x.shape[1]), 0.0
    path = []
    for _epoch in range(epochs):
        slope = x @ w - theta - y  # ∂E_k/∂ŷ, for every sample
        w = w - eta * slope @ x / len(x)  # ∂ŷ/∂w = x
        theta = theta + eta * slope.mean()  # ∂ŷ/∂θ = −1
        path.append([*w, theta])
    return np.array(path)


def _by_powers(x: Array, y: Array, eta: float, epochs: int) -> Array:
    """Each epoch multiplies the offset from the minimum by the matrix I − ηH."""
    rows = np.column_stack([x, -np.ones(len(x))])
    best = np.linalg.lstsq(rows, y)[0]
    factor = np.eye(len(best)) - eta * rows.T @ rows / len(x)
    powers = [np.linalg.matrix_power(factor, t + 1) for t in range(epochs)]
    return best - np.array(powers) @ best


def _wrong_descent(fault: str, x: Array, y: Array, eta: float, epochs: int) -> Array:
    eta *= {"sum": len(x), "double": 2, "uphill": -1, "still": 0}.get(fault, 1)
    w, theta = np.zeros(x.shape[1]), 0.0
    path = [[*w, theta]]
    for _epoch in range(epochs):
        slope = x @ w - theta - y
        w = w - eta * slope @ x / len(x)
        if fault == "in turn":
            slope = x @ w - theta - y
        theta += eta * slope.mean() * {"sign": -1, "fixed": 0}.get(fault, 1)
        path.append([*w, theta])
    if fault == "bias":
        path = [[*row[:-1], -row[-1]] for row in path]
    return np.array(path[:-1] if fault == "early" else path[1:])


DESCENT = Task(
    inputs=lambda rng, size: (
        rng.normal(size=(size + 3, size)).round(1),
        rng.permutation(np.arange(size + 3) % 2),
        round(rng.uniform(0.05, 0.4), 2),
        size + 2,
    ),
    solution=my_descent,
    reference=_by_powers,
    hints=[
        r"By (5.4), $\partial E_k / \partial \hat y = \hat y - y$. Multiply it by "
        r"$\partial \hat y / \partial w_i = x_i$, or by "
        r"$\partial \hat y / \partial \theta = -1$, and take the mean.",
        "Compute `slope = x @ w - theta - y` once in each epoch. The gradients are "
        "`slope @ x / len(x)` and `-slope.mean()`.",
    ],
    mistakes={
        diagnosis: partial(_wrong_descent, fault)
        for fault, diagnosis in {
            "sum": "You summed over the samples. (5.16) is a mean, so divide by m.",
            "double": "Your steps are twice the right length. The ½ in (5.4) cancels "
            "the 2 from the square.",
            "still": "The parameters stay at zero. Update w and theta in each epoch.",
            "bias": "You added θ, as if it were a bias. A threshold is subtracted.",
            "uphill": "You stepped along the gradient. (5.6) steps against it.",
            "sign": "The threshold moves the wrong way. It is subtracted, so "
            "∂ŷ/∂θ = −1.",
            "fixed": "The threshold never changes. Train it as you do the weights.",
            "in turn": "You computed the threshold's gradient from the new weights. "
            "Compute both gradients first, and then update.",
            "early": "You recorded the parameters before each update. Record them "
            "after it.",
        }.items()
    },
)


def _judge_descent(answer: Callable, rng: np.random.Generator) -> Verdict:
    verdict = DESCENT.assess(answer, rng)
    if verdict.state != RIGHT:
        return verdict
    x, y = _melons()
    paths = np.array([numbers(call(answer, x, y, eta, 20)) for eta in NEURON_RATES])
    paths = np.pad(paths, [(0, 0), (1, 0), (0, 0)])  # each starts at zero
    errors = np.mean((paths[..., :2] @ x.T - paths[..., 2:] - y) ** 2, axis=-1) / 2
    description = _("One weight of your neuron, and its error, at four rates.")
    message = _("Correct. On the melons, η = {eta} ends with the lowest error.")
    return right(
        message.format(eta=NEURON_RATES[errors[:, -1].argmin()]),
        lambda: (plots.four_rates(NEURON_RATES, paths[..., 1], errors), description),
    )


def my_outputs(x: Array, y: Array, eta: float) -> Array:
    net = mlp([2, 5, 1], seed=0)
    train(net, x, y, SGD(eta), epochs=300)  # accumulated BP
    return net.predict(x)


def _by_standard_bp(x: Array, y: Array, eta: float) -> Array:
    rng = np.random.default_rng(0)
    rows = np.column_stack([x, -np.ones(len(x))])
    v, w, theta = rng.random((3, 6)), rng.random(6), rng.random()
    for k in np.tile(rng.permutation(len(x)), 150):
        b = sigmoid(rows[k] @ v)
        y_hat = sigmoid(b @ w - theta)
        g = y_hat * (1 - y_hat) * (y[k] - y_hat)
        v += eta * np.outer(rows[k], b * (1 - b) * w * g)
        w, theta = w + eta * g * b, theta - eta * g
    return sigmoid(sigmoid(rows @ v) @ w - theta)


def _wrong_outputs(fault: str, x: Array, y: Array, eta: float) -> Array:
    net = mlp([2, 1] if fault == "one neuron" else [2, 5, 1], seed=0)
    train(net, x, y, SGD(0.1 if fault == "rate" else eta), epochs=30, progress=False)
    return net.predict(x) > 0.5 if fault == "classes" else net.predict(x)


SAME = (
    "Your error is about the same at every rate. Build a new network in each call, and "
    "train it with `eta`."
)
CLASSES = "You returned classes. Return the outputs ŷ, which lie between 0 and 1."
UNDERFIT = (
    "No rate reaches the goal. Use a hidden layer of several neurons, and train it "
    "with `eta` for a few hundred epochs."
)


def _judge_outputs(answer: Callable, rng: np.random.Generator) -> Verdict:
    x, y = _melons()
    order = rng.permutation(len(x))
    x, y = x[order] * rng.choice([-1, 1], 2), y[order]  # the same problem, disguised
    results = (numbers(call(answer, x, y, eta)).squeeze() for eta in NETWORK_RATES)
    outputs = np.array([numbers(result, shape=y.shape) for result in results])
    errors = np.mean((outputs - y) ** 2, axis=1) / 2

    def draw() -> tuple:
        description = _("Your network's error and its outputs, at each rate.")
        return plots.outputs(NETWORK_RATES, errors, outputs, y, GOAL), description

    if np.isin(outputs, [0, 1]).all():
        return mistake(CLASSES)
    if errors.max() < GOAL or np.ptp(errors) < 0.003:
        return mistake(SAME, draw=draw)
    message = _("Your best rate is η = {eta}, with E = {error:.4f}.")
    best = message.format(eta=NETWORK_RATES[errors.argmin()], error=errors.min())
    return right(best, draw) if errors.min() < GOAL else mistake(UNDERFIT, best, draw)


STEPS = {
    "p": Experiment(
        judge=_judge_descent,
        solution=my_descent,
        hints=DESCENT.hints,
        also_right=[_by_powers],
        mistakes=DESCENT.mistakes,
    ),
    "q": Experiment(
        judge=_judge_outputs,
        solution=my_outputs,
        hints=[
            "You need three lines: one with `mlp`, one with `train` and one with "
            "`net.predict`. Build the network inside the function.",
            "Five hidden neurons and 300 epochs of accumulated BP are enough.",
        ],
        also_right=[_by_standard_bp],
        mistakes={
            SAME: partial(_wrong_outputs, "rate"),
            CLASSES: partial(_wrong_outputs, "classes"),
            UNDERFIT: partial(_wrong_outputs, "one neuron"),
        },
    ),
    "w": Written(
        hints=[
            "In step 1, follow the weight from one epoch to the next. On which side "
            "of its final value is it?",
            r"In step 2, look at the outputs for the largest rate. How large is the "
            r"sigmoid's slope, $\hat y (1 - \hat y)$, at such outputs?",
        ],
        points=[
            r"$\eta$ scales the length of each step. If it is too small, the error "
            "falls steadily but very slowly.",
            "If it is too large, each step passes the minimum, so the weights "
            "oscillate, and beyond a limit they do not converge.",
            "In a sigmoid network, a very large step saturates the neurons. Their "
            "gradients are then almost zero, and learning stops.",
            "The best rate depends on the problem. Try several, or start large and "
            "reduce the rate during training, or adapt it.",
        ],
    ),
}
