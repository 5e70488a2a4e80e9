"""Running one notebook's answers again, inside a worker process."""

import ast
import random
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from melonnet.language import _
from melonnet.study import practice
from melonnet.study.practice import RIGHT, UNTRIED, WRONG, Verdict, wrong
from melonnet.workbook.marking import flags, program
from melonnet.workbook.marking.program import Statement
from melonnet.workbook.marking.records import LOADING, Answer, Cell, Outcome, Paper

LONGEST_TEXT = 20_000  # characters kept of an answer or a message
MOST_NOTES = 5


class Stopped(Exception):
    """An earlier worker was killed at this step."""


class Sitting:
    """`announce` is told each step before it is run, so that a watcher can time it."""

    def __init__(
        self,
        paper: Paper,
        seed: int,
        names: dict[str, Any],
        announce: Callable[[str], None],
    ) -> None:
        self.paper, self.seed, self.names, self.announce = paper, seed, names, announce
        self.tasks = {
            name: task
            for name, task in practice.tasks(paper.exercise).items()
            if isinstance(task, practice.Kind)
        }
        self.cells = list(paper.cells)
        self.statements: list[Statement] = []
        self.verdicts: dict[str, Verdict] = {}
        self.places: dict[str, Statement | int] = {}  # a check, or a cell that broke
        self.failures: dict[int, str] = {}
        self.current: Statement | int = 0

    def mark(self) -> Outcome:
        self._read()
        self.statements = program.needed(self.statements)
        cells = [list(g) for _cell, g in groupby(self.statements, lambda s: s.cell)]
        errors = [self._run(cell, "first") for cell in cells]
        # In Jupyter, cells need not be run from top to bottom.
        for cell, error in zip(cells, errors, strict=True):
            if isinstance(error, NameError):
                self.failures.pop(cell[0].cell, None)
                self._run(cell, "second")
        for check in filter(self._changed_later, self.statements):
            self._run([check], "third")
        return self._outcome()

    def _read(self) -> None:
        """Parse every cell, and put back each check that the student deleted."""
        for number, cell in enumerate(self.paper.cells):
            self._add(cell, number)
        present = {task for s in self.statements for task in s.checks}
        for task in sorted(self.paper.stubs.keys() - present - self.verdicts.keys()):
            line = ast.unparse(ast.parse(self.paper.stubs[task]).body[-1])
            (check,) = program.parse(Cell(line, published=True), -1, "")
            homes = [n for n, cell in enumerate(self.cells) if task in cell.tasks]
            check.cell = homes[-1] if homes else len(self.cells)
            if homes or any(s.own and s.writes & check.reads for s in self.statements):
                self.statements.append(check)
        self.statements.sort(key=lambda statement: statement.cell)

    def _add(self, cell: Cell, number: int) -> None:
        try:
            self._begin(f"read {number}")
            self.statements += program.parse(cell, number, self.paper.published)
        except (*program.UNPARSABLE, Stopped) as error:
            self.current = number
            self._fail(number, list(cell.tasks), error)

    def _begin(self, step: str) -> None:
        if step in self.paper.stopped:
            raise Stopped(self.paper.stopped[step])
        self.announce(step)

    def _run(self, cell: list[Statement], round_: str) -> BaseException | None:
        """As in Jupyter, an error in the student's own code ends the cell."""
        for position, statement in enumerate(cell):
            node, self.current = statement.node, statement
            self.names[program.HOOK] = self._check
            try:
                is_ours = isinstance(node, program.IMPORTS) and not statement.own
                kind = LOADING if is_ours else round_
                self._begin(f"{kind} {self.statements.index(statement)}")
                name = program.filename(statement.cell)
                exec(compile(ast.Module([node], []), name, "exec"), self.names)
            except BaseException as error:
                if statement.checks:
                    self._fail(statement.cell, statement.checks, error)
                elif statement.own and not _may_fail(statement):
                    for later in cell[position:]:
                        self.current = later
                        self._fail(statement.cell, later.checks, error)
                    return error
        return None

    def _changed_later(self, check: Statement) -> bool:
        """Whether a part of an answer that did not pass stands below its check."""
        if all(self._passed(task) for task in check.checks):
            return False
        others = (s for s in self.statements if s.checks and s.checks != check.checks)
        if any(other.reads == check.reads for other in others):
            return False  # several tasks use the name, one after the other
        below = self.statements[self.statements.index(check) + 1 :]
        return any(s in below for s in program.behind(check, self.statements))

    def _passed(self, task: str) -> bool:
        return task in self.verdicts and self.verdicts[task].state == RIGHT

    def _check(self, task: str, answer: Any) -> None:
        is_guess = isinstance(self.tasks.get(task), practice.Prediction)
        if task in self.tasks and (is_guess or not self._passed(task)):
            random.seed(self.seed)
            np.random.seed(self.seed)  # noqa: NPY002, for answers that draw from it
            self._record(task, practice.mark(task, answer, self.seed))

    def _record(self, task: str, verdict: Verdict) -> None:
        """The last attempt counts, and an empty stub is no attempt."""
        if task not in self.verdicts or verdict.state != UNTRIED:
            self.verdicts[task], self.places[task] = verdict, self.current

    def _fail(self, cell: int, tasks: list[str], error: BaseException) -> None:
        message = str(error) if isinstance(error, Stopped) else _described(error)
        if not tasks:
            self.failures[cell] = message
        for task in tasks:
            self.failures.pop(cell, None)
            if task in self.tasks and not self._passed(task):
                self._record(task, wrong(message))

    def _outcome(self) -> Outcome:
        self.announce("report")
        note = _("The cell that starts `{start}` did not finish. {reason}")
        notes = [
            note.format(start=_start(self.cells[cell].source), reason=reason)
            for cell, reason in list(self.failures.items())[:MOST_NOTES]
        ]
        found = flags.of_notebook(self.statements, self.paper)
        return Outcome({task: self._answer(task) for task in self.tasks}, notes, found)

    def _answer(self, task: str) -> Answer:
        if task not in self.verdicts:
            return Answer(UNTRIED, _("The notebook has no answer to this task."))
        verdict, place = self.verdicts[task], self.places[task]
        if isinstance(place, int):
            return Answer(WRONG, verdict.message, code=self._code({place}))
        behind = program.behind(place, self.statements)
        code = self._code(program.home_cells(place, behind))
        answer = Answer(verdict.state, verdict.message[:LONGEST_TEXT], verdict.mistake)
        if verdict.state == RIGHT and verdict.draw:  # its words are about the figure
            answer.message = _("Correct.")
        if verdict.state == UNTRIED and not any(s.own for s in behind):
            return replace(answer, message=_("Not tried."))
        if verdict.state == RIGHT:
            stub, published = self.paper.stubs.get(task, ""), self.paper.published
            answer.flags = flags.of_answer(
                self.tasks[task], stub, code, behind, published
            )
        return replace(answer, code=code)

    def _code(self, cells: set[int]) -> str:
        sources = [cell.source for n, cell in enumerate(self.cells) if n in cells]
        return "\n\n".join(sources)[:LONGEST_TEXT]


def _may_fail(statement: Statement) -> bool:
    """An import or a magic may work only on the student's machine, and not matter."""
    return (
        isinstance(statement.node, program.IMPORTS) or "get_ipython" in statement.reads
    )


def _described(error: BaseException) -> str:
    message = _("Your code raised {kind}: {error}")
    text = f"{error!s:.500}"
    if isinstance(error, SyntaxError):
        place = _("{error}, in line {number}: {text}")
        line = (error.text or "").strip()[:200]
        text = place.format(error=error.msg, number=error.lineno, text=line)
    return message.format(kind=type(error).__name__, error=text)


def _start(source: str) -> str:
    return source.strip().partition("\n")[0][:60]
