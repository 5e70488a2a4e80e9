"""The steps of exercise 5.6: preparing the data, and racing a rule of one's own."""

from functools import lru_cache, partial
from math import ceil
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from melonnet.core import SGD
from melonnet.core.layer import Array
from melonnet.exercises.ex5_06.problems import uci
from melonnet.language import _
from melonnet.study.practice import (
    Decided,
    Experiment,
    Task,
    Verdict,
    Written,
    call,
    mistake,
    numbers,
    right,
    same,
    wrong,
)
from melonnet.study.quartiles import median
from melonnet.study.races import BOOK_RATE, Race, Track

SETS, GOAL, HIDDEN, RUNS, EPOCHS = ("Iris", "Wine"), 0.03, 10, 5, 150

FIXED = (
    "Every step is the same multiple of the gradient. That is a fixed rate, however "
    "well chosen. The exercise asks for a rate that changes during training."
)
UPHILL = "Your first step goes up the gradient. Subtract it, as in (5.6)."
STEP_ALONE = "You returned the step. Return the new parameters: w plus the step."
SLOW = (
    "Your rule is not markedly faster on both sets. Can its rate grow well above 0.1, "
    "and is it lowered again before a step becomes too long?"
)
STALLED = (
    "Your rate fell almost to zero, so the weights stopped moving. If your rule "
    "compares errors, set batch_size = None: with small batches, the error often rises "
    "only because the batch has changed."
)


def my_standardise(x_train: Array, x_test: Array) -> tuple[Array, Array]:
    mean, deviation = x_train.mean(axis=0), x_train.std(axis=0)
    return (x_train - mean) / deviation, (x_test - mean) / deviation


def _two_tables(rng: np.random.Generator, size: int) -> tuple[Array, Array]:
    m = size + int(rng.integers(4, 7))
    x = rng.normal(5, rng.uniform(2, 9, size + 1), (m + size + 2, size + 1)).round(1)
    return x[:m], x[m:]


def _scaling_fault(result: Any, x_train: Array, x_test: Array) -> str | None:
    """The standard deviation may divide by m or by m − 1."""
    scaler, m = StandardScaler().fit(x_train), len(x_train)
    for factor in (1, np.sqrt((m - 1) / m)):
        if same(result, [factor * scaler.transform(x) for x in (x_train, x_test)]):
            return None
    return _(
        "From each column of both tables, subtract that column's mean in x_train. Then "
        "divide by its standard deviation in x_train."
    )


class MyRule:
    """A rate for each parameter, raised while its gradient keeps its sign."""

    batch_size = 16

    def __init__(self) -> None:
        self.eta, self.previous = np.array(0.1), np.array(0.0)

    def step(self, w: Array, grad: Array, error: float) -> Array:
        eta = self.eta * np.where(grad * self.previous > 0, 2.0, 0.8)
        self.eta = np.minimum(eta, 0.2 / (np.abs(grad) + 1e-12))  # no step above 0.2
        self.previous = grad
        return w - self.eta * grad


class _BoldDriver:
    batch_size = None

    def __init__(self) -> None:
        self.eta, self.least = 0.1, np.inf

    def step(self, w: Array, grad: Array, error: float) -> Array:
        if error < self.least:
            self.eta, self.least, self.w, self.grad = 1.1 * self.eta, error, w, grad
        else:
            self.eta /= 2
        return self.w - self.eta * self.grad


class _BoldDriverOnBatches:
    batch_size, eta, last = 16, 0.1, np.inf

    def step(self, w: Array, grad: Array, error: float) -> Array:
        self.eta, self.last = self.eta * (1.1 if error < self.last else 0.5), error
        return w - self.eta * grad


def _simple(step: Any) -> type:
    """A rule whose new parameters are `step(w, grad, t)` at update t."""

    class Simple:
        batch_size, t = 16, 0

        def step(self, w: Array, grad: Array, error: float) -> Array:
            self.t += 1
            return step(w, grad, self.t)

    return Simple


class _Watched:
    """A learner's rule, whose results are checked, and whose rates are noted."""

    def __init__(self, answer: Any, rates: set[float], stalled: list[bool]) -> None:
        self.rule, self.rates, self.stalled = answer(), rates, stalled

    def step(self, w: Array, grad: Array, error: float) -> Array:
        new = self.rule.step(w.copy(), grad.copy(), error)
        new = numbers(new, shape=w.shape, finite=False)
        self.stalled.append(np.linalg.norm(new - w) < 1e-4 * np.linalg.norm(grad))
        if len(self.rates) < 2:
            clear = np.abs(grad) > 1e-6  # a smaller one loses the rate to rounding
            self.rates.update(np.round((w - new)[clear] / grad[clear], 5))
        return new


def _check_first_step(answer: Any, rng: np.random.Generator) -> None:
    starts, grad = rng.uniform(-0.5, 0.5, (2, 83)), rng.normal(0, 0.01, 83)
    steps = (call(answer().step, w, grad, np.float64(0.4)) for w in starts)
    new, other = (numbers(step, shape=grad.shape) for step in steps)
    if same(new, other, 0):  # the result does not depend on w
        raise Decided(mistake(STEP_ALONE))
    if (new - starts[0]) @ grad > 0:
        raise Decided(mistake(UPHILL))


@lru_cache(maxsize=len(SETS))
def _standard(name: str, seed: int) -> tuple[Track, Race]:
    track = Track(uci(name, GOAL), HIDDEN, RUNS, seed)
    return track, track.race(SGD, BOOK_RATE, batch_size=1, epochs=EPOCHS)


def _batch_size(answer: Any) -> Any:
    if not isinstance(answer, type) or not hasattr(answer, "step"):
        message = _("Pass the class itself to check. It needs a method named step.")
        raise Decided(wrong(message))
    size = getattr(call(answer), "batch_size", 1)
    if size is not None and not (isinstance(size, int | np.integer) and size >= 1):
        message = _("batch_size must be a whole number from 1, or None for all rows.")
        raise Decided(wrong(message))
    return size


def _judge_rule(answer: Any, rng: np.random.Generator) -> Verdict:
    size, seed = _batch_size(answer), int(rng.integers(2**31))
    _check_first_step(answer, rng)
    rates: set[float] = set()
    stalled: list[bool] = []  # for each step, whether its rate was almost zero
    rule = partial(_Watched, answer, rates, stalled)
    races, lines, wins, by_epochs = {}, [], [], True
    for name in SETS:
        track, standard = _standard(name, seed)
        to_beat = min(float(median(standard.epochs)), EPOCHS)
        updates = ceil(track.rows / (size or track.rows))  # in one epoch
        enough = max(to_beat / 2, to_beat * track.rows / 10 / updates)
        epochs = ceil(max(enough, to_beat))
        yours = track.race(rule, batch_size=size, epochs=epochs)
        wins.append(median(yours.epochs) <= enough)
        by_epochs &= bool(median(yours.epochs) <= to_beat / 2)
        races[name] = {"standard BP": standard, "your rule": yours}
        lines += _report(name, standard, yours, track.rows, updates)

    def draw() -> tuple[Any, str]:
        from melonnet.study.plots.races import learning_curves

        description = _("Training error by epoch, for standard BP and for your rule.")
        return learning_curves(races), description

    if len(rates) < 2:
        return mistake(FIXED, "\n".join(lines), draw)
    if not all(wins):
        fault = STALLED if np.mean(stalled) > 0.5 else SLOW
        return mistake(fault, "\n".join(lines), draw)
    verdict = _("Your rule needs at most half of standard BP's epochs on both sets.")
    if not by_epochs:
        verdict = _(
            "Your rule passes because it needs far fewer updates. It does not halve "
            "the epochs on both sets, so say in your report which you counted."
        )
    return right("\n".join([verdict, *lines]), draw)


def _report(name: str, standard: Race, yours: Race, *updates: int) -> list[str]:
    lines = []
    methods = {_("standard BP"): standard, _("your rule"): yours}
    for (method, race), each in zip(methods.items(), updates, strict=True):
        epochs = float(median(race.epochs))
        line = _(
            "{name}, {method}: epochs {epochs:.0f}, updates {updates:.0f}, held-out "
            "accuracy {accuracy:.0%}."
        )
        if np.isinf(epochs):
            epochs = len(race.errors)
            line = _("{name}, {method}: the goal was not reached in {epochs} epochs.")
        figures = {"updates": epochs * each, "accuracy": race.accuracy.mean()}
        lines.append(line.format(name=name, method=method, epochs=epochs, **figures))
    return lines


SCALING = Task(
    inputs=_two_tables,
    solution=my_standardise,
    judge=_scaling_fault,
    outputs=("new_train", "new_test"),
    hints=[
        "`x_train.mean(axis=0)` has one mean for each column, and `std` works alike.",
        "Compute both from `x_train` alone, and apply them to both tables.",
    ],
    mistakes={
        "You divided by the variance. Divide by its square root, the standard "
        "deviation.": lambda a, b: [(x - a.mean(0)) / a.var(0) for x in (a, b)],
        "You scaled the held-out rows by their own mean and deviation. The same "
        "sample must give the same inputs, so use those of x_train.": (
            lambda a, b: [my_standardise(x, x)[0] for x in (a, b)]
        ),
        "You used all the rows for the mean and deviation. The held-out rows must have "
        "no effect on training.": (
            lambda a, b: [my_standardise(np.vstack([a, b]), x)[1] for x in (a, b)]
        ),
        "You used one mean and deviation for the whole table. Each column needs its "
        "own: pass axis=0.": lambda a, b: [(x - a.mean()) / a.std() for x in (a, b)],
    },
)
RULE = Experiment(
    judge=_judge_rule,
    solution=MyRule,
    hints=[
        "Starting at 0.1 and lowering η cannot win: 0.1 is already too small. What "
        "tells you that the last step was too short, or too long?",
        "You can watch the error: raise η if it fell, and lower η if it rose. That "
        "needs `batch_size = None`, since different batches have different errors.",
        "Or watch the gradient: raise a parameter's rate while its gradient keeps its "
        "sign. Limit each step to about 0.2, or the sigmoids will saturate.",
    ],
    also_right=[
        _BoldDriver,
        _simple(lambda w, grad, t: w - 0.5 * grad / np.linalg.norm(grad)),
    ],
    mistakes={
        FIXED: _simple(lambda w, grad, t: w - 10 * grad),
        UPHILL: _simple(lambda w, grad, t: w + grad / t),
        STEP_ALONE: _simple(lambda w, grad, t: -grad / t),
        STALLED: _BoldDriverOnBatches,
        SLOW: _simple(lambda w, grad, t: w - 0.1 * 0.999**t * grad),
    },
)
VERDICT = Written(
    points=[
        "The rule is stated in full: what it watches, when it raises or lowers the "
        "rate, and why that helps.",
        "It is compared with standard BP on two data sets, from the same splits and "
        "starting weights, over several runs.",
        "Speed is given as epochs or updates to the same training error, with the "
        "held-out accuracy beside it.",
        "The answer notes that $\\eta = 0.1$ is a slow baseline: a well-chosen fixed "
        "rate gives much of the same gain, but has to be searched for.",
    ],
    hints=["Use the numbers that the check printed. Is 0.1 a good fixed rate?"],
)
