import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook, new_output
from tiny_workbook import edit, write

from melonnet import paths
from melonnet.workbook import catalog, claims, document, parameters
from melonnet.workbook.claims import Claim
from melonnet.workbook.parameters import Parameter, convert

values = st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text()


def declared(source):
    cell = new_code_cell(source, metadata={"tags": ["parameters"]})
    return parameters.declared(new_notebook(cells=[cell]))


def test_exercises_come_in_the_books_order_once_each(tmp_path):
    ten, one, two = (write(tmp_path, n) for n in (10, 1, 2))
    (tmp_path / "5_01_tiny-Copy1.ipynb").write_bytes(one.read_bytes())
    assert catalog.select(tmp_path) == [one, two, ten]
    assert catalog.select(tmp_path, ["5.10", "5.1", "5.10"]) == [one, ten]


def test_the_real_notebook_wins_over_any_copy(tmp_path):
    for name in ("5_03_old.ipynb", "5_03_bp.ipynb"):
        (tmp_path / name).touch()
    with pytest.raises(
        ValueError, match=r"not clear which of 5_03_bp\.ipynb, 5_03_old"
    ):
        catalog.select(tmp_path)
    (real := tmp_path / "5_03_bp_derivation.ipynb").touch()
    assert catalog.select(tmp_path) == [real]


@pytest.mark.parametrize("name", [".", "notebooks", catalog.OWN_COPY])
def test_the_current_folders_workbook_comes_first(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert catalog.find_workbook() == paths.NOTEBOOKS
    write(tmp_path / name, 1)
    assert catalog.find_workbook() == tmp_path / name


@pytest.mark.parametrize(
    "content", [b"", b"{", b"[]", b"{}", b"\xff", b'{"nbformat": 4, "cells": 3}']
)
def test_a_damaged_notebook_is_named(tmp_path, content):
    path = tmp_path / "5_01_x.ipynb"
    path.write_bytes(content)
    with pytest.raises(ValueError, match=r"5_01_x\.ipynb is not a readable notebook"):
        document.read(path)


def test_an_empty_notebook_is_named(tmp_path):
    document.save(new_notebook(), path := tmp_path / "5_01_x.ipynb")
    with pytest.raises(ValueError, match=r"5_01_x\.ipynb has no cells"):
        document.read(path)


@pytest.mark.parametrize(
    "edited", ["eta = 4", "eta: float = 4", "eta = 1 / 8", "k = 1; eta = 4"]
)
def test_a_parameter_keeps_its_published_type(tmp_path, edited):
    path = write(tmp_path, 1, parameters=f"{edited}\nruns = 3.0")
    with edit(path) as notebook:
        notebook.metadata["melonnet"] = {"defaults": {"eta": 0.1, "runs": 30}}
    assert parameters.assign([path], [("eta", "0.5")]) == {path: {"eta": 0.5}}
    with pytest.raises(ValueError, match="runs must be a whole number"):
        parameters.assign([path], [("runs", "2.5")])


def test_paths_start_where_the_user_stands_and_go_where_they_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "瓜 1").touch()
    six = write(tmp_path / "book", 6, parameters='data = ""\ndata2 = ""')
    ten = write(tmp_path / "book", 10, parameters='data = ""\npicture = ""')
    given = [(name, file.name) for name in ("data", "data2", "picture")]
    assert parameters.assign([six, ten], given) == {
        six: {"data": str(file), "data2": str(file)},
        ten: {"picture": str(file)},
    }
    folder = parameters.assign([six, ten], [("data", "book")])
    assert folder == {six: {}, ten: {"data": str(tmp_path / "book")}}
    with pytest.raises(ValueError, match="must be a folder"):
        parameters.assign([ten], given[:1])
    with pytest.raises(ValueError, match="Call the second one data2"):
        parameters.assign([six], given[:1] * 2)


@given(values)
def test_a_parameter_line_reads_back(value):
    found = declared(f"# settings\nx = {value!r}  # 学习率 η\nprint(x)\ny = x + 1")
    assert found == {"x": Parameter("x", value, "学习率 η")}
    assert type(found["x"].default) is type(value)


def test_a_hash_inside_a_string_is_not_the_comment():
    assert declared('x = "好#瓜"  # label')["x"] == Parameter("x", "好#瓜", "label")


@given(values)
def test_a_typed_value_takes_the_defaults_type(value):
    converted = convert(Parameter("x", type(value)(), ""), str(value))
    assert converted == value
    assert type(converted) is type(value)


def test_claims_are_marked_lines_outside_practice():
    def cell(text, *tags):
        output = new_output("stream", name="stdout", text=text)
        return new_code_cell(outputs=[output], metadata={"tags": list(tags)})

    cells = [cell("✓ a\nnot ✓ this\n✗ b\n? c\n?\n"), cell("✗ wrong\n", "practice")]
    assert claims.in_notebook(new_notebook(cells=cells)) == [
        Claim("a", "✓"),
        Claim("b", "✗"),
        Claim("c", "?"),
    ]
