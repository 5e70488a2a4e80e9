"""What differs on Chinese Windows, in forms that every system can test."""

import os
import shutil
import subprocess
import zipfile

import pytest
from tiny_workbook import MELONNET, ROOT, call

from melonnet.workbook import catalog, console
from melonnet.workbook.learner import copies, opening
from melonnet.workbook.marking.submissions import Unpacker


@pytest.mark.parametrize(
    ("code_page", "read_as", "marks"),
    [("cp936", "gbk", ["[OK]", "[X]", "[W]", "○"]), ("cp1252", "utf-8", "✓✗✎○")],
)
def test_a_pipe_gets_gbk_only_where_it_is_read_so(tmp_path, code_page, read_as, marks):
    folder = tmp_path / "我的 练习"
    list(copies.create(folder, ["5.2"]))
    output = subprocess.check_output(
        [*MELONNET, "progress"],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": code_page},
        encoding=read_as,
    )
    assert str(folder) in output
    assert all(mark in output for mark in marks)


def test_a_chinese_character_takes_two_columns():
    assert console.table([("习题", "a"), ("5.3", "b")]) == "习题  a\n5.3   b"


def test_a_name_that_the_system_refuses_costs_only_that_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("long" * 80, "")
        archive.writestr("第5周. /作业.ipynb", "")
    unpacker = Unpacker()
    unpacker.copy(tmp_path / "work.zip", tmp_path / "out")
    assert (tmp_path / "out/第5周/作业.ipynb").is_file()
    assert [note[:8] for note in unpacker.notes] == ["longlong"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_clone_made_by_git_for_windows_does_not_look_edited(tmp_path, monkeypatch):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    (origin / "notebooks").mkdir(parents=True)
    shutil.copy(ROOT / ".gitattributes", origin)
    shutil.copy(catalog.notebooks(ROOT / "notebooks")["5.2"], origin / "notebooks")
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    git += ["-c", "core.autocrlf=true"]
    for words in ("init", "add .", "commit -m first", "clone . ../clone"):
        assert call([*git, *words.split()], origin).returncode == 0
    (clone / "lib/melonnet").mkdir(parents=True)
    monkeypatch.chdir(clone)
    said = "\n".join(opening.prepare(catalog.find_copy()))
    assert "Made your own copy" in said
    assert "git pull" not in said
