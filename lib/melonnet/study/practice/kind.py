"""What every kind of task has, and where the tasks are."""

import ast
import inspect
import pkgutil
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from melonnet.language import _
from melonnet.language.code import translate_code
from melonnet.study.practice.verdict import Verdict

Function = Callable[..., Any]
EXERCISES = "melonnet.exercises"


class Kind(ABC):
    """A task that a machine can mark. The tests try each of its example answers."""

    hints: Sequence[str]  # Markdown, the gentlest first

    @abstractmethod
    def assess(self, answer: Any, rng: np.random.Generator) -> Verdict:
        """Judge an answer on inputs from `rng`. `mark` catches whatever this raises."""

    @abstractmethod
    def right_answers(self) -> list[Any]:
        """The worked solution's answer, then any others."""

    @abstractmethod
    def wrong_answers(self) -> list[tuple[str, Any]]:
        """Each diagnosis, with an answer that must get it."""

    @property
    def source(self) -> str:
        """The worked solution as code to paste over the stub, if it is code."""
        return ""

    @property
    def worked(self) -> str:
        """The worked solution, in Markdown."""
        return f"```python\n{translate_code(self.source)}```"


class Written:
    """A question that is answered in words, and marked by a person.

    points  what a full answer says, one Markdown sentence for each mark
    """

    def __init__(self, points: Sequence[str], hints: Sequence[str] = ()) -> None:
        self.points, self.hints = points, hints

    @property
    def worked(self) -> str:
        return "\n".join(f"- {_(point)}" for point in self.points)


def find(name: str) -> Kind | Written:
    """Task "5.3a" is `TASKS["a"]` in exercises/ex5_03/tasks.py."""
    if task := tasks(name[:-1]).get(name):
        return task
    message = _("There is no practice task {name!r}. Names look like '5.3a'.")
    raise ValueError(message.format(name=name))


def tasks(exercise: str) -> dict[str, Kind | Written]:
    """The tasks of an exercise such as "5.3", by name: Your turn, then the practice."""
    folder = exercises().get(exercise)
    found = import_module(f"{EXERCISES}.{folder}.tasks").TASKS if folder else {}
    letters = sorted(found, key=lambda letter: (letter < "p", letter))
    return {exercise + letter: found[letter] for letter in letters}


def exercises() -> dict[str, str]:
    """Each exercise's number, with the name of its folder."""
    modules = pkgutil.iter_modules(import_module(EXERCISES).__path__)
    matches = (re.fullmatch(r"ex(\d+)_(\d+)", module.name) for module in modules)
    return {f"{m[1]}.{int(m[2])}": m[0] for m in matches if m}


def plain_source(*definitions: Function) -> str:
    """The code of functions or classes, with no annotations in their signatures."""
    texts = [textwrap.dedent(inspect.getsource(each)) for each in definitions]
    signature = r"(?ms)^( *)(def \w+\(.*?\) -> [^\n]*?:)$"
    return re.sub(signature, _plain_signature, "\n\n".join(texts))


def _plain_signature(match: re.Match[str]) -> str:
    (function,) = ast.parse(f"{match[2]} pass").body
    assert isinstance(function, ast.FunctionDef)
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"{match[1]}def {function.name}({ast.unparse(function.args)}):"
