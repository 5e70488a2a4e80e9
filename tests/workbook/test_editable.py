"""`pip install -e .`, in folders whose names a locale may misread."""

import shutil
import sys
import zipfile

import pytest
from tiny_workbook import ROOT, call

BUILD = "import hatchling.build as backend; backend.build_editable('dist')"
FIND = "import site; site.addsitedir('site'); import melonnet; print(melonnet.__file__)"


@pytest.mark.parametrize("name", ["melonnet", "西瓜 书's"])
def test_an_editable_install_is_read_alike_in_every_locale(tmp_path, name):
    clone = tmp_path / name
    package = clone / "lib" / "melonnet"
    for path in (package / "__init__.py", clone / "notebooks" / "helper.py"):
        path.parent.mkdir(parents=True)
        path.touch()
    config = "workbook/lab/config"
    shutil.copytree(ROOT / "lib/melonnet" / config, package / config)
    for file in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, clone)
    built = call([sys.executable, "-c", BUILD], clone)
    assert built.returncode == 0, built.stdout

    with zipfile.ZipFile(next(clone.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    (path_file,) = tmp_path.glob("site/*.pth")
    assert path_file.read_bytes().isascii()
    # From beside the clone, whose folder must not be taken for the package.
    found = call([sys.executable, "-ES", "-Xutf8", "-c", FIND], tmp_path)
    assert found.stdout.strip() == str(package / "__init__.py")
