"""Marking all that one student handed in."""

import re
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Event

from nbformat import NotebookNode

from melonnet.language import CHINESE, ENGLISH, _
from melonnet.study import practice
from melonnet.workbook import document, editions
from melonnet.workbook.document import fingerprint, tags
from melonnet.workbook.marking import submissions
from melonnet.workbook.marking.records import Answer, Cell, Paper, Result
from melonnet.workbook.marking.sitting import LONGEST_TEXT
from melonnet.workbook.marking.watcher import Rules, mark_papers

OPENING_TAGS = {"parameters", "setup", "background"}
SHORTEST_MATCH = 400  # characters. Two students may well write less in the same way


@dataclass
class Published:
    """An exercise as the package has it."""

    notebook: NotebookNode

    def __post_init__(self) -> None:
        code = [cell for cell in self.notebook.cells if cell.cell_type == "code"]
        self.code = "\n".join(["", *(cell.source for cell in code), ""])
        self.opening = [Cell(c.source, True) for c in code if OPENING_TAGS & {*tags(c)}]
        self.stubs = editions.answer_cells(self.notebook)
        self.sources = {cell.source.strip() for cell in self.notebook.cells}

    def heading(self, task: str) -> str:
        """The nearest heading above a task's cell."""
        above = self.notebook.cells[: self.notebook.cells.index(self.stubs[task])]
        prose = "\n".join(cell.source for cell in above if cell.cell_type == "markdown")
        return re.findall(r"(?m)^#+ (.*)", prose)[-1].replace("$", "")

    def question(self, task: str) -> NotebookNode:
        """The cell above a written answer's."""
        return self.notebook.cells[self.notebook.cells.index(self.stubs[task]) - 1]


@cache
def published(exercise: str, language: str, is_homework: bool) -> Published:
    edition = editions.HOMEWORK if is_homework else editions.LEARNER
    notebook = editions.derive(editions.source(exercise), edition, language)
    for cell in notebook.cells:
        cell.pop("outputs", None)
    return Published(notebook)


@dataclass
class HandedIn:
    path: Path
    name: str  # as the student would know the file
    exercise: str
    notebook: NotebookNode

    def __post_init__(self) -> None:
        about = document.about(self.notebook)
        language = CHINESE if about.get("language") == CHINESE else ENGLISH
        self.is_homework = about.get("edition") == editions.HOMEWORK
        self.published = published(self.exercise, language, self.is_homework)
        self.answers = editions.answer_cells(self.notebook, self.published.notebook)
        self._given = set(str(about.get("cells")).split())

    def is_unchanged(self, cell: NotebookNode) -> bool:
        """Also for another version or language, by the fingerprints that it carries."""
        known = fingerprint(cell) in {cell.get("id"), *self._given}
        return known or cell.source.strip() in self.published.sources

    def effort(self) -> tuple[int, int]:
        """How many tasks have an answer, and how much was written in all."""
        answered = sum(not self.is_unchanged(cell) for cell in self.answers.values())
        return answered, len(self.own_code())

    def own_code(self) -> str:
        code = (c for c in self.notebook.cells if c.cell_type == "code")
        changed = (cell.source for cell in code if not self.is_unchanged(cell))
        lines = "\n".join(changed).splitlines()
        return "\n".join(x for x in lines if f"\n{x}\n" not in self.published.code)

    def written(self) -> dict[str, str]:
        given = self.published.stubs.items()
        texts = {t: self._words(t) for t, cell in given if "written" in tags(cell)}
        return {task: text[:LONGEST_TEXT] for task, text in texts.items() if text}

    def _words(self, task: str) -> str:
        """The answer's own cell, and any new Markdown below the question."""
        cells, home = self.notebook.cells, self.answers.get(task)
        question = self.published.question(task)
        starts = (
            position + (cell is not home)
            for position, cell in enumerate(cells)
            if cell is home or cell.get("id") == question.id
        )
        texts = []
        for cell in cells[next(starts, len(cells)) :]:
            is_words = cell is home or cell.cell_type != "code"
            if is_words and not self.is_unchanged(cell):
                texts.append(cell.source)
            elif cell is not home and cell.source.strip():
                break
        return "\n\n".join(texts).strip()

    def paper(self) -> Paper:
        """The published opening comes first, in case the student's is lost or old."""
        cells = list(self.published.opening)
        for cell in self.notebook.cells:
            if cell.cell_type == "code":
                held = [task for task, home in self.answers.items() if home is cell]
                tasks = tuple({*held, *editions.checked_tasks(cell)})
                lesson = not editions.HOMEWORK_TAGS & {*tags(cell)}
                cells.append(Cell(cell.source, self.is_unchanged(cell), lesson, tasks))
        stubs = self.published.stubs
        return Paper(
            self.exercise,
            str(self.path.parent),
            cells,
            self.is_homework,
            {task: c.source for task, c in stubs.items() if c.cell_type == "code"},
            self.published.code,
        )


def verdicts(
    notebook: NotebookNode, path: Path, exercise: str, stop: Event | None = None
) -> dict[str, Answer]:
    """What each check in a learner's notebook says now, run in its own folder."""
    paper = HandedIn(path.absolute(), path.name, exercise, notebook).paper()
    with _scratch() as scratch:
        (outcome,) = mark_papers([paper], Path(scratch), Rules(0), stop or Event())
    if not outcome.answers:
        raise ValueError(f"{path}: {outcome.notes[0]}")
    return outcome.answers


def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="mark-", ignore_cleanup_errors=True)


def mark_student(
    submission: submissions.Submission,
    exercises: Collection[str],
    rules: Rules,
    stop: Event,
) -> Result:
    result = Result(name=submission.student)
    with _scratch() as name:
        scratch = Path(name)
        notebooks = _notebooks(submission, scratch / "files", exercises, result.notes)
        papers = [each.paper() for each in notebooks]
        outcomes = mark_papers(papers, scratch, rules, stop)
    for each, outcome in zip(notebooks, outcomes, strict=True):
        result.answers |= outcome.answers
        result.notes += [f"{each.exercise}: {note}" for note in outcome.notes]
        result.flags += [(t, f) for t, a in outcome.answers.items() for f in a.flags]
        result.flags += [(each.exercise, flag) for flag in outcome.flags]
        result.written |= each.written()
        result.form = result.form or " ".join(submissions.form(each.notebook))
        code = "".join(each.own_code().split())
        long_enough = len(code) >= SHORTEST_MATCH
        result.handed_in[each.exercise] = document.digest(code) if long_enough else ""
    return result


def _notebooks(
    submission: submissions.Submission,
    folder: Path,
    exercises: Collection[str],
    notes: list[str],
) -> list[HandedIn]:
    """One notebook for each exercise: of several, that with the most answers."""
    unpacker = submissions.Unpacker()
    try:
        for source in submission.sources:
            unpacker.copy(source, folder / source.name)
    except submissions.TooLarge as error:
        notes.append(str(error))
        return []
    notes += unpacker.notes

    found: dict[str, list[HandedIn]] = {exercise: [] for exercise in exercises}
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() == ".ipynb" and path.is_file():
            try:
                each = _read(path, folder)
                found.get(each.exercise, []).append(each)
            except ValueError as error:
                notes.append(submissions.printable(str(error))[:300])

    chosen = []
    for exercise, rivals in found.items():
        rivals.sort(key=HandedIn.effort, reverse=True)
        chosen += rivals[:1]
        if len(rivals) > 1:
            message = _(
                "{exercise} was handed in more than once. {name} has the most answers, "
                "and was marked. Not marked: {others}."
            )
            others = ", ".join(each.name for each in rivals[1:6])
            name = rivals[0].name
            notes.append(message.format(exercise=exercise, name=name, others=others))
    return chosen


def _read(path: Path, folder: Path) -> HandedIn:
    name = Path(submissions.printable(path.relative_to(folder).as_posix()))
    notebook = document.parse(path.read_bytes(), name)
    for cell in notebook.cells:
        cell.pop("outputs", None)
    exercise = editions.exercise_of(notebook)
    if exercise not in practice.exercises():
        raise ValueError(_("{name} is not one of the exercises.").format(name=name))
    return HandedIn(path, name.as_posix(), exercise, notebook)
