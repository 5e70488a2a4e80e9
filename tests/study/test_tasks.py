"""Every task, against its notebook's stub, its right answers and its mistakes."""

import ast

import nbformat
import pytest
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure

from melonnet import paths
from melonnet.study.practice import (
    Experiment,
    Kind,
    Written,
    exercises,
    find,
    mark,
    tasks,
)
from melonnet.workbook.marking import SEED

SEEDS = (0, SEED, 1)  # that of `check`, that of `melonnet mark`, and another
KEPT = {"parameters", "setup", "background"}
EVERY = {name: task for number in exercises() for name, task in tasks(number).items()}
each_exercise = pytest.mark.parametrize("number", exercises())
each_task = pytest.mark.parametrize(
    "name", [name for name, task in EVERY.items() if isinstance(task, Kind)]
)


def cells_of(number):
    (path,) = paths.NOTEBOOKS.glob(f"5_{number[2:]:0>2}_*.ipynb")
    return nbformat.read(path, 4).cells


def tags(cell):
    return set(cell.metadata.get("tags", ()))


def solved(name, stub):
    """A stub's cell with the worked solution, as it is shown, pasted in."""
    task, last = find(name), ast.parse(stub).body[-1]
    if task.source:
        above = stub.splitlines()[: last.lineno - 1]
        return "\n".join([*above, task.source, ast.unparse(last)])
    return f"check({name!r}, {task.right_answers()[0]!r})"


def verdict(shell, source):
    with capture_output() as captured:
        shell.run_cell(source, store_history=True).raise_error()
    texts = [o.data["text/plain"] for o in captured.outputs if "melonnet" in o.metadata]
    return "".join(texts)


@each_exercise
def test_each_task_has_its_cells(number):
    cells = cells_of(number)
    sources = [cell.source for cell in cells]
    for name, task in tasks(number).items():
        index = sources.index(f'answers("{name}")')
        assert "solution" in tags(cells[index])
        if isinstance(task, Written):
            assert "written" in tags(cells[index - 1])
            assert len(task.points) >= 2
        else:
            assert f'check("{name}"' in sources[index - 1]
            assert ("exercise" if name[-1] >= "p" else "practice") in tags(
                cells[index - 1]
            )


@each_exercise
def test_stubs_are_untried_and_shown_solutions_pass_in_homework(number, shell):
    cells = [cell for cell in cells_of(number) if cell.cell_type == "code"]
    verdict(shell, "import numpy as np\nfrom melonnet.study import check")
    for cell in cells:
        if KEPT & tags(cell):
            verdict(shell, cell.source)
    for cell in cells:
        names = [name for name in tasks(number) if f'check("{name}"' in cell.source]
        if names or {"exercise", "practice"} & tags(cell):
            untouched = verdict(shell, cell.source)
        for name in names:
            assert untouched.startswith("○ Not tried"), (name, untouched)
            pasted = verdict(shell, solved(name, cell.source))
            assert pasted.startswith("✓"), (name, pasted)


@each_task
def test_right_answers_pass(name):
    task = find(name)
    assert len(task.hints) >= 2
    assert not isinstance(task, Experiment) or task.also_right
    for answer in task.right_answers():
        for seed in SEEDS[1:]:
            result = mark(name, answer, seed)
            assert result.state == "✓", (answer, seed, result.message)


@each_task
def test_each_mistake_gets_its_own_diagnosis(name):
    mistakes = find(name).wrong_answers()
    assert len(mistakes) >= 2
    for diagnosis, answer in mistakes:
        for seed in SEEDS[:2]:
            result = mark(name, answer, seed)
            assert (result.state, result.mistake) == ("✗", diagnosis), result.message
    if result.draw:
        figure, description = result.draw()
        assert isinstance(figure, Figure) and description
