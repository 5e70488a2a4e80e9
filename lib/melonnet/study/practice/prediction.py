"""A question that the learner answers before an experiment does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose
from typing import Any

import numpy as np

from melonnet.language import _, wordings
from melonnet.study.practice.kind import Kind
from melonnet.study.practice.results import as_floats
from melonnet.study.practice.verdict import Verdict, mistake, right, wrong


@dataclass(frozen=True)
class Prediction(Kind):
    """A question whose answer is one of a few words, or a number.

    outcome   runs the experiment and returns the right answer
    mistakes  each likely wrong answer, with its diagnosis. If the answer is a word,
              list every other choice
    why       the worked solution, in Markdown
    decimals  how many the question asks for. Without it, `tolerance` applies
    """

    outcome: Callable[[], str | float]
    why: str
    hints: Sequence[str]
    mistakes: dict[Any, str] = field(default_factory=dict)
    decimals: int | None = None
    tolerance: float = 1e-6  # relative

    @cached_property
    def _outcome(self) -> Any:
        return self.outcome()

    @property
    def worked(self) -> str:
        return _(self.why)

    def right_answers(self) -> list[Any]:
        return [self._outcome]

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(diagnosis, answer) for answer, diagnosis in self.mistakes.items()]

    def assess(self, answer: Any, rng: np.random.Generator) -> Verdict:
        choices = [self._outcome, *self.mistakes]
        if isinstance(self._outcome, str):
            said = _plain(str(answer))
            matches = [c for c in choices if said in map(_plain, wordings(c))]
            listed = ", ".join(repr(_(choice)) for choice in sorted(choices))
            otherwise = _("Answer with one of {choices}.").format(choices=listed)
        else:
            array = as_floats(answer)
            if array is None or array.size != 1 or np.isnan(array).any():
                message = _("Answer with a number, not {answer}.")
                return wrong(message.format(answer=f"{answer!r:.80}"))
            number = array.item()
            matches = [choice for choice in choices if self._near(number, choice)]
            otherwise = self._miss(number)
        if self._outcome in matches:
            return right(_("Correct: that is what happens."))
        return mistake(self.mistakes[matches[0]]) if matches else wrong(otherwise)

    def _near(self, number: float, value: float) -> bool:
        if self.decimals is None:
            return isclose(number, value, rel_tol=self.tolerance, abs_tol=1e-12)
        rounds_alike = round(number, self.decimals) == round(value, self.decimals)
        return rounds_alike or abs(number - value) <= 0.500001 * 10**-self.decimals

    def _miss(self, number: float) -> str:
        if isclose(number, self._outcome, rel_tol=0.01):
            message = _("{number} is close. Keep more decimals as you calculate.")
        elif number > self._outcome:
            message = _("{number} is too large. Try the first hint.")
        else:
            message = _("{number} is too small. Try the first hint.")
        return message.format(number=f"{number:g}")


def _plain(words: str) -> str:
    return "".join(words.casefold().split()).rstrip(".。")
