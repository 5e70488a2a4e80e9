"""Your turn in exercise 5.2: one neuron, trained on two losses."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit as sigmoid

from melonnet.core import mlp
from melonnet.core.layer import Array
from melonnet.data.datasets import watermelon_alpha
from melonnet.exercises.ex5_02 import plots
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
    several,
)
from melonnet.study.practice.verdict import RIGHT

CLOSE = 3e-4  # in error; each loss is at least 0.001 higher at the other's minimum
OTHER = {"squared": "cross_entropy", "cross_entropy": "squared"}


def my_neuron(x: Array, w: Array, theta: float) -> tuple:
    y_hat = sigmoid(x @ w - theta)
    log_odds = np.log(y_hat / (1 - y_hat))
    return y_hat, log_odds


def _from_the_score(x: Array, w: Array, theta: float) -> tuple:
    z = np.sum(x * w, axis=1) - theta
    return (1 + np.tanh(z / 2)) / 2, z


def _wrong_neuron(fault: str, x: Array, w: Array, theta: float) -> tuple:
    y_hat, z = my_neuron(x, w, -theta if fault == "bias" else theta)
    if fault == "exponent":
        return 1 - y_hat, -z
    return y_hat, {"odds": np.exp(z), "base": z / np.log(10)}.get(fault, z)


NEURON = Task(
    inputs=lambda rng, size: (
        rng.normal(size=(size + 2, size)),
        rng.uniform(-1, 1, size),
        rng.normal(),
    ),
    solution=my_neuron,
    reference=_from_the_score,
    outputs=("y_hat", "log_odds"),
    hints=[
        "The scores of all the rows are `x @ w - theta`.",
        "Apply `sigmoid` to the scores. The natural logarithm is `np.log`.",
    ],
    mistakes={
        diagnosis: partial(_wrong_neuron, fault)
        for fault, diagnosis in {
            "bias": "You added the threshold. A neuron subtracts it.",
            "exponent": "Your sigmoid falls as the score rises. Its exponent is −z.",
            "odds": "You returned the odds. Take their logarithm.",
            "base": "You took the logarithm to base 10. Use np.log, which has base e.",
        }.items()
    },
)


def _judge_neuron(answer: Callable, rng: np.random.Generator) -> Verdict:
    verdict = NEURON.assess(answer, rng)
    if verdict.state != RIGHT:
        return verdict
    x, w, theta = watermelon_alpha()[0], np.array([4.0, 20.0]), 6.0
    y_hat, log_odds = numbers(call(answer, x, w, theta))
    description = _("Your neuron's output and its log-odds, against the weighted sum.")
    return right(
        _("Correct. Compare the right panel with (3.19)."),
        lambda: (plots.log_odds(x @ w, y_hat, log_odds, theta), description),
    )


def my_squared_fit(x: Array, y: Array) -> tuple:
    w, theta = np.zeros(x.shape[1]), 0.0
    for _epoch in range(3000):
        y_hat = sigmoid(x @ w - theta)
        slope = (y_hat - y) * y_hat * (1 - y_hat)  # ∂E_k/∂z
        w = w - 10 * slope @ x / len(x)  # ∂z/∂w = x
        theta = theta + 10 * slope.mean()  # ∂z/∂θ = −1
    return w, theta


def my_entropy_fit(x: Array, y: Array) -> tuple:
    w, theta = np.zeros(x.shape[1]), 0.0
    for _epoch in range(3000):
        slope = sigmoid(x @ w - theta) - y  # ∂E_k/∂z, since ŷ(1 − ŷ) cancels
        w = w - 3 * slope @ x / len(x)
        theta = theta + 3 * slope.mean()
    return w, theta


def _newton(loss: str, x: Array, y: Array) -> tuple:
    """Newton's method for cross-entropy, and Gauss and Newton's for squared error."""
    rows = np.column_stack([x, -np.ones(len(x))])
    u = np.zeros(rows.shape[1])
    for _step in range(40):
        y_hat = sigmoid(rows @ u)
        slopes = rows.T * y_hat * (1 - y_hat)
        factors = slopes if loss == "squared" else rows.T
        u -= np.linalg.solve(factors @ slopes.T, factors @ (y_hat - y))
    return u[:-1], u[-1]


def _wrong_fit(fault: str, loss: str, x: Array, y: Array) -> tuple:
    if fault == "fixed":
        x, y = watermelon_alpha()
    w, theta = _newton(OTHER[loss] if fault == "other" else loss, x, y)
    scale = {"short": 0.5, "uphill": -1}.get(fault, 1)
    return scale * w, scale * (-theta if fault == "bias" else theta)


BIAS = "You returned the bias b. The threshold is subtracted, so return θ = −b."
OTHER_LOSS = (
    "These weights fit the other loss. The two slopes ∂E_k/∂z differ by the "
    "factor ŷ(1 − ŷ), so check whether yours should have it."
)
UPHILL = (
    "Your error is no lower than with all the parameters at zero. Check the signs of "
    "your updates, remembering that ∂z/∂θ = −1. If they are right, take the mean "
    "over the melons and not the sum, or lower η."
)
UNFINISHED = (
    "Your error has fallen, but it has not reached a minimum. Update θ too, add no "
    "penalty, and train for more epochs. If more epochs do not help, lower η."
)
FIXED = (
    "Your function returns the same weights for other data. Train on its arguments x "
    "and y."
)


def _rotated(x: Array, rng: np.random.Generator) -> Array:
    """Turned about the mean: other weights are best, but they are as hard to find."""
    angle, centre = rng.uniform(1, 5), x.mean(axis=0)
    cos, sin = np.cos(angle), np.sin(angle)
    return centre + (x - centre) @ [[cos, sin], [-sin, cos]]


def _fault(loss: str, x: Array, y: Array, w: Array, theta: float) -> str | None:
    """Squared error has lower minima than the one found from zero. Those pass too."""

    def excess(loss: str, w: Array, theta: float) -> float:
        return _error(loss, x, y, w, theta) - _error(loss, x, y, *_newton(loss, x, y))

    if excess(loss, w, theta) < CLOSE:
        return None
    if excess(loss, w, -theta) < min(10 * CLOSE, excess(loss, w, theta)):
        return BIAS
    if excess(OTHER[loss], w, theta) < CLOSE:
        return OTHER_LOSS
    return UPHILL if excess(loss, w, theta) >= excess(loss, 0 * w, 0) else UNFINISHED


def _error(loss: str, x: Array, y: Array, w: Array, theta: float) -> float:
    return float(mlp([2, 1], loss=loss).with_params([*w, theta]).error(x, y))


def _fitted(answer: Callable, x: Array, y: Array) -> tuple[Array, float]:
    w, theta = several(call(answer, x, y), "w", "theta")
    w, theta = numbers(w, "w").squeeze(), numbers(theta, "theta").squeeze()
    return numbers(w, "w", (2,)), float(numbers(theta, "theta", ()))


def _judge_fit(loss: str, answer: Callable, rng: np.random.Generator) -> Verdict:
    x, y = watermelon_alpha()
    yours, logistic = _fitted(answer, x, y), _newton("cross_entropy", x, y)

    def draw() -> tuple:
        description = _("Your neuron's boundary, beside that of logistic regression.")
        return plots.two_fits(x, y, yours, logistic), description

    error, usual = (_error(loss, x, y, *fit) for fit in (yours, _newton(loss, x, y)))
    if fault := _fault(loss, x, y, *yours):
        detail = _("Your error is {yours:.4f}, and training can reach {least:.4f}.")
        return mistake(fault, detail.format(yours=error, least=usual), draw)
    turned = _rotated(x, rng)
    again = _fitted(answer, turned, y)
    if fault := _fault(loss, turned, y, *again):
        fault = FIXED if np.allclose(again[0], yours[0], rtol=0.02) else fault
        return mistake(fault, _("This happened on the rotated copy of the melons."))
    if error < usual - CLOSE:
        message = _(
            "Your error is {yours:.4f}. Small steps from zero stop at {usual:.4f}, so "
            "that is only a local minimum. Try a lower η too, and compare the lines."
        )
        return right(message.format(yours=error, usual=usual), draw)
    message = _(
        "You reached a minimum, with w = ({w[0]:.1f}, {w[1]:.1f}) and θ = "
        "{theta:.1f}. Logistic regression has w = ({c[0]:.1f}, {c[1]:.1f}) and "
        "b = {b:.1f}."
    )
    found = message.format(w=yours[0], theta=yours[1], c=logistic[0], b=-logistic[1])
    return right(found, draw)


def _fitting(loss: str, solution: Callable, hints: list[str]) -> Experiment:
    faults = {
        BIAS: "bias",
        OTHER_LOSS: "other",
        UPHILL: "uphill",
        UNFINISHED: "short",
        FIXED: "fixed",
    }
    return Experiment(
        judge=partial(_judge_fit, loss),
        solution=solution,
        hints=hints,
        also_right=[partial(_newton, loss)],
        mistakes={text: partial(_wrong_fit, key, loss) for text, key in faults.items()},
    )


STEPS = {
    "p": Experiment(
        judge=_judge_neuron,
        solution=my_neuron,
        hints=NEURON.hints,
        also_right=[_from_the_score],
        mistakes=NEURON.mistakes,
    ),
    "q": _fitting(
        "squared",
        my_squared_fit,
        hints=[
            r"$\partial E_k / \partial z$ is $\partial E_k / \partial \hat{y}$, from "
            r"(5.4), times $\partial \hat{y} / \partial z$, from (5.9).",
            r"Multiply it by $\partial z / \partial w_i = x_i$, or by "
            r"$\partial z / \partial \theta = -1$, and take the mean over the melons.",
            "If `slope` holds that derivative for each melon, the gradients are "
            "`slope @ x / len(x)` and `-slope.mean()`. Subtract η times each.",
        ],
    ),
    "r": _fitting(
        "cross_entropy",
        my_entropy_fit,
        hints=[
            r"Write $\partial E_k / \partial \hat{y} = -y / \hat{y} + (1 - y) / "
            r"(1 - \hat{y})$ as a single fraction.",
            "Its denominator cancels against (5.9). Copy your loop from step 2, and "
            "change the slope and the rate.",
        ],
    ),
    "w": Written(
        hints=[
            "Solve (3.19) for $p$, and compare the result with the neuron's output.",
            "Which of your two fits had the line of logistic regression? What does a "
            "classifier do with its output, and what does a hidden neuron do?",
        ],
        points=[
            r"Both apply the same sigmoid to a linear function of the input, so with "
            r"$\theta = -b$ they compute the same function.",
            "The neuron's output can be read as the probability of class 1, and its "
            "score as the log-odds.",
            "Trained on cross-entropy, which is maximum likelihood, the neuron is "
            "logistic regression. Chapter 5's squared error gives other weights.",
            "Logistic regression is a whole classifier. A neuron is usually a part of "
            "a network, and passes its real output to the next layer.",
        ],
    ),
}
