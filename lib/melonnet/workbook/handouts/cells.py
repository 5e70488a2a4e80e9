"""Decide what each notebook cell becomes on a page."""

import ast
import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import groupby
from pathlib import PureWindowsPath
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.filters import strip_ansi
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from melonnet.workbook import document, parameters
from melonnet.workbook.handouts import prose

WORKSHEET_TAGS = {"task", "background", "practice"}
_CHORES = ("show", "claim")


class RenderCells(Preprocessor):
    """Keep the cells that belong on the page, and give each `metadata.html`.

    `resources` has the notebook's `name`, its `links`, and whether it is a `worksheet`.
    """

    def preprocess(
        self, nb: NotebookNode, resources: dict
    ) -> tuple[NotebookNode, dict]:
        kept = []
        for position, cell in enumerate(nb.cells, start=1):
            tags = set(document.tags(cell))
            if resources["worksheet"] and (
                "solution" in tags or not tags & WORKSHEET_TAGS
            ):
                continue
            try:
                cell.metadata["html"] = _render(cell, tags, resources["links"])
            except ValueError as error:
                start = cell.source.strip().partition("\n")[0][:40]
                where = f"{resources['name']}, cell {position} (it starts {start!r})"
                raise ValueError(f"{where}: {error}") from error
            if cell.metadata.html or "parameters" in tags:
                kept.append(cell)
        nb.cells = kept
        return nb, resources


def _render(cell: NotebookNode, tags: set[str], links: Mapping[str, str]) -> str:
    if cell.cell_type == "markdown" and "widget" not in tags:
        source = re.sub(r"\A# .*", "", cell.source) if "task" in tags else cell.source
        # The page's footer has the link to the next exercise.
        source = re.sub(r"^Next: \[.*\]\(.*\)\.?\s*\Z", "", source, flags=re.MULTILINE)
        return prose.markdown(source, links)
    if cell.cell_type != "code" or tags & {"parameters", "injected-parameters"}:
        return ""
    if "practice" in tags:
        return prose.code(_stub(cell))
    outputs = "".join(_output(output, tags, links) for output in cell.outputs)
    if tags & {"solution", "widget"}:
        return outputs
    lesson, chores = _split(cell.source, _CHORES)
    if chores:
        summary = "<summary>code</summary>"
        outputs += f'<details class="chores">{summary}{prose.code(chores)}</details>'
    return (prose.code(lesson) if lesson else "") + outputs


def _stub(cell: NotebookNode) -> str:
    """A practice cell without its check, and without an answer typed into it."""
    stub, check = _split(cell.source, ("check",))
    marked = re.search(r"^[✓✗] ", document.printed(cell), flags=re.MULTILINE)
    if "..." in stub and not marked:
        return stub
    name = check.rpartition(",")[2].strip(" )\n") or "answer"
    signature = re.search(rf"(?ms)^def {re.escape(name)}\(.*?\)[^()\n]*?:", stub)
    return f"{signature[0]}\n    ..." if signature else f"{name} = ..."


def _split(source: str, functions: tuple[str, ...]) -> tuple[str, str]:
    """Part a cell's code from the calls to `functions` with which it ends."""
    lines = source.split("\n")
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # an IPython magic
        statements = []
    cut = len(lines)
    for statement in reversed(statements):
        if statement.col_offset or not _is_chore(statement, functions):
            break
        cut = statement.lineno - 1
    return "\n".join(lines[:cut]).strip(), "\n".join(lines[cut:]).strip()


def _is_chore(statement: ast.stmt, functions: tuple[str, ...]) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name in functions
        case ast.If(body=[*_, last], orelse=[]):  # claims about the bundled data only
            return _is_chore(last, functions)
    return False


def _output(output: NotebookNode, tags: set[str], links: Mapping[str, str]) -> str:
    if output.output_type == "stream":  # stderr has only warnings and progress bars
        return "".join(_printed(output.text)) if output.name == "stdout" else ""
    data = output.data
    if "image/png" in data:
        return _figure(output)
    if "application/vnd.jupyter.widget-view+json" in data:
        return ""
    if "text/markdown" in data and "solution" in tags:
        return prose.markdown(data["text/markdown"], links)
    if "text/latex" in data:
        tex = data["text/latex"].strip().strip("$").removeprefix(r"\displaystyle")
        return prose.markdown(f"$${tex}$$", links)
    if "<table" in data.get("text/html", ""):
        return _table(data["text/html"])
    # Any other output may hold a user's own words, so it is never read as markup.
    return _plain(data.get("text/markdown") or data.get("text/plain", ""))


def _plain(text: str) -> str:
    text = escape(strip_ansi(text).strip("\n"))
    kind = "output aligned" if "  " in text else "output"  # columns must not wrap
    return f'<pre class="{kind}">{text}</pre>' if text.strip() else ""


def _printed(text: str) -> Iterator[str]:
    lines = text.splitlines()
    for is_claim, run in groupby(lines, lambda line: line.startswith(("✓ ", "✗ "))):
        if is_claim:
            yield f'<ul class="claims">{"".join(map(_claim, run))}</ul>'
        else:
            yield _plain("\n".join(run))


def _claim(line: str) -> str:
    state, verdict = ("holds", "") if line[0] == "✓" else ("fails", "Not in this run: ")
    sentence = verdict + escape(line[2:])
    return f'<li class="{state}"><b>{line[0]}</b> <span>{sentence}</span></li>'


def _figure(output: NotebookNode) -> str:
    about = output.metadata.get("image/png", {})
    if not about.get("alt"):
        raise ValueError("a figure has no description. Use show(fig, description).")
    source = escape(
        "data:image/png;base64," + "".join(output.data["image/png"].split())
    )
    width = f' width="{int(about["width"])}"' if "width" in about else ""
    return f'<figure><img src="{source}" alt="{escape(about["alt"])}"{width}></figure>'


def _table(html: str) -> str:
    """A DataFrame's cells as text, without its styles or anything else."""
    table: Any = BeautifulSoup(html, "html.parser").table
    for tag in [table, *table.find_all(True)]:
        tag.attrs = {k: v for k, v in tag.attrs.items() if k in ("colspan", "rowspan")}
    for cell in table.find_all(["td", "th", "caption"]):
        cell.string = cell.get_text().strip()
    return f'<div class="table data">{table}</div>'


def settings(notebook: NotebookNode) -> list[dict[str, Any]]:
    """Each parameter's value in this run, and its default if that was changed."""
    given = notebook.metadata.get("papermill", {}).get("parameters", {})
    rows = []
    for name, parameter in parameters.declared(notebook).items():
        value, default = given.get(name, parameter.default), parameter.default
        changed = value != default
        if name == "data":  # a teacher's folders are not for the class
            value, default = (PureWindowsPath(str(v)).name for v in (value, default))
        if value != "":
            rows.append(
                vars(parameter)
                | {"value": value, "default": default, "changed": changed}
            )
    return rows
