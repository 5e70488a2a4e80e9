"""The built wheel, installed in a new environment outside the checkout."""

import ast
import json
import re
import shutil
import sys
import sysconfig
import tomllib
import urllib.request
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tiny_workbook import ROOT, call, lab

from melonnet.workbook import catalog, document
from melonnet.workbook.lab import saving

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))[
    "project"
]
QUICK = "5.2"
COPIED = {"README.md", *(path.name for path in ROOT.glob("notebooks/*.ipynb"))}


def succeed(command, cwd):
    done = call([str(word) for word in command], cwd)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    if sys.platform == "win32":
        pytest.skip("shares the dependencies through a symbolic link")
    folder = tmp_path_factory.mktemp("wheel")
    # `build` makes the wheel from the source distribution, which tests that too.
    succeed([sys.executable, "-m", "build", "--no-isolation", "-o", folder], ROOT)
    home = folder / "environment"
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin" / "python", "install"]
    succeed([*pip, "--no-index", "--no-deps", *folder.glob("*.whl")], folder)
    # The dependencies are borrowed, not downloaded. The editable melonnet beside them
    # stays out of sight, because Python does not follow a borrowed folder's .pth files.
    (packages,) = home.glob("lib/*/site-packages")
    borrowed = Path(sysconfig.get_path("purelib")).resolve()
    (home / "borrowed").symlink_to(borrowed)
    (packages / "borrowed.pth").write_text("../../../borrowed", encoding="utf-8")
    (home / "share").symlink_to(Path(sys.prefix) / "share")
    others = shutil.ignore_patterns("melonnet.json")
    shutil.copytree(
        Path(sys.prefix, "etc"), home / "etc", ignore=others, dirs_exist_ok=True
    )
    return home


@pytest.fixture
def melonnet(environment, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # it could hide the wheel
    return environment / "bin" / "melonnet"


def test_it_carries_the_notebooks_and_the_data(environment):
    (bundled,) = environment.glob("lib/*/site-packages/melonnet/bundled")
    wanted = [*ROOT.glob("notebooks/*.*"), *ROOT.glob("data/**/*.*")]
    for path in (path for path in wanted if not path.name.startswith(".")):
        assert (bundled / path.relative_to(ROOT)).read_bytes() == path.read_bytes()


def test_plain_jupyter_also_saves_sliders_as_figures(environment):
    settings = environment / "etc/jupyter/jupyter_server_config.d/melonnet.json"
    extensions = json.loads(settings.read_bytes())["ServerApp"]["jpserver_extensions"]
    assert extensions == {saving.__name__: True}


def test_run_and_handouts_work_with_no_workbook(environment, melonnet, tmp_path):
    output = succeed([melonnet, "run", QUICK, "-p", "seed", "3"], tmp_path)
    assert f"packaged notebooks in {environment}" in output
    succeed([melonnet, "handouts", QUICK, "--from-run"], tmp_path)
    name = catalog.notebooks(ROOT / "notebooks")[QUICK].with_suffix(".html").name
    assert (tmp_path / "build" / "handouts" / name).is_file()


def test_commands_use_the_copy_that_init_made(melonnet, tmp_path):
    mine = tmp_path / "我的 练习"
    succeed([melonnet, "init", mine.name], tmp_path)
    assert {path.name for path in mine.iterdir()} == COPIED
    output = succeed([melonnet, "handouts", QUICK, "--out", "pages"], mine)
    assert f"Using the workbook in {mine}" in output
    assert (mine / "pages" / "index.html").is_file()


def test_lab_serves_a_copy_and_never_the_installed_files(melonnet, tmp_path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with lab([melonnet], tmp_path, tmp_path / "home") as address:
        (tmp_path / catalog.OWN_COPY / "mine.txt").write_bytes(b"")
        with direct.open(re.sub(r"/lab.*\?", "/api/contents?", address)) as response:
            names = {entry["name"] for entry in json.load(response)["content"]}
    assert names == {"mine.txt", *COPIED}


def test_nothing_is_written_into_the_installed_package(environment, melonnet):
    (installed,) = environment.glob("lib/*/site-packages/melonnet/bundled/notebooks")
    for arguments in (["lab"], ["init", "."], ["run"]):
        done = call([melonnet, *arguments], installed)
        assert done.returncode == 2
        assert "an upgrade would lose" in done.stdout


def test_every_import_is_a_declared_dependency():
    sources = [path.read_text(encoding="utf-8") for path in ROOT.glob("lib/**/*.py")]
    for path in catalog.select(ROOT / "notebooks"):
        sources += [
            c.source for c in document.read(path).cells if c.cell_type == "code"
        ]
    imported = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.partition(".")[0])
    imported -= {"melonnet", *sys.stdlib_module_names}
    providers = packages_distributions()
    needed = {canonicalize_name(providers[module][0]) for module in imported}
    assert (
        needed - {Requirement(line).name for line in PROJECT["dependencies"]} == set()
    )


def test_the_pins_meet_the_declared_ranges():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [re.match(r"([\w.-]+)==(\S+)", line) for line in lines if line[0] != "#"]
    for line in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]:
        wanted = Requirement(line)
        versions = [pin[2] for pin in pins if pin[1] == wanted.name.lower()]
        assert versions, f"{wanted.name} is not pinned"
        assert all(version in wanted.specifier for version in versions), line
