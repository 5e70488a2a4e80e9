"""Practice for exercise 5.7."""

from functools import partial

import numpy as np

from melonnet.core import numerical_gradient
from melonnet.data.datasets import xor
from melonnet.exercises.ex5_07.your_turn import STEPS
from melonnet.language import _
from melonnet.study.practice import Prediction, Task


def _matching_beta() -> float:
    from scipy.optimize import brentq

    x, y = xor()

    def weight(points: np.ndarray, beta: float) -> float:
        squared = ((points[:, None] - points) ** 2).sum(axis=-1)
        return np.linalg.solve(np.exp(-beta * squared), y)[0]

    return brentq(lambda beta: weight(2 * x - 1, beta) - weight(x, 1), 0.05, 5)


def xor_with_bias(beta1: float, beta2: float) -> tuple:
    r1, r2 = np.exp(-beta1), np.exp(-beta2)
    equations = [
        [1, r2**2, 1],  # at (0, 0) the squared distances are 0 and 2
        [r1**2, 1, 1],  # at (1, 1) they are 2 and 0
        [r1, r2, 1],  # at (0, 1) and (1, 0) they are 1 and 1: one equation for both
    ]
    w1, w2, b = np.linalg.solve(equations, [0, 0, 1])
    return w1, w2, b


def _judge_bias(result: tuple, beta1: float, beta2: float) -> str | None:
    if any(np.ndim(part) for part in result):
        return _("w1, w2 and b should each be one number.")
    w1, w2, b = result
    for x, y in zip(*xor(), strict=True):
        bumps = np.exp([-beta1 * x @ x, -beta2 * (x - 1) @ (x - 1)])
        if abs((output := bumps @ [w1, w2] + b) - y) > 1e-6:
            message = _("At {corner} the output is {output}, not {label}.")
            corner = f"({x[0]:g}, {x[1]:g})"
            return message.format(corner=corner, output=f"{output:.7g}", label=y)
    return None


def _wrong_bias(fault: str, beta1: float, beta2: float) -> tuple:
    r1, r2 = np.exp(-beta1), np.exp(-beta2)
    far = 2**0.5 if fault == "distance" else 2
    first, second = (r1, r2) if fault == "by input" else (r2, r1)
    equations = [[1, first**far, 1], [second**far, 1, 1], [r1, r2, 1]]
    w1, w2, b = np.linalg.solve(equations, [1, 1, 0] if fault == "xnor" else [0, 0, 1])
    return w1, w2, -b if fault == "threshold" else b


def cauchy_gradients(
    x: np.ndarray, y: np.ndarray, c: np.ndarray, s: np.ndarray, w: np.ndarray
) -> tuple:
    beta, offset = np.exp(s), x[:, None] - c  # offset has shape (m, q, d)
    u = beta * (offset**2).sum(axis=-1)
    rho = 1 / (1 + u)
    delta = (rho @ w - y) / len(x)  # ∂E/∂φ
    by_u = -np.outer(delta, w) * rho**2  # ∂E/∂u, since ∂ρ/∂u = −ρ²
    grad_c = ((-2 * beta * by_u)[..., None] * offset).sum(axis=0)
    grad_s = (by_u * u).sum(axis=0)  # ∂u/∂s = u
    return grad_c, grad_s


def _cauchy_inputs(rng: np.random.Generator, size: int) -> tuple:
    m, q, d = size + 1, size + 2, size
    shapes = [(m, d), (m,), (q, d), (q,), (q,)]
    return tuple(rng.uniform(-1, 1, shape) for shape in shapes)


def _measured_gradients(*args: np.ndarray) -> tuple:
    x, y, c, s, w = args

    def error() -> float:
        rho = 1 / (1 + np.exp(s) * ((x[:, None] - c) ** 2).sum(axis=-1))
        return np.mean((rho @ w - y) ** 2) / 2

    return numerical_gradient(error, c, 1e-5), numerical_gradient(error, s, 1e-5)


def _wrong_gradients(fault: str, *args: np.ndarray) -> tuple:
    x, y, c, s, w = args
    beta, offset = np.exp(s), x[:, None] - c
    u = beta * (offset**2).sum(axis=-1)
    rho = 1 / (1 + u)
    delta = (rho @ w - y) / (1 if fault == "sum" else len(x))
    by_u = -np.outer(delta, w) * (rho if fault == "gaussian" else rho**2)
    factor = {"sign": 2, "no two": -1}.get(fault, -2)
    grad_c = ((factor * beta * by_u)[..., None] * offset).sum(axis=0)
    return grad_c, (by_u * u).sum(axis=0) / (beta if fault == "by beta" else 1)


TASKS = {
    **STEPS,
    "a": Prediction(
        outcome=_matching_beta,
        decimals=2,
        hints=[
            "The same weights will work if every hidden neuron gives the same output "
            "at each corner as before.",
            "The side of the square has doubled. What has happened to each "
            r"$\|\boldsymbol{x} - \boldsymbol{c}_i\|^2$?",
        ],
        mistakes={
            0.5: "The distances have doubled, but (5.19) uses their squares.",
            1: "The corners are further apart now, so with the same β each centre "
            "reaches its neighbours less.",
            2: "A larger β makes a narrower bump, and the larger square needs wider "
            "ones. Remember too that the distance is squared.",
            4: "The factor is right but the direction is not. A larger β makes a "
            "narrower bump, and the larger square needs wider ones.",
        },
        why="**0.25.** Every distance doubles, so every squared distance is four "
        r"times as large. Dividing $\beta$ by 4 leaves each exponent in (5.19) as it "
        r"was. A good $\beta$ depends on the scale of the inputs, which is one reason "
        "to standardise them.",
    ),
    "b": Task(
        inputs=lambda rng, size: tuple(rng.uniform(0.3, 1 + size, 2)),
        solution=xor_with_bias,
        judge=_judge_bias,
        outputs=("w1", "w2", "b"),
        hints=[
            "Write the output at each corner. Four corners give only three different "
            "equations.",
            r"With $r_i = e^{-\beta_i}$, the corner $(0, 0)$ gives "
            "$w_1 + r_2^2 w_2 + b = 0$.",
            "The equations are linear in $w_1$, $w_2$ and $b$, so `np.linalg.solve` "
            "can solve them.",
        ],
        mistakes={
            "You used the distance √2 between opposite corners. (5.19) squares it, "
            "which gives 2.": partial(_wrong_bias, "distance"),
            "Your network outputs 1 on its centres. (0, 0) and (1, 1) are class 0, so "
            "the weights must be negative.": partial(_wrong_bias, "xnor"),
            "β belongs to the centre, not to the input. At (0, 0), the bump centred "
            "on (1, 1) still uses beta2.": partial(_wrong_bias, "by input"),
            "You returned a threshold. Here b is added, so change its sign.": partial(
                _wrong_bias, "threshold"
            ),
        },
    ),
    "c": Task(
        inputs=_cauchy_inputs,
        solution=cauchy_gradients,
        reference=_measured_gradients,
        outputs=("grad_c", "grad_s"),
        hints=[
            r"Name the inner part $u = \beta_i \|\boldsymbol{x} - "
            r"\boldsymbol{c}_i\|^2$. Then $\rho = 1/(1 + u)$, and the path runs from "
            r"the parameter through $u$, $\rho$ and $\varphi$ to $E$.",
            r"$\partial \rho / \partial u = -\rho^2$, $\partial u / \partial s_i = u$ "
            r"and $\partial u / \partial \boldsymbol{c}_i = -2 \beta_i (\boldsymbol{x} "
            r"- \boldsymbol{c}_i)$.",
            "`x[:, None] - c` holds every difference, with shape (m, q, d). Take the "
            "mean over the first axis last.",
        ],
        mistakes={
            "You used the Gaussian's slope, −ρ. For ρ = 1 / (1 + u) the slope is "
            "−ρ².": partial(_wrong_gradients, "gaussian"),
            "Your grad_s is ∂E/∂β. The parameter is s = ln β, so multiply by "
            "∂β/∂s = β.": partial(_wrong_gradients, "by beta"),
            "You summed over the samples. E is their mean, so divide by m.": partial(
                _wrong_gradients, "sum"
            ),
            "grad_c has the wrong sign. The derivative of ‖x − c‖² with respect to c "
            "is −2(x − c).": partial(_wrong_gradients, "sign"),
            "grad_c is half of what it should be. Differentiating the squared distance "
            "gives a factor 2.": partial(_wrong_gradients, "no two"),
        },
    ),
}
