"""Practice for exercise 5.2."""

from functools import partial

import numpy as np
from scipy.special import expit as sigmoid
from scipy.special import logit

from melonnet.core import mlp
from melonnet.exercises.ex5_02.your_turn import STEPS
from melonnet.study.practice import Prediction, Task


def _new_output() -> float:
    return float(sigmoid(logit(0.2) + 2 * np.log(3)))


def as_neuron(
    coef: np.ndarray, intercept: float, mean: np.ndarray, std: np.ndarray
) -> tuple:
    # coef · (x − mean) / std + intercept = w · x − (w · mean − intercept)
    w = coef / std
    return w, w @ mean - intercept


def _model_inputs(rng: np.random.Generator, size: int) -> tuple:
    coef, mean = rng.normal(size=(2, size + 1))
    return coef, rng.normal(), mean, rng.uniform(0.3, 3, size + 1)


def _probed_neuron(
    coef: np.ndarray, intercept: float, mean: np.ndarray, std: np.ndarray
) -> tuple:
    """Read the neuron off the model's scores at the origin and the unit vectors."""
    probes = np.vstack([0 * coef, np.eye(len(coef))])
    scores = (probes - mean) / std @ coef + intercept
    return scores[1:] - scores[0], -scores[0]


def _wrong_neuron(fault: str, *args: np.ndarray) -> tuple:
    coef, intercept, mean, std = args
    w = coef / std ** {"variance": 2, "times": -1}.get(fault, 1)
    shift = {"no mean": 0, "old weights": coef @ mean}.get(fault, w @ mean)
    return w, (shift - intercept) * (-1 if fault == "bias" else 1)


def signed_loss(x: np.ndarray, t: np.ndarray, w: np.ndarray, theta: float) -> tuple:
    margin = t * (x @ w - theta)
    error = np.logaddexp(0, -margin).mean()  # −ln f(margin) = ln(1 + exp(−margin))
    slope = -t * sigmoid(-margin)  # ∂E_k/∂z, since 1 − f(a) = f(−a)
    return error, slope @ x / len(x), -slope.mean()


def _signed_inputs(rng: np.random.Generator, size: int) -> tuple:
    x, w = rng.normal(size=(size + 2, size + 1)), rng.normal(size=size + 1)
    scale = 2000 if size == 4 else 1  # the largest trials saturate the sigmoid
    return x, rng.choice([-1.0, 1.0], len(x)), scale * w, rng.normal()


def _library_loss(x: np.ndarray, t: np.ndarray, w: np.ndarray, theta: float) -> tuple:
    net = mlp([len(w), 1], loss="cross_entropy", seed=0).with_params([*w, theta])
    gradient = net.gradient(x, t > 0)
    return net.error(x, t > 0), gradient[:-1], gradient[-1]


def _wrong_loss(
    fault: str, x: np.ndarray, t: np.ndarray, w: np.ndarray, theta: float
) -> tuple:
    error, grad_w, grad_theta = signed_loss(x, t, w, theta)
    y_hat = sigmoid(x @ w - theta)
    if fault == "sum":
        return len(x) * error, len(x) * grad_w, len(x) * grad_theta
    if fault == "overflow":
        return -np.log(sigmoid(t * (x @ w - theta))).mean(), grad_w, grad_theta
    if fault == "bias":
        return error, grad_w, -grad_theta
    slope = y_hat - t if fault == "labels" else (y_hat - (t > 0)) * y_hat * (1 - y_hat)
    return error, slope @ x / len(x), -slope.mean()


TASKS = STEPS | {
    "a": Prediction(
        outcome=_new_output,
        decimals=3,
        hints=[
            r"Solve $0.2 = 1 / (1 + e^{-z})$ for $e^{-z}$.",
            r"The score rises by $2 \ln 3$. What does that do to $e^{-z}$?",
        ],
        mistakes={
            1.8: "You multiplied the output by 9, which takes it past 1. It is the "
            "odds, ŷ / (1 − ŷ), that are multiplied.",
            2.25: "Those are the new odds, ŷ / (1 − ŷ). Solve for ŷ.",
            0.6: "Each unit of x₁ multiplies the odds, ŷ / (1 − ŷ), by 3, so two units "
            "multiply them by 3 × 3. Work with the odds, and convert at the end.",
            3 / 7: "That is the output after a rise of 1. The rise is 2.",
            9 / 14: "You began with odds of 0.2. An output of 0.2 means odds of "
            "0.2 / 0.8.",
        },
        why=r"**9/13, or about 0.692.** The odds are $0.2 / 0.8 = 1/4$. The score "
        r"rises by $2 \ln 3 = \ln 9$, so they become $9/4$. The output is then "
        "$9 / (9 + 4)$. The threshold and the other weights were not needed.",
    ),
    "b": Task(
        inputs=_model_inputs,
        solution=as_neuron,
        reference=_probed_neuron,
        outputs=("w", "theta"),
        hints=[
            "The outputs agree when the scores do. Write the model's score in terms "
            "of the raw $x_i$.",
            r"Multiply out $\sum_i c_i (x_i - \mu_i) / \sigma_i + b$. What multiplies "
            r"$x_i$ is $w_i$, and everything else is $-\theta$.",
        ],
        mistakes={
            "You returned the bias. A neuron subtracts its threshold, so θ is minus "
            "the constant term.": partial(_wrong_neuron, "bias"),
            "θ = −b holds only on the same inputs. Subtracting the mean adds to the "
            "constant term too.": partial(_wrong_neuron, "no mean"),
            "In θ, the mean is also divided by std. Use the new weights there, not "
            "coef.": partial(_wrong_neuron, "old weights"),
            "You divided by the variance. Standardising divides by the standard "
            "deviation itself.": partial(_wrong_neuron, "variance"),
            "You multiplied by std. The model sees x / std, so its coefficient is "
            "divided by std.": partial(_wrong_neuron, "times"),
        },
    ),
    "c": Task(
        inputs=_signed_inputs,
        solution=signed_loss,
        reference=_library_loss,
        outputs=("error", "grad_w", "grad_theta"),
        hints=[
            r"$-\ln f(tz) = \ln(1 + e^{-tz})$, and `np.logaddexp(0, a)` computes "
            r"$\ln(1 + e^a)$ for any $a$.",
            r"By (5.9), the derivative of $-\ln f(tz)$ with respect to $z$ is "
            "$-t(1 - f(tz))$.",
            r"$1 - f(a)$ is `sigmoid(-a)`, which never overflows. Finish with "
            r"$\partial z / \partial w_i = x_i$ and $\partial z / \partial \theta = "
            "-1$, and take the mean.",
        ],
        mistakes={
            "You summed over the samples. E is their mean, so divide all three "
            "results by m.": partial(_wrong_loss, "sum"),
            "Your formula is right, but on a large score the sigmoid rounds to 0, and "
            "its log is infinite. Use np.logaddexp.": partial(_wrong_loss, "overflow"),
            "grad_theta has the wrong sign. The threshold is subtracted, so "
            "∂z/∂θ = −1.": partial(_wrong_loss, "bias"),
            "You used ŷ − t. That formula needs labels of 0 and 1, and these are "
            "−1 and +1.": partial(_wrong_loss, "labels"),
            "Your gradient has a factor ŷ(1 − ŷ), as squared error's does. Here the "
            "logarithm cancels it.": partial(_wrong_loss, "squared"),
        },
    ),
}
