"""Practice for exercise 5.3."""

from functools import partial

import numpy as np
from scipy.special import expit, logit

from melonnet.core import SGD, mlp, numerical_gradient, train
from melonnet.exercises.ex5_03.your_turn import STEPS
from melonnet.study.practice import Prediction, Task


def _what_moves() -> str:
    net = mlp([3, 4, 2], init="book", seed=0)
    net.layers[2].params["w"][...] = 0
    net.gradient([[0.3, 0.8, 0.5]], [[1, 0]])
    v, w = (bool(net.layers[n].grads["w"].any()) for n in (0, 2))
    return [["neither", "only w"], ["only v", "both"]][v][w]


def hidden_terms(
    b: np.ndarray, w: np.ndarray, y_hat: np.ndarray, y: np.ndarray
) -> np.ndarray:
    g = y_hat * (1 - y_hat) * (y - y_hat)  # (5.10), shape (m, l)
    return b * (1 - b) * (g @ w.T)  # (5.15): the product sums over j


def _terms_inputs(rng: np.random.Generator, size: int) -> tuple:
    m, q, l = size, size + 2, size + 1
    b, w = rng.uniform(0.1, 0.9, (m, q)), rng.normal(size=(q, l))
    return b, w, rng.uniform(0.1, 0.9, (m, l)), rng.integers(2, size=(m, l)) * 1.0


def _measured_terms(
    b: np.ndarray, w: np.ndarray, y_hat: np.ndarray, y: np.ndarray
) -> np.ndarray:
    alpha, theta = logit(b), b @ w - logit(y_hat)
    return -numerical_gradient(
        lambda: (expit(expit(alpha) @ w - theta) - y) ** 2 / 2, alpha
    )


def _wrong_terms(fault: str, *args: np.ndarray) -> np.ndarray:
    b, w, y_hat, y = args
    g = (y - y_hat) * (1 if fault == "output slope" else y_hat * (1 - y_hat))
    slope = {"no slope": 1, "f twice": expit(b) * (1 - expit(b))}.get(fault, b - b * b)
    return slope * (g @ w.T) * {"sign": -1, "mean": 1 / y.shape[1]}.get(fault, 1)


def _unsummed_terms(kept: int | slice, *args: np.ndarray) -> np.ndarray:
    b, w, y_hat, y = args
    g = y_hat * (1 - y_hat) * (y - y_hat)
    return ((b * (1 - b))[..., None] * g[:, None] * w)[..., kept]


def tanh_step(
    x: np.ndarray,
    y: np.ndarray,
    v: np.ndarray,
    gamma: np.ndarray,
    w: np.ndarray,
    theta: np.ndarray,
    eta: float,
) -> tuple:
    b = np.tanh(x @ v - gamma)
    y_hat = 1 / (1 + np.exp(-(b @ w - theta)))
    g = y_hat * (1 - y_hat) * (y - y_hat)  # the output layer is as before
    e = (1 - b**2) * (w @ g)  # only the link from α_h to b_h is new
    return (
        v + eta * np.outer(x, e),
        gamma - eta * e,
        w + eta * np.outer(b, g),
        theta - eta * g,
    )


def _step_inputs(rng: np.random.Generator, size: int) -> tuple:
    d, q, l = size, size + 2, size + 1
    x, *params = (rng.uniform(-1, 1, s) for s in [(d,), (d, q), (q,), (q, l), (l,)])
    return x, rng.integers(2, size=l) * 1.0, *params, rng.uniform(0.5, 0.9)


def _library_step(*args: np.ndarray) -> tuple:
    x, y, *params, eta = args
    net = mlp([len(x), len(params[1]), len(y)], "tanh", seed=0)
    net.params[:] = np.concatenate(params, axis=None)
    train(net, [x], [y], SGD(eta), epochs=1, seed=0, progress=False)
    after = [p for layer in net.layers for p in layer.params.values()]
    return tuple(new.reshape(old.shape) for new, old in zip(after, params, strict=True))


def _wrong_step(fault: str, *args: np.ndarray) -> tuple:
    x, y, v, gamma, w, theta, eta = args
    forwards = 1 if fault == "added" else -1
    b = np.tanh(x @ v + forwards * gamma)
    y_hat = expit(b @ w + forwards * theta)
    g = y_hat * (1 - y_hat) * (y - y_hat)
    new_w = w + eta * np.outer(b, g)
    slopes = {"sigmoid": b * (1 - b), "no slope": 1, "f twice": 1 - np.tanh(b) ** 2}
    slope = slopes.get(fault, 1 - b**2)
    e = slope * ((new_w if fault == "early" else w) @ g)
    sign = 1 if fault in ("bias", "added") else -1
    return (
        v + eta * np.outer(x, e),
        gamma + sign * eta * e,
        new_w,
        theta + sign * eta * g,
    )


def shortcut_update(
    x: np.ndarray,
    y: np.ndarray,
    v: np.ndarray,
    u: np.ndarray,
    w: np.ndarray,
    s: np.ndarray,
    eta: float,
) -> np.ndarray:
    def f(z: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-z))

    b = f(x @ v)
    c = f(b @ u)
    y_hat = f(c @ w + b @ s)
    g = y_hat * (1 - y_hat) * (y - y_hat)  # (5.10)
    e_c = c * (1 - c) * (w @ g)  # (5.15) for the second hidden layer
    e_b = b * (1 - b) * (u @ e_c + s @ g)  # b_h feeds every c_n and every output
    return eta * np.outer(x, e_b)  # (5.13)


def _shortcut_inputs(rng: np.random.Generator, size: int) -> tuple:
    d, q, r, l = size, size + 1, size + 3, size + 2
    x, *params = (rng.normal(size=s) for s in [(d,), (d, q), (q, r), (r, l), (q, l)])
    return x, rng.integers(2, size=l) * 1.0, *params, rng.uniform(0.5, 0.9)


def _measured_shortcut(*args: np.ndarray) -> np.ndarray:
    x, y, v, u, w, s, eta = args

    def error() -> np.ndarray:
        b = expit(x @ v)
        return (expit(expit(b @ u) @ w + b @ s) - y) ** 2 / 2

    return -eta * numerical_gradient(error, v, 1e-5)


def _wrong_shortcut(fault: str, *args: np.ndarray) -> np.ndarray:
    x, y, v, u, w, s, eta = args
    b = expit(x @ v)
    c = expit(b @ u)
    y_hat = expit(c @ w + b @ s)
    g = y_hat * (1 - y_hat) * (y - y_hat)
    deep = u @ ((w @ g) * (1 if fault == "no c slope" else c * (1 - c)))
    back = {"deep only": deep, "short only": s @ g}.get(fault, deep + s @ g)
    e = back * (1 if fault == "no b slope" else b * (1 - b))
    return (1 if fault == "no eta" else eta) * np.outer(x, e)


TASKS = {
    **STEPS,
    "a": Prediction(
        outcome=_what_moves,
        hints=[
            "Write out (5.11) and (5.13). In which of them does $w_{hj}$ appear?",
            "$e_h$ is built from the $w_{hj}$ as they were before the update. "
            "Can $b_h$ or $g_j$ be zero here?",
        ],
        mistakes={
            "both": "That is true of the second step. In the first, e_h uses the "
            "old weights w_hj. What is Σ_j w_hj g_j then?",
            "only v": "The error reaches v_ih through the weights w_hj, which are "
            "zero. Does (5.11) contain w_hj at all?",
            "neither": "A weight of zero can still have a gradient. Δw_hj = η g_j b_h, "
            "and a sigmoid's output is never 0 or 1.",
        },
        why="**Only w.** Every path from $v_{ih}$ to the error passes through some "
        r"$w_{hj} = 0$, so $e_h = 0$ and $\Delta v_{ih} = 0$. But "
        r"$\Delta w_{hj} = \eta g_j b_h$ is not zero: a sigmoid's output lies "
        "strictly between 0 and 1, so neither $b_h$ nor $g_j$ vanishes. From the "
        "second step on, $w$ is no longer zero and $v$ can move too.",
    ),
    "b": Task(
        inputs=_terms_inputs,
        solution=hidden_terms,
        reference=_measured_terms,
        hints=[
            "Find $g$ first. (5.10) works entry by entry, so `g` has shape (m, l).",
            r"Entry $(k, h)$ needs $\sum_j g_{kj} w_{hj}$. Which product of an "
            "(m, l) and a (q, l) matrix has shape (m, q)?",
            "The sum is `g @ w.T`. Multiply it by the slope, entry by entry.",
        ],
        mistakes={
            "The sum over j is missing: you used the first output only. A hidden "
            "neuron feeds every output.": partial(_unsummed_terms, 0),
            "The sum over j is missing: you used the last output only. In a loop, "
            "look for an = that should be +=.": partial(_unsummed_terms, -1),
            "The sum over j is missing: you still have one term for each output. Add "
            "them up.": partial(_unsummed_terms, slice(None)),
            "The factor b(1 − b) is missing. You have −∂E/∂b_h, and e_h goes one link "
            "further back, through the sigmoid.": partial(_wrong_terms, "no slope"),
            "The sign is flipped. g and e are negative gradients, so (5.10) has "
            "y − ŷ, not ŷ − y.": partial(_wrong_terms, "sign"),
            "The factor ŷ(1 − ŷ) is missing from g. The output neurons are sigmoids "
            "too.": partial(_wrong_terms, "output slope"),
            "You applied the sigmoid to b, which is already a sigmoid's output. The "
            "slope is simply b(1 − b).": partial(_wrong_terms, "f twice"),
            "You averaged over the outputs. The paths add up, so (5.15) has a "
            "sum.": partial(_wrong_terms, "mean"),
        },
    ),
    "c": Task(
        inputs=_step_inputs,
        solution=tanh_step,
        reference=_library_step,
        outputs=("new_v", "new_gamma", "new_w", "new_theta"),
        keeps_arguments=True,
        hints=[
            "Follow the path from $v_{ih}$ to $E_k$. Only one link involves the "
            "hidden activation.",
            r"$\partial b_h / \partial \alpha_h$ is now $1 - b_h^2$. Everything else "
            "in (5.10)–(5.15) stays.",
            "Compute `b`, `y_hat`, `g` and `e` before any new parameter. "
            "`np.outer(x, e)` has the shape of `v`.",
        ],
        mistakes={
            "You updated w too early. e_h must use the weights that produced ŷ: "
            "compute g and e first, then update.": partial(_wrong_step, "early"),
            "b(1 − b) is the sigmoid's slope. These hidden neurons use tanh, whose "
            "slope is 1 − b².": partial(_wrong_step, "sigmoid"),
            "Your e lacks the slope of the hidden activation, which is 1 − b² for "
            "tanh.": partial(_wrong_step, "no slope"),
            "You applied tanh to b, which is already tanh's output. The slope is "
            "simply 1 − b².": partial(_wrong_step, "f twice"),
            "The thresholds move the wrong way. They are subtracted, so Δθ = −ηg and "
            "Δγ = −ηe.": partial(_wrong_step, "bias"),
            "You added γ and θ, as if they were biases. A threshold is subtracted "
            "from the weighted sum.": partial(_wrong_step, "added"),
        },
    ),
    "d": Task(
        inputs=_shortcut_inputs,
        solution=shortcut_update,
        reference=_measured_shortcut,
        hints=[
            "Draw the paths from $b_h$ to $E_k$. There are two kinds.",
            "Work backwards: $g_j$ for the outputs, then a term like (5.15) for each "
            "$c_n$. Call it $e'_n$.",
            r"$e_h = b_h(1 - b_h)(\sum_n u_{hn} e'_n + \sum_j s_{hj} g_j)$, and (5.13) "
            "is unchanged.",
        ],
        mistakes={
            "You left out the shortcut. b_h also reaches each output directly, which "
            "adds Σ_j s_hj g_j.": partial(_wrong_shortcut, "deep only"),
            "You followed the shortcut alone. b_h also reaches the outputs through "
            "every c_n.": partial(_wrong_shortcut, "short only"),
            "The factor c(1 − c) is missing. Each sigmoid on a path contributes its "
            "slope.": partial(_wrong_shortcut, "no c slope"),
            "The factor b(1 − b) is missing. Both kinds of path pass through the "
            "sigmoid of b_h.": partial(_wrong_shortcut, "no b slope"),
            "The learning rate is missing.": partial(_wrong_shortcut, "no eta"),
        },
    ),
}
