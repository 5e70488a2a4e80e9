"""Storing outputs, and the nbval step of `make test` that compares with them."""

import re
import sys

import nbformat
import pytest
from click.testing import CliRunner
from tiny_workbook import ROOT, call, write

from melonnet.workbook import document
from melonnet.workbook.learner import copies
from melonnet.workbook.refresh import main

WIDGET = "import ipywidgets; slider = ipywidgets.IntSlider()"
SPLIT = "import time; print('✓ 1 + 1 is', 1 + 1, flush=True); time.sleep(0.3); print(3)"


@pytest.fixture
def refresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda: CliRunner().invoke(main)


def test_a_second_refresh_changes_nothing(tmp_path, refresh):
    stored = []
    for _ in range(2):
        path = write(tmp_path, 1, WIDGET, SPLIT, SPLIT)  # with new random cell ids
        notebook = document.read(path)
        notebook.metadata["melonnet"] = {"summary": "kept"}
        nbformat.write(notebook, path)
        done = refresh()
        assert done.exit_code == 0, done.output
        stored.append(path.read_text(encoding="utf-8"))
    assert stored[0] == stored[1]
    assert not re.search("papermill|widget-state|iopub", stored[0])
    notebook = document.read(path)
    assert notebook.metadata.melonnet.summary == "kept"
    assert [output.text for output in notebook.cells[-1].outputs] == [
        "✓ 1 + 1 is 2\n3\n"
    ]
    assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)


def test_text_stays_on_its_side_of_a_figure(tmp_path, refresh):
    path = write(tmp_path, 1, "print('above'); display(1); print('below')")
    refresh()
    texts = [output.get("text") for output in document.read(path).cells[-1].outputs]
    assert texts == ["above\n", None, "below\n"]


def test_a_failed_or_meanwhile_edited_notebook_is_left_alone(tmp_path, refresh):
    failing = write(tmp_path, 1, "1 / 0")
    own_file = str(tmp_path / "5_02_tiny.ipynb")
    edited = write(tmp_path, 2, f"open({own_file!r}, 'wb', 0).write(b'an edit')")
    before = failing.read_bytes()
    assert refresh().exit_code == 1
    assert failing.read_bytes() == before
    assert edited.read_bytes() == b"an edit"


def test_a_learners_copy_is_never_stored_as_a_source(tmp_path, refresh):
    list(copies.create(tmp_path, ["5.2"]))
    assert "is a learner's copy" in refresh().output


@pytest.mark.parametrize(("source", "status"), [("print(1 + 1)", 0), ("print(3)", 1)])
def test_a_changed_output_fails_the_suite(tmp_path, source, status):
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    step = re.search(r"\$\(PY\) (-m pytest .*--nbval.*)", makefile)[1].split()
    path = write(tmp_path / "notebooks", 1, source)
    notebook = document.read(path)
    notebook.cells[-1].execution_count = 2
    notebook.cells[-1].outputs = [nbformat.v4.new_output("stream", text="2\n")]
    nbformat.write(notebook, path)
    done = call([sys.executable, *step], tmp_path)
    assert done.returncode == status, done.stdout
    assert ("Cell outputs differ" in done.stdout) == bool(status)
