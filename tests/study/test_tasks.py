"""Every practice task, against its notebook's stub, its solution and its mistakes."""

import pkgutil
import re
from importlib import import_module

import nbformat
import numpy as np
import pytest

from melonnet import exercises, paths
from melonnet.study import check
from melonnet.study.practice import Prediction, find, mark

NAMES = [
    f"5.{int(module.name[-2:])}{letter}"
    for module in pkgutil.iter_modules(exercises.__path__)
    for letter in import_module(f"{exercises.__name__}.{module.name}.tasks").TASKS
]
each_task = pytest.mark.parametrize("name", NAMES)


@each_task
def test_the_stub_in_the_notebook_is_not_tried(name, capsys):
    (path,) = paths.NOTEBOOKS.glob(f"5_{name[2:-1]:0>2}_*.ipynb")
    cells = nbformat.read(path, 4).cells
    (index,) = [i for i, c in enumerate(cells) if f'check("{name}"' in c.source]
    exec(cells[index].source, {"np": np, "check": check})
    assert capsys.readouterr().out.startswith("○ Not tried")
    assert "practice" in cells[index].metadata.tags
    assert cells[index + 1].source == f'answers("{name}")'
    assert "solution" in cells[index + 1].metadata.tags


@each_task
def test_the_solution_as_shown_passes(name):
    task = find(name)
    if isinstance(task, Prediction):
        answer = task.outcome()
    else:  # pasted into a notebook, it can count on NumPy alone
        scope = {"np": np}
        exec(task.source, scope)
        answer = scope[re.match(r"def (\w+)", task.source)[1]]
    assert mark(task, answer).state == "✓"
    assert len(task.hints) >= 2


@each_task
def test_each_mistake_gets_its_own_diagnosis(name):
    task = find(name)
    assert len(task.mistakes) >= 2
    for key, value in task.mistakes.items():
        wrong, diagnosis = (
            (key, value) if isinstance(task, Prediction) else (value, key)
        )
        assert mark(task, wrong).mistake == diagnosis
