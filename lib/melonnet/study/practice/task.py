"""What a practice task is made of."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

Function = Callable[..., Any]


@dataclass(frozen=True)
class Task:
    """A function for the learner to write.

    inputs     `inputs(rng, size)` gives the arguments of one trial. `size` runs from
               1 to 4; make shapes grow with it, and keep them non-square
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

    @property
    def source(self) -> str:
        """The solution's code, without annotations, as the learner's stub is."""
        names = ", ".join(inspect.signature(self.solution).parameters)
        code = inspect.getsource(self.solution)
        return re.sub(r"(?s)\(.*?\) -> .*?:\n", f"({names}):\n", code, count=1)


@dataclass(frozen=True)
class Prediction:
    """A question whose answer is one of a few words, or a number.

    outcome   runs the experiment and returns the right answer
    mistakes  each likely wrong answer, with its diagnosis. If the answer is a word,
              list every other choice
    why       the worked solution, in Markdown
    """

    outcome: Callable[[], str | float]
    why: str
    hints: Sequence[str]
    mistakes: dict[Any, str] = field(default_factory=dict)
    tolerance: float = 0.01  # relative


def find(name: str) -> Task | Prediction:
    """Task "5.3a" is `TASKS["a"]` in exercises/ex5_03/tasks.py."""
    chapter, _, number = name[:-1].partition(".")
    module = f"melonnet.exercises.ex{chapter}_{number:0>2}"
    known = (chapter + number).isdigit() and find_spec(module)
    tasks = import_module(f"{module}.tasks").TASKS if known else {}
    if name[-1:] not in tasks:
        raise ValueError(f"There is no practice task {name!r}. Names look like '5.3a'.")
    return tasks[name[-1]]
