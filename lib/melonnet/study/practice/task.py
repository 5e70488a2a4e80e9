"""A function for the learner to write, whose results are compared with ours."""

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from melonnet.language import _
from melonnet.study.practice.code import crash
from melonnet.study.practice.kind import Function, Kind, plain_source
from melonnet.study.practice.results import (
    Unusable,
    label,
    numbers,
    result_of,
    same,
    several,
    shape_fault,
    shown,
)
from melonnet.study.practice.verdict import Decided, Verdict, mistake, right, wrong

SIZES = sorted([1, 2, 3, 4] * 3)  # smallest first, to report a small failure


@dataclass(frozen=True)
class Task(Kind):
    """A function with one right result for each input, or a simple test of it.

    inputs     `inputs(rng, size)` gives the arguments of one trial. `size` runs from
               1 to 4. Vary every length, odd and even, and keep shapes non-square
    solution   the worked solution. Its source is what the learner is shown
    reference  the right result by another route: plain loops, finite differences or
               the core. Or leave it out, and give `judge`
    judge      where many results are right: `judge(result, *arguments)` returns what
               is wrong with it, or None
    mistakes   each diagnosis, with a wrong function whose results it explains
    """

    inputs: Callable[[np.random.Generator, int], tuple]
    solution: Function
    hints: Sequence[str]
    mistakes: dict[str, Function]
    reference: Function | None = None
    judge: Callable[..., str | None] | None = None
    outputs: Sequence[str] = ()  # names of the results, if there are several
    tolerance: float = 1e-5
    keeps_arguments: bool = False  # True only if the question says not to change them
    helpers: Sequence[Function] = ()  # shown above the solution, which calls them

    @property
    def source(self) -> str:
        return plain_source(*self.helpers, self.solution)

    def right_answers(self) -> list[Any]:
        return [self.solution]

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return list(self.mistakes.items())

    def assess(self, answer: Any, rng: np.random.Generator) -> Verdict:
        trials = [self.inputs(rng, size) for size in SIZES]
        results = [self._result(answer, arguments) for arguments in trials]
        for arguments, result in zip(trials, results, strict=True):
            if fault := self._fault(result, arguments):
                known = self._known_mistake(trials, results)
                return known or wrong(fault + self._inputs(arguments))
        if not trials[0]:
            return right(_("Correct."))
        return right(
            _("Correct on all {count} random inputs.").format(count=len(SIZES))
        )

    def _result(self, answer: Function, arguments: tuple) -> Any:
        given = copy.deepcopy(arguments)
        try:
            result = result_of(answer, *given)
        except Decided:
            raise
        except (Exception, SystemExit) as error:
            raise Unusable(crash(error, answer) + self._inputs(arguments)) from error
        for name, before, after in zip(self._names(), arguments, given, strict=False):
            watched = self.keeps_arguments and isinstance(before, np.ndarray | list)
            if watched and not same(after, before, 0):
                message = _(
                    "Your function changed its argument `{name}`. `+=`, `-=` and "
                    "item assignment alter the caller's array: build a new one."
                )
                raise Decided(wrong(message.format(name=name)))
        return copy.deepcopy(result)

    def _known_mistake(self, trials: list[tuple], results: list) -> Verdict | None:
        """The diagnosis of a wrong function that matches the answer on every trial."""
        for diagnosis, function in self.mistakes.items():
            theirs = (function(*copy.deepcopy(arguments)) for arguments in trials)
            pairs = zip(results, theirs, strict=True)
            if all(same(a, b, self.tolerance) for a, b in pairs):
                return mistake(diagnosis)
        return None

    def _fault(self, result: Any, arguments: tuple) -> str | None:
        """What is wrong with one result, if anything."""
        names = self.outputs or [""]
        try:
            values = several(result, *names) if self.outputs else [result]
            arrays = list(map(numbers, values, names))
        except Unusable as stop:
            return stop.verdict.message
        arguments = copy.deepcopy(arguments)
        if self.judge:
            return self.judge(tuple(arrays) if self.outputs else arrays[0], *arguments)
        assert self.reference, "a task needs a reference or a judge"
        expected = self.reference(*arguments)
        wanted = expected if self.outputs else [expected]
        for name, actual, value in zip(names, arrays, wanted, strict=True):
            if not same(actual, value, self.tolerance):
                return self._difference(name, actual, np.asarray(value, float))
        return None

    def _difference(self, name: str, actual: np.ndarray, expected: np.ndarray) -> str:
        message = _("The value of {name} is wrong.")
        if same(-actual, expected, self.tolerance):
            message = _("The sign of {name} is flipped.")
        fault = shape_fault(name, actual.shape, expected.shape)
        both = [shown(_("expected"), expected), shown(_("yours"), actual)]
        return "\n".join([fault or message.format(name=label(name)), *both])

    def _names(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def _inputs(self, arguments: tuple) -> str:
        lines = list(map(shown, self._names(), arguments))
        heading = _("The smallest input that fails:")
        return "\n".join(["", heading, *lines]) if lines else ""
