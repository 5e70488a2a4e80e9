"""Practice for exercise 5.9."""

from functools import partial

import numpy as np
from scipy.special import expit, logit

from melonnet.core import Elman, Network, SquaredError, numerical_gradient
from melonnet.exercises.ex5_09.your_turn import STEPS
from melonnet.study.practice import Prediction, Task


def _shrinkage() -> float:
    layer = Elman(1, 1)
    net = Network([layer], SquaredError("identity"))
    layer.params["v"][:], layer.params["u"][:], layer.params["gamma"][:] = 1, 8, 0
    x = logit(0.9) - 8 * np.array([0, 0.9, 0.9, 0.9, 0.9, 0.9])  # holds b at 0.9
    net.gradient(x.reshape(1, 6, 1), [[0.0]])
    return (layer.delta[0] / layer.delta[-1]).item()


def step_back(
    e_next: np.ndarray, g: np.ndarray, b: np.ndarray, w: np.ndarray, u: np.ndarray
) -> np.ndarray:
    from_outputs = g @ w.T  # Σ_j w_hj g_j(t), for each sequence
    from_future = e_next @ u.T  # Σ_p u_hp e_p(t + 1)
    return (1 - b**2) * (from_outputs + from_future)


def _step_inputs(rng: np.random.Generator, size: int) -> tuple:
    n, q, l = size + 2, size + 1, size
    e_next, g, b, w, u = (
        rng.uniform(-1, 1, shape) for shape in [(n, q), (n, l), (n, q), (q, l), (q, q)]
    )
    return e_next, g, b, w, u


def _step_reference(*args: np.ndarray) -> np.ndarray:
    """To first order −E is Σ g β(t) + Σ e(t + 1) α(t + 1), so differentiate that."""
    e_next, g, b, w, u = args
    alpha = np.arctanh(b)

    def linear() -> float:
        state = np.tanh(alpha)
        return np.sum(g * (state @ w)) + np.sum(e_next * (state @ u))

    return numerical_gradient(linear, alpha)


def _wrong_step(fault: str, *args: np.ndarray) -> np.ndarray:
    e_next, g, b, w, u = args
    slope = {"sigmoid": b * (1 - b), "no slope": 1}.get(fault, 1 - b**2)
    carry = {"no carry": 0, "turned": e_next @ u}.get(fault, e_next @ u.T)
    return slope * (g @ w.T) + (1 if fault == "outside" else slope) * carry


def start_gradients(
    x: np.ndarray,
    y: np.ndarray,
    b0: np.ndarray,
    v: np.ndarray,
    u: np.ndarray,
    w: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    b = [b0]
    for x_t in x:
        b.append(1 / (1 + np.exp(-(x_t @ v + b[-1] @ u))))
    y_hat = 1 / (1 + np.exp(-b[-1] @ w))
    arriving = w @ (y_hat * (1 - y_hat) * (y - y_hat))  # −∂E/∂b(T)
    grad_u = np.zeros_like(u)
    for t in range(len(x), 0, -1):
        e = b[t] * (1 - b[t]) * arriving
        grad_u -= np.outer(b[t - 1], e)
        arriving = u @ e  # −∂E/∂b(t − 1)
    return grad_u, -arriving  # b(0) passes through no sigmoid, so it has no slope


def _start_inputs(rng: np.random.Generator, size: int) -> tuple:
    steps, d, q, l = size + 1, size + 2, size + 1, size
    v, u, w = (rng.normal(0, 1.5, shape) for shape in [(d, q), (q, q), (q, l)])
    return rng.uniform(-1, 1, (steps, d)), rng.random(l), rng.random(q), v, u, w


def _start_reference(*args: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, b0, v, u, w = args

    def error() -> float:
        b = b0
        for x_t in x:
            b = expit(x_t @ v + b @ u)
        return 0.5 * np.sum((expit(b @ w) - y) ** 2)

    return numerical_gradient(error, u, 1e-5), numerical_gradient(error, b0, 1e-5)


def _wrong_start(fault: str, *args: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, b0, v, u, w = args
    b = [b0]
    for x_t in x:
        b.append(expit(x_t @ v + b[-1] @ u))
    y_hat = expit(b[-1] @ w)
    grad, terms = w @ (y_hat * (1 - y_hat) * (y_hat - y)), []
    for t in range(len(x), 0, -1):
        delta = b[t] * (1 - b[t]) * grad
        terms.append(np.outer(b[t if fault == "same step" else t - 1], delta))
        grad = (u.T if fault == "turned" else u) @ delta
    kept = {"one term": terms[-1:], "skips first": terms[:-1]}.get(fault, terms)
    grad_u = np.sum(kept, axis=0)
    grad_b0 = {"slope": grad * b0 * (1 - b0), "stops early": delta}.get(fault, grad)
    return grad_u.T if fault == "transposed" else grad_u, grad_b0


TASKS = {
    **STEPS,
    "a": Prediction(
        outcome=_shrinkage,
        decimals=3,
        why="Before the last step $g(t) = 0$, so $e(t) = b(1 - b)\\,u\\,e(t + 1)$. "
        "Each step back multiplies by $0.9 \\times 0.1 \\times 8 = 0.72$, and there "
        "are five steps from 6 to 1, so the ratio is $0.72^5 \\approx 0.193$. A weight "
        "as large as 8 does not stop the signal from vanishing, because the unit is "
        "nearly saturated.",
        hints=[
            "Before step 6 there is no error at the output. By what other route does "
            "$b(t)$ reach the error?",
            "Each step back passes through one weight $u$ and one sigmoid, whose "
            "slope is given by (5.9). Count the steps from 6 to 1.",
        ],
        mistakes={
            0.72**6: "That is six factors. From step 6 to step 1 there are five steps.",
            2.0**5: "You used the slope 1/4, which holds only at b = 0.5. Here b is "
            "0.9, and (5.9) gives a smaller slope.",
            8.0**5: "The signal passes through the sigmoid as well as the weight, so "
            "each step also multiplies by b(1 − b).",
            0.72**-5: "That is e(6) / e(1). The question asks for e(1) / e(6).",
            0.72: "That is the factor for one step back. There are several steps.",
            0.0: "That is Elman's truncation. In the full gradient, e(t + 1) is "
            "sent back to e(t) through u.",
        },
    ),
    "b": Task(
        inputs=_step_inputs,
        solution=step_back,
        reference=_step_reference,
        hints=[
            "Start from your answer to step 3 of Your turn. Which of its factors "
            "depends on the hidden activation?",
            "With one sequence in each row, the sum in (5.15) is `g @ w.T`. Write "
            "every sum over an index as such a product.",
        ],
        mistakes={
            "This is Elman's truncation, which leaves out the next step. b(t) also "
            "feeds the hidden units at step t + 1, so add their terms, weighted by "
            "u.": partial(_wrong_step, "no carry"),
            "u is the wrong way round. The error returns along the weights that "
            "leave h, u_hp, and you summed those that enter it. As u is square, no "
            "shape error warns you.": partial(_wrong_step, "turned"),
            "b(1 − b) is the sigmoid's slope. These units are tanh, whose slope is "
            "1 − b².": partial(_wrong_step, "sigmoid"),
            "The slope 1 − b² is missing. You have −∂E/∂b, and e is one step further "
            "back, at α.": partial(_wrong_step, "no slope"),
            "The slope multiplies only the outputs' term. The rest also arrives at "
            "b(t), so it passes through the same slope: put the sum in "
            "brackets.": partial(_wrong_step, "outside"),
        },
    ),
    "c": Task(
        inputs=_start_inputs,
        solution=start_gradients,
        reference=_start_reference,
        outputs=("grad_u", "grad_b0"),
        hints=[
            "Run forwards and keep a list `b` that starts with `b0`, so that `b[t]` "
            "is $b(t)$. Only step $T$ has an output term $g$.",
            r"Going back, keep the vector $-\partial E/\partial b(t)$. It starts as "
            "`w @ g`, and step 3 of Your turn takes it one step further back.",
            "Add to `grad_u` at each step. What is left in the vector when the loop "
            r"ends is $-\partial E/\partial b(0)$.",
        ],
        mistakes={
            "grad_u pairs e(t) with b(t). The weight u multiplies the previous "
            "state, so use b(t − 1).": partial(_wrong_start, "same step"),
            "grad_u has one step's term. Every step uses the same u, so add the "
            "terms up: look for an = that should be += or -=.": partial(
                _wrong_start, "one term"
            ),
            "grad_u lacks the term of step 1. It vanishes when b(0) = 0, but here "
            "b(0) is not zero.": partial(_wrong_start, "skips first"),
            "grad_b0 has a factor b0(1 − b0) too many. b(0) is a parameter, and does "
            "not come out of a sigmoid.": partial(_wrong_start, "slope"),
            "The backward pass uses u the wrong way round. Forwards it is b @ u, so "
            "backwards it is u @ e.": partial(_wrong_start, "turned"),
            "grad_u is transposed. Its row is the unit at step t − 1, and its column "
            "is the unit at step t.": partial(_wrong_start, "transposed"),
            "Your grad_b0 is the gradient at α(1). One more link, through u, leads "
            "back to b(0).": partial(_wrong_start, "stops early"),
        },
    ),
}
