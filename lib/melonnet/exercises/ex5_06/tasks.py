"""The tasks of exercise 5.6: the steps of Your turn, and practice with other rules."""

from functools import partial

import numpy as np

from melonnet.core import Adam, Rprop
from melonnet.exercises.ex5_06.your_turn import RULE, SCALING, VERDICT
from melonnet.study.practice import Prediction, Task
from melonnet.study.rules import steps_of


def _adam_on_a_larger_error() -> float:
    grads = np.array([[0.3], [0.2], [0.4]])
    return steps_of(Adam(0.1), 100 * grads).sum() / steps_of(Adam(0.1), grads).sum()


def bold_driver(
    hessian: np.ndarray, w: np.ndarray, eta: float, steps: int
) -> tuple[np.ndarray, float]:
    def error(w: np.ndarray) -> float:
        return w @ hessian @ w / 2

    for _ in range(steps):
        trial = w - eta * hessian @ w
        if error(trial) < error(w):
            w, eta = trial, 1.1 * eta
        else:  # stay where we are, and try a shorter step
            eta = 0.5 * eta
    return w, eta


def _driver(
    hessian: np.ndarray, w: np.ndarray, eta: float, steps: int, fault: str = ""
) -> tuple[np.ndarray, float]:
    """The same rule, carrying the error to beat."""
    to_beat = np.vdot(w, hessian @ w)
    for _ in range(steps):
        grad = hessian @ w
        error = np.vdot(w - eta * grad, hessian @ (w - eta * grad))
        fell = error < to_beat
        factor = 1.1 if fell else 0.5
        if fell or fault == "kept":
            w = w - eta * (factor if fault == "early" else 1) * grad
        if fault == "rejected" or (fault != "first" and (fell or fault == "kept")):
            to_beat = error
        eta *= factor
    return w, eta


def _bowl(rng: np.random.Generator, size: int) -> tuple:
    a = rng.integers(-2, 3, (size + 1, size + 1))
    hessian = a @ a.T + np.diag(np.arange(1.0, size + 2))
    eta = round(rng.uniform(1.5, 9) / np.linalg.eigvalsh(hessian)[-1], 3)
    return (
        hessian,
        rng.uniform(0.5, 2, size + 1).round(2),
        eta,
        int(4 * size + rng.integers(3)),
    )


def rprop(grads: np.ndarray, first: float) -> np.ndarray:
    w = np.zeros(grads.shape[1])
    size, previous = np.full_like(w, first), np.zeros_like(w)
    for grad in grads:
        agreement = previous * grad
        size = np.where(agreement > 0, 1.2 * size, size)
        size = np.where(agreement < 0, 0.5 * size, size)
        previous = np.where(agreement < 0, 0, grad)  # rest, and forget the sign
        w = w - size * np.sign(previous)
    return w


def _wrong_rprop(grads: np.ndarray, first: float, fault: str) -> np.ndarray:
    w = previous = np.zeros(grads.shape[1])
    size = np.full_like(w, first)
    for grad in grads:
        agreement, old = np.sign(previous * grad), size
        neutral = 1.2 if fault == "zero" else 1.0
        size = size * np.select([agreement > 0, agreement < 0], [1.2, 0.5], neutral)
        rested = grad * (agreement >= 0)
        previous = grad if fault in ("memory", "no rest") else rested
        push = grad if fault in ("no rest", "moved") else rested
        w = w - (old if fault == "late" else size) * (
            push if fault == "magnitude" else np.sign(push)
        )
    return w


TASKS = {
    "p": SCALING,
    "q": RULE,
    "w": VERDICT,
    "a": Prediction(
        outcome=_adam_on_a_larger_error,
        tolerance=1e-4,  # the ε beside √s
        why="**1.** Every gradient grows 100 times. So $\\bar g$ grows 100 times, $s$ "
        "grows $100^2$ times and $\\sqrt s$ 100 times, and the ratio is unchanged. "
        "Adam's η is a distance for a weight to move, whatever the scale of the error. "
        "That is why one value of η suits it on many problems. Plain gradient descent "
        "would take steps 100 times as long.",
        hints=[
            "What happens to each gradient? Then follow that into $\\bar g$ and $s$.",
            "$s$ is a mean of squares, and the step divides by its square root.",
        ],
        mistakes={
            100: "That is what plain gradient descent does. Adam also divides by √s, "
            "which grows too.",
            10: "s is a mean of squared gradients, so it grows 10,000 times, not 100.",
            0.01: "The step divides by √s, not by s, and the numerator grows as well.",
        },
    ),
    "b": Task(
        inputs=_bowl,
        solution=bold_driver,
        reference=_driver,
        outputs=("w", "eta"),
        hints=[
            "Compute the trial point under a new name, so that you can throw it away.",
            "Compare the trial's error with the error at the current `w`. A rejected "
            "trial changes η and nothing else, but it still counts as a step.",
        ],
        mistakes={
            diagnosis: partial(_driver, fault=fault)
            for fault, diagnosis in {
                "kept": "You halve η when the error rises, but keep the bad step. "
                "Undoing it is what makes this rule safe.",
                "early": "You moved with the raised η. Keep the trial that you tested; "
                "the new η is for the next step.",
                "first": "You compare every trial with the starting error. Compare it "
                "with the error at the current w.",
                "rejected": "After a rejection you compare with the rejected trial's "
                "error. The error to beat is still that of the current w.",
            }.items()
        },
    ),
    "c": Task(
        inputs=lambda rng, size: (
            rng.choice(
                [-3, -0.5, 0.2, 0.7, 2], (2 * size + rng.integers(3, 6), size + 1)
            ),
            round(rng.uniform(0.1, 0.5), 1),
        ),
        solution=rprop,
        reference=lambda grads, first: steps_of(Rprop(first), grads).sum(axis=0),
        hints=[
            "Keep three arrays of shape (n,): the weights, the step sizes, and the "
            "remembered gradient, which starts at zero.",
            "The sign of `previous * grad` tells the three cases apart. `np.where` "
            "treats all the weights at once.",
            "Where the sign flipped, set the gradient to zero before you use it and "
            "before you store it. That weight then stays put and remembers 0.",
        ],
        mistakes={
            diagnosis: partial(_wrong_rprop, fault=fault)
            for fault, diagnosis in {
                "magnitude": "You used the gradient's size. Rprop uses only its sign.",
                "no rest": "After a change of sign, the weight must not move.",
                "moved": "After a change of sign you remember 0, but still move. That "
                "weight must stay where it is.",
                "memory": "You pause after a change of sign, but keep that gradient. "
                "Remember zero, so that the next step leaves the size alone.",
                "zero": "When the product is zero, as on the first step, the size "
                "stays as it is.",
                "late": "Change the step size first, and then move by the new size.",
            }.items()
        },
    ),
}
