"""A step that is judged by its result, so that any sound method passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from melonnet.study.practice.kind import Function, Kind, plain_source
from melonnet.study.practice.verdict import Verdict


@dataclass(frozen=True)
class Experiment(Kind):
    """A function or a class for the learner to write, which a judge puts to work.

    judge       `judge(answer, rng)` draws its inputs from `rng`, runs the answer with
                `call`, reads the result with `several` and `numbers`, and returns
                `right(...)`, `wrong(...)` or `mistake(...)`
    solution    the worked solution. Its source is what the learner is shown
    also_right  right answers in other styles
    mistakes    each diagnosis that the judge gives, with a wrong answer that gets it
    helpers     shown above the solution, which calls them
    """

    judge: Callable[[Any, np.random.Generator], Verdict]
    solution: Function
    hints: Sequence[str]
    also_right: Sequence[Any]
    mistakes: dict[str, Any]
    helpers: Sequence[Function] = ()

    @property
    def source(self) -> str:
        return plain_source(*self.helpers, self.solution)

    def right_answers(self) -> list[Any]:
        return [self.solution, *self.also_right]

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return list(self.mistakes.items())

    def assess(self, answer: Any, rng: np.random.Generator) -> Verdict:
        return self.judge(answer, rng)
