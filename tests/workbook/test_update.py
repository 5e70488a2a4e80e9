"""`update` and `reset`. format1/ has two old notebooks, without most cells."""

import re
import shutil
import uuid
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell
from tiny_workbook import AS_NEURON, FORMAT_1, edit, find

from melonnet import files, paths
from melonnet.workbook import catalog, document, editions, parameters
from melonnet.workbook.cli import command
from melonnet.workbook.document import about, tags
from melonnet.workbook.learner import imports, values
from melonnet.workbook.learner.merge import Merge
from melonnet.workbook.refresh import tidy

TWO, FIVE = (path.name for path in catalog.select(FORMAT_1))


def invoke(*arguments):
    return CliRunner().invoke(command, arguments)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "我的 练习").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def old(folder):
    return shutil.copytree(FORMAT_1, folder, dirs_exist_ok=True)


def add(notebook, after, source, new=new_code_cell):
    """A cell as JupyterLab adds it."""
    cell = new(source, id=str(uuid.uuid4()))
    notebook.cells.insert(notebook.cells.index(find(notebook, after)) + 1, cell)


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def fresh(exercise, edition=editions.LEARNER):
    return editions.derive(editions.source(exercise), edition)


NEW_FIVE = fresh("5.5")


def test_an_untouched_old_copy_becomes_the_new_one(old):
    before = (old / TWO).read_bytes()
    assert invoke("update").exit_code == 0
    for exercise, path in catalog.notebooks(old).items():
        assert document.read(path).cells == fresh(exercise).cells
    assert "Your turn" in (old / "README.md").read_text(encoding="utf-8")
    assert invoke("update").output.count("up to date") == 2
    assert [path.read_bytes() for path in old.glob("backups/5_02*")] == [before]


def test_old_work_is_kept_and_runs(old):
    with edit(old / TWO) as notebook:
        cell = find(notebook, "seed = 0")
        cell.source = cell.source.replace("seed = 0", "seed: int = 3")
        find(notebook, "import numpy").source += "\nfrom math import tau"
        add(notebook, "### Practice 2", "def shift(w, mean):\n    return w @ mean")
        find(notebook, "def as_neuron").source = AS_NEURON.format(
            "shift(w, mean) - intercept + 0 * tau"
        )
        add(notebook, "## Takeaways", "我的笔记", new_markdown_cell)
        add(notebook, "## Takeaways", "a_name_from_the_old_lesson")
        add(
            notebook,
            "我的笔记",
            "from melonnet.study.plots import ex5_02 as drawings\n"
            "print(drawings.__name__, numerical_gradient.__name__, seed)\n"
            'check("5.2a", 0.1)',
        )
    assert "`melonnet update`" in invoke("run", "5.2").output
    assert invoke("update", "5.2").exit_code == 0
    done = invoke("run", "5.2", "--strict")
    assert done.exit_code == 0, done.stdout
    result = document.read(old / "build" / "runs" / TWO)
    nbformat.validate(result)
    assert find(result, "def as_neuron").outputs[0].data["text/plain"][0] == "✓"
    assert "我的笔记" in sources(result)[-3:]
    assert document.printed(result.cells[-1]) == (
        "melonnet.exercises.ex5_02.plots numerical_gradient 3\n"
    )
    assert find(result, "a_name_from").outputs[0].ename == "NameError"


def test_an_edit_to_a_replaced_lesson_goes_to_the_end(old):
    with edit(old / FIVE) as notebook:
        find(notebook, "if data:").source += "\nprint('mine')"
    assert "now in the last section" in invoke("update").output
    cells = document.read(old / FIVE).cells
    assert cells[: len(NEW_FIVE.cells)] == NEW_FIVE.cells
    assert cells[len(NEW_FIVE.cells)].source.startswith("## Your cells from")
    assert cells[-1].source.endswith("print('mine')")


def test_a_parameter_that_is_gone_is_named(old, monkeypatch):
    without = editions.source("5.5")
    (cell,) = parameters.cells(without)
    cell.source = re.sub(r"\neffort .*", "", cell.source)
    monkeypatch.setattr(editions, "source", lambda exercise: without)
    with edit(old / FIVE) as notebook:
        cell = find(notebook, "seed = 0")
        cell.source = cell.source.replace("effort = 1.0", "effort = 3.0")
        cell.source = cell.source.replace('data = ""', 'data = "瓜 #1.csv"')
        add(notebook, "## Takeaways", "print(effort, x_of_nobody)")
    assert "The parameter effort is no longer used." in invoke("update", "5.5").output
    notebook = document.read(old / FIVE)
    assert editions.defaults(notebook) == about(notebook).defaults | {
        "data": "瓜 #1.csv"
    }
    assert "# No longer used: effort = 3.0" in parameters.cells(notebook)[0].source
    assert sources(notebook)[-2].endswith("\neffort = 3.0")


@pytest.mark.parametrize(
    ("mine", "merged"),
    [
        ("a = 1  # A\nb = 2  # B", "b = 20  # β\na = 10  # α"),
        ("a = 5  # A\nb = 2  # B", "b = 20  # β\na = 5  # α"),
        ("a = 5  # try\nb = 2  # B\n# note", "b = 20  # β\n# note\na = 5  # try"),
        ("k = 3\na = (k +\n  1)\nb = 2  # B", "k = 3\nb = 20  # β\na = (k +\n  1)"),
        ("a = 1  # A\na = 7", "b = 20  # β\na = 10  # α\na = 7"),
    ],
)
def test_only_changed_values_replace_the_new_defaults(mine, merged):
    original, new = "a = 1  # A\nb = 2  # B", "b = 20  # β\na = 10  # α"
    assert values.merge(original, mine, new) == (merged, [])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from melonnet.study.plots import ex5_03 as p  # mine", "p"),
        ("from melonnet.study.plots import (\n    common,\n    ex5_03,\n)", "ex5_03"),
        ("from melonnet.study.plots import ex5_03; import os", "os"),
        ("from melonnet.study.plots import common, \\\n    ex5_03", "ex5_03"),
        ("import melonnet.study.plots.ex5_10 as p", "p"),
        ("from melonnet.study.tasks.ex5_01 import TASKS", "TASKS"),
        ("from melonnet.study.plots.ex5_01 import *", "figure"),
        ("if True:\n    from melonnet.study.tasks import ex5_01", "ex5_01"),
        ("from melonnet.core.conv import Conv", "Conv"),
        ("from melonnet.core import nothing, mlp", "mlp"),
    ],
)
def test_imports_are_mended(source, name):
    exec(imports.mend(source), names := {})
    assert name in names


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Installs a later 5.2, in which every Markdown cell and stub has changed."""

    def install():
        notebook = editions.source("5.2")
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and "written" not in tags(cell):
                cell.source += "\n\nRevised."
            elif editions.checked_tasks(cell):
                cell.source = f"# Revised.\n{cell.source}"
        packaged = shutil.copytree(paths.NOTEBOOKS, tmp_path / uuid.uuid4().hex)
        document.save(tidy(notebook, "5.2"), packaged / TWO)
        monkeypatch.setattr(paths, "NOTEBOOKS", packaged)

    return install


@pytest.mark.parametrize("edition", [editions.LEARNER, editions.HOMEWORK])
def test_work_survives_release_after_release(folder, release, edition):
    invoke("init", ".", "5.2", *["--homework"] * (edition == editions.HOMEWORK))
    typed = {"5.2b": AS_NEURON.format("0"), "5.2w": "它们是同一个函数。"}
    with edit(folder / TWO) as notebook:
        for task, source in typed.items():
            editions.answer_cells(notebook)[task].source = source
        add(notebook, "def as_neuron", "print('below my answer')")
        if edition == editions.HOMEWORK:
            notebook.cells[1].source = "**Name:** 张三\n\n**Student number:** 7"
    student = editions.student(notebook)
    for _ in range(2):
        release()
        assert "The starting code of 5.2b has changed" in invoke("update").output
        notebook, new = document.read(folder / TWO), fresh("5.2", edition)
        answers = editions.answer_cells(notebook)
        assert {task: answers[task].source for task in typed} == typed
        assert editions.student(notebook) == student
        place = notebook.cells.index(answers["5.2b"])
        note, _, added = sources(notebook)[place - 1 : place + 2]
        assert editions.answer_cells(new)["5.2b"].source in note
        assert added == "print('below my answer')"
        rest = [s for s in sources(notebook) if s not in (note, added, *typed.values())]
        assert len(rest) == len(new.cells) - 2
        assert len(set(rest) - set(sources(new))) == bool(student)


def test_a_copy_switches_language_and_keeps_its_answers(folder, monkeypatch):
    def translate(notebook, language):
        for cell in notebook.cells if language == "zh" else []:
            cell.source += "\n# 中文"

    monkeypatch.setattr(editions, "translate", translate)
    invoke("init", ".", "5.2", "--homework")
    with edit(folder / TWO) as notebook:
        find(notebook, "def as_neuron").source = AS_NEURON.format("0")
    english = sources(notebook)
    assert invoke("update", "--lang", "zh").exit_code == invoke("update").exit_code == 0
    left = [s for s in sources(document.read(folder / TWO)) if not s.endswith("中文")]
    assert left == [AS_NEURON.format("0")]
    invoke("update", "--lang", "en")
    assert sources(document.read(folder / TWO)) == english


def test_edited_imports_follow_the_language(folder):
    invoke("init", ".", "5.2")
    with edit(folder / TWO) as notebook:
        find(notebook, "import numpy").source += "\nimport math"
    for language, calls in [("zh", 1), ("en", 0)]:
        invoke("update", "--lang", language)
        text = "\n".join(sources(document.read(folder / TWO)))
        assert (text.count("use_language("), text.count("import math")) == (calls, 1)


@given(st.data())
def test_no_edit_is_ever_lost(data):
    notebook = document.read(FORMAT_1 / FIVE)
    marks = [f"mine_{n}_" for n in range(6)]
    for mark in marks:
        place = data.draw(st.integers(0, len(notebook.cells) - 1))
        cell = notebook.cells[place]
        how = data.draw(st.sampled_from(["edit", "add", "duplicate", "replace"]))
        if how == "edit" or "mine_" in cell.source:
            cell.source += f"\n{mark} = 1"
        elif how == "replace":
            cell.source = f"{mark} = ("
        else:
            twin = cell if how == "duplicate" else new_code_cell()
            twin = nbformat.from_dict(twin | {"source": f"{twin.source}\n{mark} = 1"})
            notebook.cells.insert(place, twin)
    if data.draw(st.booleans()):
        for cell in notebook.cells:
            cell.pop("id")
    merged = Merge(notebook, NEW_FIVE).notebook
    assert [m for m in marks if "\n".join(sources(merged)).count(m) != 1] == []
    assert len({cell.id for cell in merged.cells}) == len(merged.cells)


@pytest.mark.parametrize("writes", range(5))
def test_an_interrupt_loses_nothing(old, monkeypatch, writes):
    for name in (TWO, FIVE):
        with edit(old / name) as notebook:
            add(notebook, "## Takeaways", "my_work = 1")
    allowed, replace = iter(range(writes)), Path.replace

    def interrupt(draft, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupt)
        assert invoke("update").exit_code == 1
    assert not list(old.rglob("*.tmp"))
    assert invoke("update").exit_code == 0
    for name in (TWO, FIVE):
        assert sources(document.read(old / name)).count("my_work = 1") == 1


def test_a_save_during_the_update_is_not_overwritten(old, monkeypatch):
    def write_and_save(path, content, write=files.write):
        write(path, content)
        (old / TWO).write_bytes(b"just saved")

    monkeypatch.setattr(files, "write", write_and_save)
    assert "saved just now" in invoke("update", "5.2").output
    assert (old / TWO).read_bytes() == b"just saved"


def test_what_cannot_be_updated_is_named_and_the_rest_are_done(old):
    shutil.copy(old / TWO, old / "5_02_old.ipynb")
    (old / "5_01_x.ipynb").write_bytes(b"{")
    later = fresh("5.3")
    about(later).format += 1
    document.save(later, old / "5_03_x.ipynb")
    done = invoke("update")
    assert done.exit_code == 1
    assert "5_01_x.ipynb is not a readable notebook" in done.output
    assert "5_03_x.ipynb comes from a newer melonnet" in done.output
    assert "5_02_old.ipynb imports a module that has moved" in done.output
    assert done.output.count("Updated") == 2


def test_reset_keeps_every_backup_and_homework_stays_homework(folder):
    invoke("init", ".", "5.2", "--homework")
    clean = (folder / TWO).read_bytes()
    works = {b"damaged", clean.replace(b"...", b"42")}
    for work in works:
        (folder / TWO).write_bytes(work)
        assert invoke("reset", "5.2").exit_code == 0
        assert (folder / TWO).read_bytes() == clean
    assert {path.read_bytes() for path in folder.glob("backups/*")} == works
    assert invoke("reset").exit_code == invoke("reset", "5.30").exit_code == 2


@pytest.mark.parametrize("arguments", ["update", "reset 5.2"])
def test_without_a_copy_nothing_is_touched(folder, arguments):
    done = invoke(*arguments.split())
    assert done.exit_code == 2
    assert "no copy of the workbook" in done.output
    assert not list(folder.iterdir())
