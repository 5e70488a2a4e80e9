"""What `make` does when it cannot install."""

import shutil
import sys

import pytest
from tiny_workbook import ROOT, call

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "requirements.txt").write_text("./absent.whl\n", encoding="utf-8")
    return lambda python: call(
        ["make", "setup", f"PYTHON={python}"], tmp_path, PIP_NO_INDEX="1", MAKEFLAGS=""
    )


def test_an_old_python_is_named(tmp_path, make):
    old = tmp_path / "old python"
    script = '#!/bin/sh\n[ "$1" = -V ] && echo Python 3.9.6\n'
    old.write_text(script, encoding="utf-8")
    old.chmod(0o755)
    done = make(old)
    assert done.returncode != 0
    assert "needs Python 3.11 or later" in done.stdout
    assert "Python 3.9.6" in done.stdout
    assert not (tmp_path / ".venv").exists()


def test_a_failed_install_is_tried_again(make):
    for _ in range(2):
        done = make(sys.executable)
        assert done.returncode != 0
        assert "The install failed" in done.stdout


def test_a_clone_that_has_moved_is_installed_again(tmp_path, make):
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text("#!/bin/sh\n", encoding="utf-8")
    python.chmod(0o755)
    assert "Installing" in make(python).stdout
    assert "Installing" not in make(python).stdout
    moved = shutil.copytree(tmp_path, tmp_path.with_name("西瓜 书's"))
    for installs in (True, False):
        done = call(["make", "setup"], moved, MAKEFLAGS="")
        assert ("Installing" in done.stdout) == installs
