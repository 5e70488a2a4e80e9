"""`progress` says what `check` would say now."""

import shutil

from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_output
from tiny_workbook import AS_NEURON, FORMAT_1, edit, find

from melonnet.workbook import catalog, editions
from melonnet.workbook.cli import command


def invoke(*arguments):
    return CliRunner().invoke(command, arguments).output


def test_answers_are_run_again_whatever_their_outputs_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("init", ".", "5.2", "5.3", "5.4", "--homework")
    four = catalog.notebooks(tmp_path)["5.4"]
    (tmp_path / "helper.py").write_bytes(b"def minus(a, b): return a - b")
    with edit(catalog.notebooks(tmp_path)["5.2"]) as notebook:
        cells = editions.answer_cells(notebook)
        notebook.cells.insert(4, new_code_cell("from helper import minus"))
        cells["5.2b"].source = AS_NEURON.format("minus(w @ mean, intercept)")
        cells["5.2a"].source = cells["5.2a"].source.replace("...", "0.01")
        cells["5.2a"].outputs = [new_output("stream", text="✓ Correct.\n")]
        cells["5.2c"].source = cells["5.2c"].source.replace("...", "0", 1)
        cells["5.2w"].source = "One function."
    four.write_bytes(b"")
    before = [path.read_bytes() for path in catalog.select(tmp_path)]
    output = invoke("progress")
    assert "✎ 5.2w  ✗ 5.2a  ✓ 5.2b  ○ 5.2c\n        5.2a: 0.01 is too small" in output
    assert "5.3   ○ 5.3p" in output
    assert f"{four.name} is not a readable notebook" in output
    assert "right: 1   ✗ wrong: 1   ✎ written: 1" in output
    assert [path.read_bytes() for path in catalog.select(tmp_path)] == before


def test_an_old_copy_needs_no_update_first(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FORMAT_1, tmp_path / "old"))
    with edit(catalog.notebooks(tmp_path / "old")["5.2"]) as notebook:
        find(notebook, "def as_neuron").source = AS_NEURON.format(
            "w @ mean - intercept"
        )
    assert "○ 5.2a  ✓ 5.2b" in invoke("progress", "5.2")
