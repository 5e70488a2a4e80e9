"""Marking an answer, and saying what is wrong with it."""

import copy
import inspect
import traceback
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from melonnet.study.practice.task import Function, Prediction, Task

UNTRIED, WRONG, RIGHT = "○", "✗", "✓"
SIZES = (
    1,
    1,
    1,
    2,
    2,
    2,
    3,
    3,
    3,
    4,
    4,
    4,
)  # smallest first, to report a small failure


class Verdict(NamedTuple):
    state: str
    message: str


NOT_TRIED = Verdict(UNTRIED, "Not tried yet. Replace the ... and run this cell again.")


def mark(task: Task | Prediction, answer: Any) -> Verdict:
    if answer is ...:
        return NOT_TRIED
    if isinstance(task, Prediction):
        return _mark_prediction(task, answer)
    if not callable(answer):
        return Verdict(WRONG, "Pass the function itself to check, without calling it.")
    with np.errstate(all="ignore"):
        return _mark_function(task, answer)


def _mark_prediction(task: Prediction, answer: Any) -> Verdict:
    right = task.outcome()
    if isinstance(right, str):
        choices = sorted([right, *task.mistakes])
        matches = [c for c in choices if c.casefold() == str(answer).strip().casefold()]
        if not matches:
            return Verdict(
                WRONG, f"Answer with one of {', '.join(map(repr, choices))}."
            )
    elif isinstance(answer, Real) and not np.isnan(float(answer)):
        near = np.isclose(float(answer), [right, *task.mistakes], task.tolerance, 1e-12)
        matches = [c for c, ok in zip([right, *task.mistakes], near, strict=True) if ok]
    else:
        return Verdict(WRONG, f"Answer with a number, not {answer!r}.")
    if right in matches:
        return Verdict(RIGHT, "Correct: that is what happens.")
    if matches:
        return Verdict(WRONG, task.mistakes[matches[0]])
    side = "large" if answer > right else "small"
    return Verdict(WRONG, f"{answer} is too {side}. Try the first hint.")


def _mark_function(task: Task, answer: Function) -> Verdict:
    rng = np.random.default_rng(0)
    trials = [task.inputs(rng, size) for size in SIZES]
    results = []
    for args in trials:
        given = copy.deepcopy(args)
        try:
            result = answer(*given)
        except (Exception, SystemExit) as error:
            return Verdict(WRONG, _crash(error, answer) + _inputs(task, args))
        parts = result if isinstance(result, tuple | list) else [result]
        if any(part is ... for part in parts):
            return NOT_TRIED
        if any(part is None for part in parts):
            return Verdict(WRONG, "Your function returned None. Is a `return` missing?")
        for name, before, after in zip(_names(task), args, given, strict=False):
            if isinstance(before, np.ndarray | list) and not _same(after, before, 0):
                return Verdict(
                    WRONG,
                    f"Your function changed its argument `{name}`. `+=`, `-=` and "
                    "item assignment alter the caller's array: build a new one.",
                )
        results.append(copy.deepcopy(result))

    for args, result in zip(trials, results, strict=True):
        if fault := _fault(task, result, args):
            known = _known_mistake(task, trials, results)
            return Verdict(WRONG, known or fault + _inputs(task, args))
    passed = f" on all {len(trials)} random inputs" if trials[0] else ""
    return Verdict(RIGHT, f"Correct{passed}.")


def _known_mistake(task: Task, trials: list[tuple], results: list) -> str | None:
    """The diagnosis of a wrong function that matches the learner's on every trial."""
    for diagnosis, wrong in task.mistakes.items():
        theirs = (wrong(*copy.deepcopy(args)) for args in trials)
        pairs = zip(results, theirs, strict=True)
        if all(_same(a, b, task.tolerance) for a, b in pairs):
            return diagnosis
    return None


def _fault(task: Task, result: Any, args: tuple) -> str | None:
    """What is wrong with one result, if anything."""
    names, parts = ["the result"], [result]
    if task.outputs:
        names, parts = [f"`{name}`" for name in task.outputs], result
        if not isinstance(result, tuple | list) or len(result) != len(names):
            return f"Return {len(names)} values: {', '.join(task.outputs)}."
    for name, part in zip(names, parts, strict=True):
        if (values := _numbers(part)) is None:
            return f"Expected numbers for {name}, but got {part!r:.80}."
        if not np.isfinite(values).all():
            return (
                f"There is NaN or infinity in {name}. Look for a division by zero, "
                "the log of zero, or an overflow in exp."
            )
    if task.judge:
        return task.judge(result, *copy.deepcopy(args))
    assert task.reference, "a task needs a reference or a judge"
    expected = task.reference(*copy.deepcopy(args))
    for name, a, e in zip(
        names, parts, expected if task.outputs else [expected], strict=True
    ):
        if not _same(a, e, task.tolerance):
            a, e = np.asarray(a, float), np.asarray(e, float)
            both = f"\n{_shown('expected', e)}\n{_shown('yours', a)}"
            return _difference(name, a, e, task.tolerance) + both
    return None


def _difference(name: str, actual: np.ndarray, expected: np.ndarray, tol: float) -> str:
    if actual.shape != expected.shape:
        turned = " It is transposed." if actual.shape == expected.shape[::-1] else ""
        return f"The shape of {name} is {actual.shape}, not {expected.shape}.{turned}"
    if _same(-actual, expected, tol):
        return f"The sign of {name} is flipped."
    return f"The value of {name} is wrong."


def _numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:  # ragged
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _same(a: Any, b: Any, tolerance: float) -> bool:
    """Equal in shape and value. Nothing is broadcast, since that hides shape errors."""
    if isinstance(b, tuple | list):
        fits = isinstance(a, tuple | list) or np.ndim(a) > 0
        return (
            fits
            and len(a) == len(b)
            and all(_same(x, y, tolerance) for x, y in zip(a, b, strict=True))
        )
    a, b = _numbers(a), np.asarray(b, float)
    if a is None or a.shape != b.shape:
        return False
    scale = np.abs(b[np.isfinite(b)]).max(initial=0)
    return np.allclose(a, b, 0, tolerance * (scale + 1e-4), equal_nan=True)


def _crash(error: BaseException, answer: Function) -> str:
    """The exception, at the deepest line that the learner wrote."""
    own = getattr(getattr(answer, "__code__", None), "co_filename", None)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == own]
    where = f"\n  line {frames[-1].lineno}: {frames[-1].line}" if frames else ""
    return f"Your function raised {type(error).__name__}: {error}{where}"


def _names(task: Task) -> list[str]:
    return list(inspect.signature(task.solution).parameters)


def _inputs(task: Task, args: tuple) -> str:
    lines = [_shown(name, arg) for name, arg in zip(_names(task), args, strict=False)]
    return "\n".join(["\nThe smallest input that fails:", *lines]) if lines else ""


def _shown(name: str, value: Any) -> str:
    with np.printoptions(precision=5, suppress=True, threshold=60, legacy="1.25"):
        text = f"{value:.5g}" if isinstance(value, float) else str(value)
    return f"  {name} = " + text.replace("\n", "\n" + " " * (len(name) + 5))
