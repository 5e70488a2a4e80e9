"""The manual's examples run, its commands are accepted and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from urllib.parse import unquote

import click
import pytest

from melonnet.workbook import catalog, parameters
from melonnet.workbook.cli import command

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("README*.md", "docs/*.md", "data/*.md", "notebooks/*.md")
    for path in sorted(ROOT.glob(pattern))
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def blocks(text, *languages):
    return [textwrap.dedent(b) for kind, b in FENCE.findall(text) if kind in languages]


def shell_lines(text):
    fenced = "\n".join(blocks(text, "sh", "bash", "shell", "console"))
    return [line.removeprefix("$ ") for line in fenced.replace("\\\n", "").splitlines()]


def commands(pattern, inline=True):
    """The words of each documented command line that starts with `pattern`."""
    found = set()
    for text in PAGES.values():
        lines = shell_lines(text)
        lines += re.findall("`([^`\n]+)`", FENCE.sub("", text)) if inline else []
        lines = [line.removeprefix(".venv/bin/") for line in lines]
        # A line with brackets or an ellipsis is a synopsis, not an example.
        found |= {
            l for l in lines if re.match(pattern, l) and not re.search(r"[\[…]", l)
        }
    return sorted(found)


def succeed(words, cwd, **settings):
    environment = os.environ | {"PYTHONUTF8": "1"} | settings
    done = subprocess.run(
        words, cwd=cwd, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(PAGES[p], "python")])
def test_python_examples_run(page, tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(blocks(PAGES[page], "python")), encoding="utf-8")
    (tmp_path / "empty").mkdir()
    succeed([sys.executable, script], tmp_path / "empty", MPLBACKEND="Agg")


def accept(words):
    """Check a `melonnet` command line as the command does, short of running it."""
    if "--help" in words or "--version" in words:
        assert words[0].startswith("--") or words[0] in command.commands
        return
    if len(words) == 1:  # a command named in a sentence
        assert words[0] in command.commands
        return
    options = [name for p in command.commands[words[0]].params for name in p.opts]
    if len(words) == 2 and words[1] in options:  # and so is an option
        return
    given = command.commands[words[0]].make_context(words[0], words[1:]).params
    notebooks = catalog.select(ROOT / "notebooks", given.get("exercises", ()))
    # The reader's own file or folder is not here.
    values = [
        (name, "" if name in parameters.PATHS else text)
        for name, text in given.get("given", ())
    ]
    parameters.assign(notebooks, values)


@pytest.mark.parametrize("line", commands("melonnet "))
def test_melonnet_commands_are_accepted(line, tmp_path, monkeypatch):
    words = shlex.split(line, comments=True)[1:]
    if words[0] == "mark" and words[1:]:  # the teacher's folder must exist
        monkeypatch.chdir(tmp_path)
        Path(words[1]).mkdir()
    accept(words)


@pytest.mark.parametrize("line", ["run --fast", "run 5.99", "run -p sead 1"])
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises((click.UsageError, ValueError)):
        accept(line.split())


@pytest.mark.parametrize("line", commands("make [a-z]"))
def test_make_targets_exist(line):
    _, target, *rest = shlex.split(line, comments=True)
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    assert target in re.search(r"^\.PHONY:(.*)", makefile, re.MULTILINE)[1].split()
    for word in rest:
        if word.startswith("ARGS=") and target in command.commands:
            accept([target, *shlex.split(word.removeprefix("ARGS="))])


@pytest.mark.parametrize(
    "line", commands(r"(papermill|pytest) .*\.ipynb", inline=False)
)
def test_plain_papermill_and_nbval_work(line, tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    succeed([sys.executable, "-m", *shlex.split(line, comments=True)], tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    prose = re.sub("`[^`\n]+`", "", FENCE.sub("", PAGES[page]))
    for link in re.findall(r'(?:\]\(|src="|href=")(?!\w+:)([^)"\s]+)', prose):
        name, _, anchor = unquote(link).partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            text = target.read_text(encoding="utf-8").lower()
            headings = re.findall("^#+ (.+)", text, re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
            assert anchor in slugs, link
