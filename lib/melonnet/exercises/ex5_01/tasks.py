"""Practice for exercise 5.1."""

from functools import partial
from itertools import product

import numpy as np

from melonnet.core import Momentum, SquaredError, mlp, train
from melonnet.exercises.ex5_01.your_turn import STEPS
from melonnet.language import _
from melonnet.study.practice import Prediction, Task


def _far_output() -> float:
    net = mlp([2, 5, 5, 1], "identity", SquaredError("identity"), seed=0)
    x, y = [[0, 0], [1, 0], [0, 1]], [0.2, 0.9, 0.6]
    train(net, x, y, Momentum(0.05), epochs=400, progress=False)
    return float(net.predict([[2, 3]])[0, 0])


def at_origin(
    v: np.ndarray,
    gamma: np.ndarray,
    w: np.ndarray,
    theta: np.ndarray,
    a: float,
    c: float,
) -> tuple:
    # (a (x v − gamma) + c) w − theta = x (a v w) − ((a gamma − c) w + theta)
    return a * v @ w, (a * gamma - c) @ w + theta


def _layer_inputs(rng: np.random.Generator, size: int) -> tuple:
    d, q, l = size, size + 2, size + 1
    params = (rng.normal(size=shape) for shape in [(d, q), (q,), (q, l), (l,)])
    return *params, rng.uniform(-3, 3), rng.uniform(-1, 1)


def _probed_layer(*args: np.ndarray) -> tuple:
    """Read the layer off the network's outputs at the origin and the unit vectors."""
    v, gamma, w, theta, a, c = args
    out = (a * (np.eye(len(v) + 1, len(v), -1) @ v - gamma) + c) @ w - theta
    return out[1:] - out[0], -out[0]


def _wrong_layer(fault: str, *args: np.ndarray) -> tuple:
    v, gamma, w, theta, a, c = args
    hidden = {
        "no c": a * gamma,
        "c sign": a * gamma + c,
        "unscaled": gamma - c,
        "lost": 0 * gamma,
    }.get(fault, a * gamma - c)
    slopes = v @ w * (1 if fault == "no a" else a)
    return slopes, (hidden @ w + theta) * (-1 if fault == "bias" else 1)


def parity_network(d: int) -> tuple:
    # Every hidden neuron sees s, the number of ones, and neuron h outputs
    # max(0, s − h). So the output's slope changes by w[h] at s = h. A line
    # through 0, 1, 0, 1, ... has slopes 1, −1, 1, ..., so w = 1, −2, 2, −2, ...
    v, gamma = np.ones((d, d)), np.arange(d)
    w = 2 * (-1.0) ** np.arange(d)
    w[0] = 1
    return v, gamma, w


def _judge_parity(result: tuple, d: int) -> str | None:
    v, gamma, w = result
    if not (gamma.ndim == 1 and w.shape == gamma.shape and v.shape == (d, len(w))):
        message = _("The shapes should be ({d}, q), (q,) and (q,), not {found}.")
        return message.format(d=d, found=f"{v.shape}, {gamma.shape}, {w.shape}")
    bits = np.array(sorted(product([0, 1], repeat=d), key=sum))
    ones, outputs = bits.sum(axis=1), np.maximum(0, bits @ v - gamma) @ w
    missed = np.flatnonzero(np.abs(outputs - ones % 2) > 1e-6)
    if not missed.size:
        return None
    k, s = missed[0], ones[missed[0]]
    if s == 0:
        message = _(
            "At x = {x} the output is {found:.5g}, not 0. A neuron with a negative "
            "threshold is already on there."
        )
    elif np.ptp(outputs[ones == s]) > 1e-6:
        message = _(
            "At x = {x} the output is {found:.5g}, not {wanted}. Another input with as "
            "many ones gives a different output. Parity depends only on the number of "
            "ones, so try giving each neuron equal weights on all its inputs."
        )
    else:
        message = _(
            "Your outputs are right while the number of ones is less than {s}. At "
            "x = {x} the output is {found:.5g}, not {wanted}. So the slope must change "
            "by a further {change:+.5g} where the number of ones is {before}. Add a "
            "neuron that turns on there, or correct its output weight."
        )
    found, wanted = outputs[k], s % 2
    facts = {"s": s, "before": s - 1, "change": wanted - found}
    return message.format(x=bits[k].tolist(), found=found, wanted=wanted, **facts)


def _wrong_parity(fault: str, d: int) -> tuple:
    v, gamma, w = parity_network(d)
    if fault == "xor":
        return v[:, :2], gamma[:2], w[:2]
    weights = {"slopes": np.sign(w), "all twos": 2 * np.sign(w)}.get(fault, w)
    return v, {"bias": -gamma, "late": gamma + 1}.get(fault, gamma), weights


TASKS = STEPS | {
    "a": Prediction(
        outcome=_far_output,
        tolerance=1e-4,
        hints=[
            "Try a smaller network first, with one hidden layer of two neurons. Write "
            "its output in terms of $x_1$ and $x_2$.",
            "How much does the output change when $x_1$ rises from 0 to 1? And from 1 "
            "to 2? Do the same for $x_2$.",
        ],
        mistakes={
            3.6: "You took 2 × 0.9 + 3 × 0.6, which counts the output at the origin "
            "five times. The weights are the changes from the origin.",
            3.8: "0.9 and 0.6 are outputs, not weights. Subtract the output at the "
            "origin from each to get the weights.",
            2.6: "That is the change from the origin. Add the output at the origin.",
            2.4: "The constant has the wrong sign. At the origin the output is +0.2.",
        },
        why="**2.8.** The network collapses to one linear neuron, which has three "
        "parameters, and three outputs fix them all: "
        "$0.7 x_1 + 0.4 x_2 + 0.2$. At $(2, 3)$ that is $1.4 + 1.2 + 0.2$. The hidden "
        "weights are not fixed by the three outputs, but they do not matter.",
    ),
    "b": Task(
        inputs=_layer_inputs,
        solution=at_origin,
        reference=_probed_layer,
        outputs=("slopes", "offsets"),
        hints=[
            "Put the expression for `b` into the expression for the output.",
            "By the chain rule, $\\partial \\hat{y}_j / \\partial x_i$ is a sum over "
            "the hidden neurons. Each term has three factors.",
            "With `x = 0` the hidden layer outputs `c - a * gamma`. What does the "
            "network output then?",
        ],
        mistakes={
            "You returned the outputs at x = 0. The offsets are minus those "
            "outputs.": partial(_wrong_layer, "bias"),
            "You left out c. Every hidden neuron adds it, and it then passes through "
            "w.": partial(_wrong_layer, "no c"),
            "c has the wrong sign. It raises the hidden outputs, whereas gamma lowers "
            "them.": partial(_wrong_layer, "c sign"),
            "The slope a multiplies the hidden threshold too, because gamma is "
            "subtracted before f is applied.": partial(_wrong_layer, "unscaled"),
            "You kept theta alone. The hidden layer's constants also reach the "
            "output, through w.": partial(_wrong_layer, "lost"),
            "The slopes lack a factor. The chain rule also passes through f, whose "
            "slope is a.": partial(_wrong_layer, "no a"),
        },
    ),
    "c": Task(
        inputs=lambda rng, size: ([2, 3, 4, int(rng.integers(5, 9))][size - 1],),
        solution=parity_network,
        judge=_judge_parity,
        outputs=("v", "gamma", "w"),
        hints=[
            "Parity depends only on the sum $s$ of the inputs, so let every $v_{ih}$ "
            "be 1. Sketch the wanted output against $s$.",
            r"For $d = 2$, try $\max(0, s)$ plus a multiple of $\max(0, s - 1)$.",
            "Put one bend at each of $s = 0, 1, \\ldots, d - 1$. A neuron's output "
            "weight is the *change* of slope at its bend.",
        ],
        mistakes={
            "Your weights are the slopes between the bends. Earlier neurons stay on, "
            "so each weight must be the change of slope.": partial(
                _wrong_parity, "slopes"
            ),
            "The first bend is different: there the slope goes from 0 to 1, not from "
            "−1 to 1.": partial(_wrong_parity, "all twos"),
            "Thresholds are subtracted. A bend at s = h needs gamma = +h.": partial(
                _wrong_parity, "bias"
            ),
            "Your bends are one step late. The output must already be 1 at s = 1, so "
            "the first bend is at s = 0.": partial(_wrong_parity, "late"),
            "Two neurons are enough only for d = 2. After s = 2 your output keeps "
            "falling, so it needs a new bend at each s.": partial(_wrong_parity, "xor"),
        },
    ),
}
