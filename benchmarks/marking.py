"""Marking a made-up class, beside executing the same notebooks with papermill.

To time a whole class:

    python -m benchmarks.marking build/class 120
    melonnet mark build/class
"""

import argparse
import ast
import copy
import csv
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import cpu_count
from nbformat import NotebookNode

from benchmarks.case import Case, Run
from melonnet.study import practice
from melonnet.workbook import document, editions
from melonnet.workbook.marking.watcher import THREAD_SETTINGS

STUDENTS = 6
SHARES = {"right": 0.7, "wrong": 0.2, "untried": 0.1}


@cache
def homework(exercise: str) -> NotebookNode:
    return editions.derive(editions.source(exercise), editions.HOMEWORK)


def answer(name: str, stub: str, kind: str, rng: np.random.Generator) -> str:
    """A stub's cell, filled in. A wrong answer is one of the task's named mistakes."""
    task, check = practice.find(name), ast.parse(stub).body[-1]
    if kind == "untried":
        return stub
    above = stub.splitlines()[: check.lineno - 1]
    right = "\n".join([*above, task.source])
    if kind == "wrong":  # later steps still find a function to build on
        number = rng.integers(len(task.wrong_answers()))
        wrong = f"find({name!r}).wrong_answers()[{number}][1]"
        return (
            f"{right}\nfrom {practice.__name__} import find\ncheck({name!r}, {wrong})"
        )
    if task.source:
        return f"{right}\n{ast.unparse(check)}"
    return f"check({name!r}, {task.right_answers()[0]!r})"


def submission(exercise: str, rng: np.random.Generator) -> NotebookNode:
    notebook = copy.deepcopy(homework(exercise))
    for name, cell in editions.answer_cells(notebook).items():
        kind = rng.choice(list(SHARES), p=list(SHARES.values()))
        if cell.cell_type == "code":
            cell.source = answer(name, cell.source, kind, rng)
        elif kind != "untried":
            cell.source = " ".join(practice.find(name).points[:2])
    return notebook


def make_class(folder: Path, students: int) -> None:
    """A folder for each student, with all ten notebooks."""
    rng = np.random.default_rng(0)
    for number in range(2024001, 2024001 + students):
        (own := folder / f"{number}_学生").mkdir(parents=True)
        for exercise in practice.exercises():
            document.save(submission(exercise, rng), own / f"{exercise}.ipynb")


def python(*arguments: object) -> None:
    command = [sys.executable, "-m", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def ours() -> Run:
    scratch = TemporaryDirectory()
    make_class(Path(scratch.name, "class"), STUDENTS)

    def run() -> Callable[[], str]:
        folder = Path(scratch.name)
        python("melonnet.workbook", "mark", folder / "class", "--out", folder)
        with (folder / "marks.csv").open(encoding="utf-8-sig") as file:
            total = sum(int(row["total"]) for row in csv.DictReader(file))
        return lambda: f"{total} right answers"

    return run


def execute(path: Path) -> int:
    """Run a notebook as papermill does, and count the answers that its checks pass."""
    import papermill

    notebook = papermill.execute_notebook(path, None, progress_bar=False)
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    states = [o.get("metadata", {}).get("melonnet", {}).get("state") for o in outputs]
    return states.count(practice.RIGHT)


def with_papermill() -> Run:
    """One notebook on each core at a time, each with one BLAS thread, as ours has."""
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    scratch = TemporaryDirectory()
    make_class(Path(scratch.name), STUDENTS)

    def run() -> Callable[[], str]:
        notebooks = sorted(Path(scratch.name).rglob("*.ipynb"))
        with ProcessPoolExecutor(cpu_count(), get_context("spawn")) as pool:
            total = sum(pool.map(execute, notebooks))
        return lambda: f"{total} right answers"

    return run


CASES = [
    Case(
        f"marking {STUDENTS} students, ten notebooks each",
        2,
        ours,
        {"papermill, on every core": with_papermill},
        rounds=1,
        warm_up=False,
    )
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a made-up class.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("students", type=int)
    make_class(**vars(parser.parse_args()))
