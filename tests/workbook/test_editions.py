"""The learner's copy and the homework, and where their answers are."""

import copy
import json

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell

from melonnet import paths
from melonnet.study import practice
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.cli import command
from melonnet.workbook.document import tags

EXERCISES = list(catalog.notebooks(paths.NOTEBOOKS))


def init(*arguments):
    return CliRunner().invoke(command, ["init", *map(str, arguments)])


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework") / "第五章 作业"
    assert init(folder, "--homework").exit_code == 0
    return folder


@pytest.mark.parametrize("exercise", EXERCISES)
def test_homework_has_every_task_and_nothing_of_an_answer(homework, exercise, capsys):
    source = editions.source(exercise)
    notebook = document.read(catalog.notebooks(homework)[exercise])
    nbformat.validate(notebook)
    assert editions.exercise_of(notebook) == exercise
    assert list(editions.answer_cells(notebook)) == list(editions.stubs(exercise))

    secrets = [source.metadata.melonnet.summary, "Worked solution", "Marking points"]
    secrets += [task.worked for task in practice.tasks(exercise).values()]
    secrets += [c.source for c in source.cells if "short-answer" in tags(c)]
    text = json.dumps([notebook, (homework / "README.md").read_text("utf-8")])
    assert [s for s in [*secrets, "answers("] if json.dumps(s)[1:-1] in text] == []
    assert all(tags(cell) for cell in notebook.cells)

    for cell in notebook.cells:  # what is stored is what a run will show
        if task := editions.helped_task(cell):
            practice.hints(task)
            shown = capsys.readouterr().out.strip()
            assert cell.outputs[0].data["text/markdown"] == shown


def test_the_start_page_lists_what_was_chosen(tmp_path):
    init(tmp_path, "5.3", "--homework")
    init(tmp_path, "5.10", "--homework")
    page = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert [n for n in EXERCISES if f"[{n} " in page] == ["5.3", "5.10"]
    assert "hand in" in page


def test_an_edited_start_page_is_kept(tmp_path):
    init(tmp_path, "5.3")
    page = tmp_path / "README.md"
    page.write_bytes(mine := b"Due on Friday\n" + page.read_bytes())
    init(tmp_path, "5.4")
    assert page.read_bytes() == mine


def test_homework_is_never_written_beside_solutions(tmp_path):
    init(tmp_path, "5.3")
    done = init(tmp_path, "5.3", "5.4", "--homework")
    assert done.exit_code == 2
    assert "holds the solutions" in done.output
    assert list(catalog.notebooks(tmp_path)) == ["5.3"]


def test_an_unknown_exercise_writes_nothing(tmp_path):
    assert "Choose from 5.1" in init(tmp_path / "new", "5.3", "5.30").output
    assert not (tmp_path / "new").exists()


def test_an_answer_is_found_after_the_learners_edits():
    published = editions.derive(editions.source("5.2"))
    notebook = copy.deepcopy(published)
    cells = editions.answer_cells(notebook)
    cells["5.2a"].source = "prediction = 0.5"  # without its check
    notebook.cells.append(new_code_cell('check("5.2b", print)'))
    cells["5.2c"].update(id="pasted", metadata={})
    assert editions.answer_cells(notebook, published) == cells


@pytest.mark.parametrize(
    "form",
    [
        "**Name:** 张 三\n\n**Student number:** 2024001",
        "Name：张 三\nStudent number:\n2024001\n",
        "**Name: 张 三**\n\n**Student number:2024001**",
    ],
)
def test_the_student_is_read_from_the_form(form):
    notebook = editions.derive(editions.source("5.2"), editions.HOMEWORK)
    assert editions.student(notebook) == ["", ""]
    notebook.cells[1].source = form
    assert editions.student(notebook) == ["张 三", "2024001"]
