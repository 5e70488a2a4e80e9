"""Your turn in exercise 5.7: building an RBF network for XOR."""

from functools import partial
from typing import Any

import numpy as np

from melonnet.data.datasets import xor
from melonnet.language import _
from melonnet.study.practice import (
    Experiment,
    Task,
    Verdict,
    call,
    mistake,
    numbers,
    right,
    several,
    wrong,
)
from melonnet.study.practice.verdict import Drawing

X, Y = xor()
EXACT = 1e-6
NEGATIVE = (
    "Every β must be above 0. Otherwise the neuron responds no more to its centre "
    "than to inputs far from it."
)
OPPOSITE = "The two classes are swapped. XOR is 1 where the two bits differ."
TOO_FEW = (
    "One centre cannot separate the classes, wherever you put it. Use more centres."
)
ONE_CLASS = (
    "All four outputs are on the same side of 0.5. Each bump also reaches the other "
    "corners, so change the weights or the widths."
)
OVERLAP = (
    "The weights are the labels themselves. That would work only if the bumps did "
    "not overlap. Write down the output at each corner, with every bump in it."
)
ONE_WIDTH = (
    "Your network is exact for β = 1, but not for the given β. The weights must "
    "depend on it."
)
TWO_CENTRES = (
    "Two centres can give the right classes, but never the exact outputs. Use more."
)


def my_phi(
    points: np.ndarray, c: np.ndarray, betas: np.ndarray, w: np.ndarray
) -> np.ndarray:
    squared = ((points[:, None] - c) ** 2).sum(axis=-1)  # shape (m, q)
    return np.exp(-betas * squared) @ w


def _phi_inputs(rng: np.random.Generator, size: int) -> tuple:
    m, q, d = size + 2, size, size + 1
    points, c = rng.uniform(0, 1, (m, d)), rng.uniform(0, 1, (q, d))
    return points, c, rng.uniform(0.3, 3, q), rng.normal(size=q)


def _phi_by_loops(fault: str, *args: np.ndarray) -> np.ndarray:
    points, c, betas, w = args
    outputs = np.zeros(len(points))
    for k, i in np.ndindex(len(points), len(c)):
        distance, beta = np.linalg.norm(points[k] - c[i]), betas[i]
        exponents = {
            "distance": -beta * distance,
            "sign": beta * distance**2,
            "width": -(distance**2) / (2 * beta**2),
            "one beta": -betas[0] * distance**2,
        }
        outputs[k] += w[i] * np.exp(exponents.get(fault, -beta * distance**2))
    return 1 / (1 + np.exp(-outputs)) if fault == "sigmoid" else outputs


def my_network() -> tuple:
    c = np.array([[0, 1], [1, 0]])  # a narrow bump on each corner of class 1
    betas = np.array([3, 3])
    w = np.array([1, 1])
    return c, betas, w


def my_exact_network(beta: float) -> tuple:
    c = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])  # one centre on each corner
    rho = np.exp(-beta * ((c[:, None] - c) ** 2).sum(axis=-1))  # a row for each corner
    w = np.linalg.solve(rho, [0, 1, 1, 0])  # (5.18) is linear in the weights
    return c, w


def _three_centres(beta: float) -> tuple:
    r = np.exp(-beta)
    w = np.array([1, 1, -2 * np.sqrt(r)]) / (1 - r) ** 2
    return [(0, 1), (1, 0), (0.5, 0.5)], w


def _report(c: np.ndarray, betas: np.ndarray, w: np.ndarray) -> tuple[str, Drawing]:
    """The four outputs in words, and the surface."""
    phi = partial(my_phi, c=c, betas=betas, w=w)

    def draw() -> tuple[Any, str]:
        from melonnet.exercises.ex5_07.plots import learners_network

        description = _(
            "The output of your network over the plane, from above and as a surface."
        )
        return learners_network(phi, c), description

    message = _("Your outputs at (0, 0), (0, 1), (1, 0) and (1, 1) are {outputs}.")
    outputs = ", ".join(f"{output:.7g}" for output in phi(X).round(6) + 0)
    return message.format(outputs=outputs), draw


def _judge_classes(answer: Any, rng: np.random.Generator) -> Verdict:
    c, betas, w = several(call(answer), "c", "betas", "w")
    c = numbers(c, "c", (None, 2))
    if not np.ndim(betas := numbers(betas, "betas")):  # one β for all the centres
        betas = np.full(len(c), betas)
    betas, w = numbers(betas, "betas", (len(c),)), numbers(w, "w", (len(c),))
    if (betas <= 0).any():
        return mistake(NEGATIVE)
    outputs, (detail, draw) = my_phi(X, c, betas, w), _report(c, betas, w)
    sides = np.sign(outputs - 0.5)
    if np.array_equal(sides, 2 * Y - 1):
        return right(_("Your network classifies XOR.") + "\n" + detail, draw)
    signs = {
        OPPOSITE: np.array_equal(sides, 1 - 2 * Y),
        TOO_FEW: len(c) == 1,
        ONE_CLASS: abs(sides.sum()) == len(X),
    }
    if diagnosis := next(filter(signs.get, signs), None):
        return mistake(diagnosis, detail, draw)
    message = _("Only the second and third outputs should be above 0.5.")
    return wrong(f"{message}\n{detail}", draw)


def _is_exact(c: np.ndarray, beta: float, w: np.ndarray) -> bool:
    return np.abs(my_phi(X, c, np.full(len(c), beta), w) - Y).max() < EXACT


def _judge_exact(answer: Any, rng: np.random.Generator) -> Verdict:
    for low, high in [(0.2, 0.5), (2, 5), (0.5, 0.9), (1.1, 2)]:
        beta = round(rng.uniform(low, high), 2)
        c, w = several(call(answer, beta), "c", "w")
        c = numbers(c, "c", (None, 2))
        w = numbers(w, "w", (len(c),))
        outputs, draw = _report(c, np.full(len(c), beta), w)
        detail = _("The check used β = {beta}.").format(beta=beta) + " " + outputs
        if _is_exact(c, beta, w):
            continue
        signs = {
            TOO_FEW: len(c) == 1,
            TWO_CENTRES: len(c) == 2,
            OVERLAP: set(w) == {0, 1},
            ONE_WIDTH: np.allclose(my_phi(X, c, np.ones(len(c)), w), Y, 0, 1e-3),
        }
        if diagnosis := next(filter(signs.get, signs), None):
            return mistake(diagnosis, detail, draw)
        message = _("The outputs should be 0, 1, 1 and 0, to six decimals.")
        return wrong(f"{message}\n{detail}", draw)
    return right(_("Your network is exact for every β tried.") + "\n" + detail, draw)


STEPS = {
    "p": Task(
        inputs=_phi_inputs,
        solution=my_phi,
        reference=partial(_phi_by_loops, ""),
        hints=[
            "First find the squared distance from each input to each centre. Two "
            "loops are fine.",
            "Without loops: `points[:, None] - c` holds every difference, with shape "
            "(m, q, d). Square it, and sum over the last axis.",
        ],
        mistakes={
            "You used the distance. (5.19) uses its square.": partial(
                _phi_by_loops, "distance"
            ),
            "The minus sign in the exponent is missing.": partial(
                _phi_by_loops, "sign"
            ),
            "You used β as a width σ. In (5.19), β multiplies the squared "
            "distance.": partial(_phi_by_loops, "width"),
            "You used the first β for every centre. Each has its own.": partial(
                _phi_by_loops, "one beta"
            ),
            "You applied a sigmoid to the output. (5.18) has none.": partial(
                _phi_by_loops, "sigmoid"
            ),
        },
    ),
    "q": Experiment(
        judge=_judge_classes,
        solution=my_network,
        also_right=[
            lambda: (X, 1, [-0.9841, 1.5185, 1.5185, -0.9841]),
            lambda: ([[0, 0], [1, 1], [0.5, 0.5]], [4, 4, 0.01], [-1, -1, 1]),
        ],
        hints=[
            "A hidden neuron responds most at its centre. At which corners should the "
            "output be large?",
            r"With a large $\beta$, a bump is almost 0 at every corner but its own.",
        ],
        mistakes={
            NEGATIVE: lambda: ([[0, 0], [1, 1]], [-1, -1], [0.1, 0.1]),
            OPPOSITE: lambda: ([[0, 0], [1, 1]], [3, 3], [1, 1]),
            TOO_FEW: lambda: ([[0, 1]], [3], [1]),
            ONE_CLASS: lambda: (X, [1, 1, 1, 1], Y),
        },
    ),
    "r": Experiment(
        judge=_judge_exact,
        solution=my_exact_network,
        also_right=[_three_centres],
        hints=[
            r"Once the centres and $\beta$ are fixed, (5.18) is linear in the weights.",
            "Each corner gives one equation. How many unknowns do four equations need?",
            "Put the values of (5.19) in a matrix, with a row for each corner and a "
            "column for each centre. Then use `np.linalg.solve`.",
        ],
        mistakes={
            TWO_CENTRES: lambda beta: (X[1:3], np.ones(2) / (1 + np.exp(-2 * beta))),
            TOO_FEW: lambda beta: ([[0, 1]], [1]),
            OVERLAP: lambda beta: (X, Y),
            ONE_WIDTH: lambda beta: my_exact_network(1),
        },
    ),
}
