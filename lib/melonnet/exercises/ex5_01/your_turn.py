"""Your turn in exercise 5.1: linear and nonlinear networks, side by side."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise, product

import numpy as np

from melonnet.core import SGD, Adam, mlp, train
from melonnet.core.layer import Array
from melonnet.data.datasets import xor
from melonnet.exercises.ex5_01 import plots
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

LEARNT = 0.95  # the share of new points that counts as having learnt a problem


def my_network(x: Array, layers: list, f: Callable) -> Array:
    for w, theta in layers[:-1]:
        x = f(x @ w - theta)
    w, theta = layers[-1]
    return x @ w - theta


def _by_recursion(x: Array, layers: list, f: Callable) -> Array:
    *earlier, (w, theta) = layers
    return (f(_by_recursion(x, earlier, f)) if earlier else x) @ w - theta


def _wrong_network(fault: str, x: Array, layers: list, f: Callable) -> Array:
    if fault == "added":
        return my_network(x, [(w, -theta) for w, theta in layers], f)
    if fault == "outside":
        hidden = reduce(lambda b, layer: f(b @ layer[0]) - layer[1], layers[:-1], x)
        return my_network(hidden, layers[-1:], f)
    if fault == "no threshold":
        return my_network(x, layers, f) + layers[-1][1]
    if fault == "last":
        return f(my_network(x, layers, f))
    return my_network(x, layers, np.positive)


def _layers(rng: np.random.Generator, sizes: list[int]) -> list:
    pairs = pairwise(sizes)
    return [(rng.normal(size=(a, b)), rng.normal(size=b)) for a, b in pairs]


def _network_inputs(rng: np.random.Generator, size: int) -> tuple:
    sizes = [size, *rng.integers(2, 5, size), size + 1]
    x = rng.normal(size=(size + 2, size))
    return x, _layers(rng, sizes), np.tanh if size % 2 else np.sin


FORWARD = Task(
    inputs=_network_inputs,
    solution=my_network,
    reference=_by_recursion,
    hints=[
        "A layer's scores are `x @ w - theta`, with one row for each sample.",
        "In the loop, replace `x` by `f` of those scores. After the loop, return the "
        "last layer's scores without `f`.",
    ],
    mistakes={
        "You added the thresholds. A neuron subtracts its threshold.": partial(
            _wrong_network, "added"
        ),
        "Subtract the threshold before you apply f, not after it.": partial(
            _wrong_network, "outside"
        ),
        "You applied f to the last layer too. Return that layer's scores.": partial(
            _wrong_network, "last"
        ),
        "The last layer has thresholds too. Subtract them.": partial(
            _wrong_network, "no threshold"
        ),
        "You did not apply f. Each hidden layer must pass its scores through it.": (
            partial(_wrong_network, "no f")
        ),
    },
)


def _judge_network(answer: Callable, rng: np.random.Generator) -> Verdict:
    verdict = FORWARD.assess(answer, rng)
    if verdict.state != RIGHT:
        return verdict
    x = np.linspace(-3, 3, 200)[:, None]
    nets = {depth: _layers(rng, [1, *[6] * depth, 1]) for depth in (1, 2, 4)}
    outputs = {
        name: {depth: numbers(call(answer, x, net, f)) for depth, net in nets.items()}
        for name, f in [("f(z) = z", np.positive), ("f(z) = tanh z", np.tanh)]
    }
    description = _("Your networks' outputs against their input, for both activations.")
    message = _("Correct. Both panels use the same weights. What does depth change?")
    return right(message, lambda: (plots.depths(x, outputs), description))


def my_classifier(x: Array, y: Array, activation: str, x_new: Array) -> Array:
    net = mlp([2, 8, 1], activation, "cross_entropy", seed=0)
    train(net, x, y, Adam(0.05), epochs=200)
    return net.predict(x_new)


def _deep_classifier(x: Array, y: Array, activation: str, x_new: Array) -> Array:
    """Two hidden layers, squared error, plain descent, and classes as the result."""
    net = mlp([2, 10, 10, 1], activation, seed=1)
    train(net, 2 * x - 1, y, SGD(1), epochs=400, progress=False)
    return net.predict(2 * x_new - 1)[:, 0] > 0.5


def _wrong_classifier(
    fault: str, x: Array, y: Array, activation: str, x_new: Array
) -> Array:
    sizes = [2, 1 if fault == "narrow" else 8, 1]
    other = {"identity": "relu", "tanh": "tanh"}[activation]
    used = {"ignored": "tanh", "nonlinear": other}.get(fault, activation)
    net = mlp(sizes, used, "cross_entropy", seed=0)
    train(net, x, y, Adam(0.05), epochs=1 if fault == "short" else 100, progress=False)
    return net.predict(x_new)


IGNORED = (
    "Your outputs are the same for both activations. Give the network a hidden layer, "
    "and pass `activation` to it."
)
NOT_LINEAR = (
    'With activation = "identity", a hidden layer of yours still uses another '
    "function. Every hidden layer must use `activation`."
)
UNTRAINED = (
    "Your network has not learnt AND. Train it before you predict, and give it more "
    "epochs or another learning rate."
)
TOO_SMALL = (
    "With tanh, your network learns AND but not XOR. Give it more hidden neurons, such "
    "as 8, or more epochs."
)


def _judge_classifier(answer: Callable, rng: np.random.Generator) -> Verdict:
    corners, differ = xor()
    problems = {"AND": corners.prod(axis=1).astype(int), "XOR": differ}
    x, tests = (
        np.tile(corners, (n, 1)) + rng.uniform(-0.15, 0.15, (4 * n, 2)) for n in (6, 25)
    )
    x_new = np.vstack([tests, plots.SQUARE.points])
    outputs, score, panels = {}, {}, {}
    for run in product(problems, ["identity", "tanh"]):
        problem, activation = run
        y = np.tile(problems[problem], 6)
        result = numbers(call(answer, x, y, activation, x_new)).squeeze()
        outputs[run] = numbers(result, shape=(len(x_new),))
        guesses, shades = np.split(outputs[run], [len(tests)])
        score[run] = np.mean((guesses > 0.5) == np.tile(problems[problem], 25))
        panels[f"{problem}, {activation}\n{score[run]:.0%} right"] = x, y, shades

    def draw() -> tuple:
        description = _("Your network's outputs on AND and XOR, for both activations.")
        return plots.classifiers(panels), description

    if min(score["AND", "identity"], score["AND", "tanh"]) < LEARNT:
        return mistake(UNTRAINED, draw=draw)
    if np.array_equal(outputs["XOR", "identity"], outputs["XOR", "tanh"]):
        return mistake(IGNORED, draw=draw)
    if score["XOR", "identity"] > 0.9:  # a line gets about three corners at most
        return mistake(NOT_LINEAR, draw=draw)
    if score["XOR", "tanh"] < LEARNT:
        return mistake(TOO_SMALL, draw=draw)
    message = _(
        "Your experiment works. On new XOR points, tanh gets {tanh:.0%} right and the "
        "identity gets {identity:.0%}."
    )
    found = {name: score["XOR", name] for name in ["identity", "tanh"]}
    return right(message.format(**found), draw)


STEPS = {
    "p": Experiment(
        judge=_judge_network,
        solution=my_network,
        hints=FORWARD.hints,
        also_right=[_by_recursion],
        mistakes=FORWARD.mistakes,
    ),
    "q": Experiment(
        judge=_judge_classifier,
        solution=my_classifier,
        hints=[
            "You need three lines: one with `mlp`, one with `train` and one with "
            "`net.predict`. Pass on `activation` itself, without quotation marks.",
            "Eight hidden neurons and 200 epochs are enough for tanh.",
        ],
        also_right=[_deep_classifier],
        mistakes={
            IGNORED: partial(_wrong_classifier, "ignored"),
            NOT_LINEAR: partial(_wrong_classifier, "nonlinear"),
            UNTRAINED: partial(_wrong_classifier, "short"),
            TOO_SMALL: partial(_wrong_classifier, "narrow"),
        },
    ),
    "w": Written(
        hints=[
            "Put the formula for $b_h$ into the formula for $\\hat{y}_j$, with "
            "$f(z) = z$, and multiply out.",
            "What shape do the boundaries have with the identity? Which problems can "
            "a boundary of that shape solve?",
        ],
        points=[
            "A linear function of linear functions is linear, shown by a formula such "
            "as $W^\\mathrm{T} (V^\\mathrm{T} \\boldsymbol{x}) = (VW)^\\mathrm{T} "
            "\\boldsymbol{x}$.",
            "So any number of layers equals one layer. The network is only linear "
            "regression, or logistic regression if its output is a sigmoid.",
            "Its decision boundary is a hyperplane, so it cannot solve a problem that "
            "is not linearly separable, such as XOR.",
            "More neurons, layers or epochs do not help. The hidden layers need a "
            "nonlinear activation.",
        ],
    ),
}
