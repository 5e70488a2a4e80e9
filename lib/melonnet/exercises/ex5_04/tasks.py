"""Practice for exercise 5.4: how large a learning rate can be."""

from functools import partial

import numpy as np

from melonnet.exercises.ex5_04.your_turn import STEPS
from melonnet.study.practice import Prediction, Task


def _limit_in_new_units() -> float:
    """Bisect for the largest stable rate, with the inputs multiplied by 10."""
    x = np.random.default_rng(0).normal(size=(20, 2))
    x *= 10 * np.sqrt(2 / 0.8 / np.linalg.eigvalsh(x.T @ x / len(x))[-1])
    stable, unstable = 0.0, 100.0
    for _ in range(30):
        eta, w = (stable + unstable) / 2, np.ones(2)
        for _ in range(300):
            w = w - eta * x.T @ (x @ w) / len(x)
            w /= (growth := np.linalg.norm(w))
        stable, unstable = (eta, unstable) if growth < 1 else (stable, eta)
    return stable


def rate_limits(x: np.ndarray, rho: float) -> tuple[float, float]:
    m, d = x.shape
    rows = np.column_stack([x, -np.ones(m)])  # the threshold's input is −1
    hessian = rows.T @ rows / m + 2 * rho * np.eye(d + 1)
    curvatures = np.linalg.eigvalsh(hessian)  # in rising order
    limit = 2 / curvatures[-1]
    fastest = 2 / (curvatures[0] + curvatures[-1])
    return limit, fastest


def _limits_by_differences(x: np.ndarray, rho: float) -> tuple[float, float]:
    def error(p: np.ndarray) -> float:
        return np.mean((x @ p[:-1] - p[-1]) ** 2) / 2 + rho * p @ p

    units = np.eye(x.shape[1] + 1)  # differences of any size are exact on a quadratic
    hessian = [[error(a + b) - error(a) - error(b) for a in units] for b in units]
    curvatures = np.linalg.svd(hessian, compute_uv=False)
    return 2 / curvatures.max(), 2 / (curvatures.max() + curvatures.min())


def _wrong_limits(x: np.ndarray, rho: float, fault: str) -> tuple[float, float]:
    rows = x if fault == "threshold" else np.column_stack([x, -np.ones(len(x))])
    hessian = rows.T @ rows / (1 if fault == "sum" else len(x))
    hessian += (1 if fault == "rho" else 2) * rho * np.eye(len(hessian))
    found = np.diag(hessian) if fault == "diagonal" else np.linalg.eigvalsh(hessian)
    low, high = found.min(), found.max()
    return 2 / high, (1 / high if fault == "steepest" else 2 / (low + high))


def line_search(hessian: np.ndarray, w: np.ndarray, steps: int) -> np.ndarray:
    rates = []
    for _ in range(steps):
        grad = hessian @ w
        # E(w − η grad) = E(w) − η grad·grad + ½ η² grad·H grad, a parabola in η
        eta = (grad @ grad) / (grad @ hessian @ grad)
        w = w - eta * grad
        rates.append(eta)
    return np.array(rates)


def _search(
    hessian: np.ndarray, w: np.ndarray, steps: int, fault: str = ""
) -> np.ndarray:
    """Find each rate as the vertex of a parabola through three trial steps."""
    rates = []
    for _ in range(steps):
        grad = hessian @ w
        along = w if fault == "w" else grad
        back, here, ahead = (v @ hessian @ v / 2 for v in (w + along, w, w - along))
        eta = (back - ahead) / (2 * (back - 2 * here + ahead))
        if fault == "w":
            eta *= (w @ w) / (w @ grad)
        rates.append({"double": 2 * eta, "inverse": 1 / eta}.get(fault, eta))
        w = w if fault == "still" else w - rates[-1] * grad
    return np.array(rates)


def _bowl(rng: np.random.Generator, size: int) -> tuple:
    a = rng.integers(-2, 3, (size + 1, size + 1))
    hessian = a @ a.T + np.diag(np.arange(1.0, size + 2) ** 2)
    return hessian, rng.uniform(0.5, 2, size + 1).round(2), size + 2


TASKS = STEPS | {
    "a": Prediction(
        outcome=_limit_in_new_units,
        tolerance=1e-4,
        why="The Hessian is $H = \\frac1m\\sum_k x_k x_k^\\top$. Each of its entries "
        "is a product of two inputs, so every curvature grows $10^2$ times. The limit "
        "$2/\\lambda_{\\max}$ falls from 0.8 to **0.008**. A change of units is enough "
        "to make a good rate fail, which is why inputs are scaled before training.",
        hints=[
            "On $E = \\frac12 \\lambda w^2$, a step multiplies $w$ by "
            "$1 - \\eta\\lambda$. For which $\\eta$ does $w$ shrink?",
            "The gradient is $\\frac1m\\sum_k (w^\\top x_k - y_k)\\,x_k$. "
            "Differentiate once more to get the curvature.",
            "How many times does $x_k$ appear in each term of the Hessian?",
        ],
        mistakes={
            0.08: "The limit does fall, but the input acts twice: it scales the "
            "gradient, and it scales the effect of the step on the output.",
            0.8: "The limit is not a property of the algorithm alone. It depends on "
            "the curvature, and the curvature depends on the inputs.",
            8: "Larger inputs give the error more curvature, so the limit must fall.",
            80: "The curvature does grow 100 times, but the limit is 2 divided by it.",
        },
    ),
    "b": Task(
        inputs=lambda rng, size: (
            rng.uniform(-1, 2, (size + 3, size)).round(1),
            round(rng.uniform(0.05, 0.5), 2),
        ),
        solution=rate_limits,
        reference=_limits_by_differences,
        outputs=("limit", "fastest"),
        hints=[
            "Treat θ as one more weight, whose input is always −1. Then differentiate "
            "$E$ twice. The targets disappear.",
            "The penalty adds $2\\rho$ to each diagonal entry of the Hessian.",
            "A step multiplies each direction by $1 - \\eta\\lambda_i$. The fastest "
            "rate gives the flattest and the steepest factors of equal size.",
        ],
        mistakes={
            diagnosis: partial(_wrong_limits, fault=fault)
            for fault, diagnosis in {
                "threshold": "The threshold is a parameter too. Give it a column of "
                "−1, so that the Hessian has d + 1 rows.",
                "sum": "You summed over the samples. E is a mean, so divide by m.",
                "rho": "The second derivative of ρw² is 2ρ, not ρ.",
                "diagonal": "The diagonal holds the curvatures along the axes. The "
                "steepest direction usually lies between them: take eigenvalues.",
                "steepest": "The limit is right. But 1/λ_max is fastest for the "
                "steepest direction only, and the flattest one must converge too.",
            }.items()
        },
    ),
    "c": Task(
        inputs=_bowl,
        solution=line_search,
        reference=_search,
        hints=[
            "Write $\\nabla$ for $Hw$, and multiply out "
            "$\\frac12(w - \\eta\\nabla)^\\top H (w - \\eta\\nabla)$.",
            "You should get $E(w) - \\eta\\,\\nabla^\\top\\nabla + "
            "\\frac12\\eta^2\\,\\nabla^\\top H\\nabla$. Set its derivative with "
            "respect to η to zero.",
        ],
        mistakes={
            diagnosis: partial(_search, fault=fault)
            for fault, diagnosis in {
                "still": "The first rate is right, but w never moves. Take the step, "
                "then find the next rate from the new gradient.",
                "double": "That rate is twice the best. It lands at the same height on "
                "the far side, which is the limit of stability.",
                "inverse": "That is the curvature along the gradient. The rate is its "
                "reciprocal.",
                "w": "You measured the curvature along w. The step goes along the "
                "gradient, Hw.",
            }.items()
        },
    ),
}
