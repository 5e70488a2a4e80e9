"""The class's marks, and what a teacher wants to know about them."""

import csv
import io
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from melonnet.language import _
from melonnet.study import practice
from melonnet.study.practice import UNTRIED, Written
from melonnet.workbook.marking.records import Result
from melonnet.workbook.marking.watcher import Rules

MISSING = ""  # the state of a task whose notebook was not handed in


@dataclass
class Gradebook:
    students: list[Result]
    exercises: list[str]
    strays: list[str]  # files that are no submission
    rules: Rules
    kept: Path | None = None  # the copy of an earlier marks.csv

    def __post_init__(self) -> None:
        every = [item for e in self.exercises for item in practice.tasks(e).items()]
        self.tasks = [name for name, task in every if not isinstance(task, Written)]
        self.questions = {
            name: task for name, task in every if isinstance(task, Written)
        }

    def state(self, student: Result, task: str) -> str:
        if answer := student.answers.get(task):
            return answer.state
        return UNTRIED if task[:-1] in student.handed_in else MISSING

    def states(self, task: str) -> Counter[str]:
        return Counter(self.state(student, task) for student in self.students)

    def median(self) -> float:
        return median(student.total for student in self.students)

    def mistakes(self, most: int) -> list[tuple[tuple[str, str], int]]:
        """The commonest named mistakes, as a task and a diagnosis, with counts."""
        answers = (
            item for student in self.students for item in student.answers.items()
        )
        return Counter((t, a.mistake) for t, a in answers if a.mistake).most_common(
            most
        )

    def notes(self, student: Result) -> list[str]:
        missing = ", ".join(e for e in self.exercises if e not in student.handed_in)
        note = _("No notebook was found for {exercises}.").format(exercises=missing)
        return [*student.notes, note] if missing else student.notes

    def troubled(self) -> list[Result]:
        return list(filter(self.notes, self.students))

    def writers(self, task: str) -> list[Result]:
        return [student for student in self.students if task in student.written]

    def flags(self) -> dict[str, list[str]]:
        """What to look at before the marks are final, by student."""
        alike = defaultdict(list)
        for student in self.students:
            for exercise, digest in student.handed_in.items():
                alike[exercise, digest].append(student.name)
        found = {}
        for student in self.students:
            tasks = defaultdict(list)
            for place, flag in student.flags:
                tasks[flag].append(place)
            for exercise, digest in student.handed_in.items():
                others = [n for n in alike[exercise, digest] if n != student.name]
                if digest and others:
                    tasks[_same_as(others)].append(exercise)
            lines = [f"{', '.join(where)}: {flag}" for flag, where in tasks.items()]
            if lines:
                found[student.name] = lines
        return found

    def csv(self) -> bytes:
        """With the byte order mark that makes Excel read UTF-8."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(["student", *self.tasks, "total"])
        for student in self.students:
            marks = [int(self.state(student, t) == practice.RIGHT) for t in self.tasks]
            writer.writerow([_as_text(student.name), *marks, student.total])
        return text.getvalue().encode("utf-8-sig")


def _same_as(others: list[str]) -> str:
    names = ", ".join(others[:3] + ["…"] * (len(others) > 3))
    return _("The code is the same as that of {names}.").format(names=names)


def _as_text(name: str) -> str:
    """Excel would run a formula, drop leading zeros and shorten a long number."""
    is_risky = re.match(r"\s*[-+=@＝＋－＠]|0\d+$|\d{12,}$", name)
    return f"'{name}" if is_risky else name
