"""Which folder `melonnet lab` opens, and what it does first."""

import shutil
import subprocess

import pytest
from click.testing import CliRunner
from tiny_workbook import AS_NEURON, FORMAT_1, edit, find

from melonnet import paths
from melonnet.study.practice import check, code
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.cli import command
from melonnet.workbook.lab import server

TWO = catalog.notebooks(FORMAT_1)["5.2"].name
ANSWER = AS_NEURON.format("w @ mean - intercept")


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "launch", lambda folder, _: print("Opens", folder))
    return lambda *arguments: CliRunner().invoke(command, arguments).output


def git(*arguments, fails=False):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    words = ["git", *settings, *arguments]
    return subprocess.run(words, capture_output=True, check=not fails).stdout


def publish(source):
    for name in (TWO, "README.md"):
        shutil.copy(source / name, "notebooks")
    git("add", "notebooks")
    git("commit", "-m", "Publish")


@pytest.fixture
def clone(tmp_path, invoke, monkeypatch):
    """A clone's notebooks/, which had format 1 in its first commit."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    (tmp_path / "lib" / "melonnet").mkdir(parents=True)
    (tmp_path / "notebooks").mkdir()
    git("init")
    publish(FORMAT_1)
    publish(paths.NOTEBOOKS)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    return tmp_path / "notebooks"


def answer(path):
    with edit(path) as notebook:
        find(notebook, "def as_neuron").source = ANSWER


def is_answered_and_new(path):
    notebook = document.read(path)
    cells = editions.answer_cells(notebook)
    return cells["5.2b"].source == ANSWER and "5.2p" in cells


def typed_into_the_new_file(clone):
    answer(clone / TWO)


def kept_the_old_file(clone):
    shutil.copy(FORMAT_1 / TWO, clone)
    answer(clone / TWO)


def stashed_pulled_and_popped(clone):
    git("checkout", "HEAD~")
    answer(clone / TWO)
    with edit(clone / TWO) as notebook:
        find(notebook, "import numpy").source += "\nimport math"
    git("stash")
    git("checkout", "-")
    git("stash", "pop", fails=True)
    assert b"<<<<<<<" in (clone / TWO).read_bytes()


@pytest.mark.parametrize(
    "history", [typed_into_the_new_file, kept_the_old_file, stashed_pulled_and_popped]
)
def test_answers_in_a_clone_are_carried_over(clone, invoke, history, capsys):
    history(clone)
    (clone / "helper.py").write_bytes(b"x = 1")
    before, copy = (clone / TWO).read_bytes(), clone.with_name(catalog.OWN_COPY)
    output = invoke("lab")
    assert output.endswith(f"Opens {copy}\n")
    assert is_answered_and_new(copy / TWO)
    assert (copy / "helper.py").exists()
    assert (clone / TWO).read_bytes() == before

    code.stub.cache_clear()
    exec(ANSWER, {"check": check})
    assert capsys.readouterr().out.startswith("✓")
    code.stub.cache_clear()

    invoke("init", "class", "--homework")
    homework = document.read(clone.with_name("class") / TWO)
    assert "..." in editions.answer_cells(homework)["5.2b"].source

    assert "`git checkout HEAD -- notebooks`" in output
    git("checkout", "HEAD", "--", "notebooks")
    assert not git("status", "--porcelain", "--untracked-files=no")
    assert len(invoke("lab").splitlines()) == 2
    assert is_answered_and_new(copy / TWO)


def test_without_git_answers_are_kept_but_never_set_as_homework(clone, invoke):
    shutil.move(".git", "not git")
    answer(clone / TWO)
    assert "5.2b has been edited" in invoke("init", "class", "--homework")
    invoke("lab")
    shutil.move("not git", ".git")
    git("checkout", "HEAD", "--", "notebooks")
    assert "Updated" in invoke("update")
    assert is_answered_and_new(clone.with_name(catalog.OWN_COPY) / TWO)


def test_only_a_maintainer_opens_the_source(clone, invoke, monkeypatch):
    assert invoke("lab", "--source").endswith(f"Opens {clone}\n")
    monkeypatch.chdir(clone)
    assert invoke("lab").endswith(f"Opens {clone.with_name(catalog.OWN_COPY)}\n")
    assert not git("status", "--porcelain", ".")


def test_a_later_edit_of_the_source_never_replaces_the_copy(clone, invoke):
    invoke("lab")
    before = (copy := clone.with_name(catalog.OWN_COPY) / TWO).read_bytes()
    answer(clone / TWO)
    assert f"Someone has edited {TWO}" in invoke("lab")
    assert copy.read_bytes() == before


def test_an_old_copy_is_updated_before_it_opens(tmp_path, invoke):
    copy = shutil.copytree(FORMAT_1, tmp_path / catalog.OWN_COPY)
    answer(copy / TWO)
    assert f"Updated {TWO}" in invoke("lab")
    assert is_answered_and_new(copy / TWO)


def test_a_copy_that_still_runs_is_only_told_of_the_update(tmp_path, invoke):
    invoke("init", ".", "5.2")
    with edit(tmp_path / TWO) as notebook:
        notebook.metadata.melonnet.version = "earlier"
    before = (tmp_path / TWO).read_bytes()
    assert f"There is a newer {TWO}" in invoke("lab")
    assert (tmp_path / TWO).read_bytes() == before


def test_a_copy_that_was_interrupted_is_finished(tmp_path, invoke):
    invoke("init", catalog.OWN_COPY, "5.2")
    (tmp_path / catalog.OWN_COPY / "README.md").unlink()
    invoke("lab")
    assert len(catalog.notebooks(tmp_path / catalog.OWN_COPY)) == 10
