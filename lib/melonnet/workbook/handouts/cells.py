"""Decide what each notebook cell becomes on a page."""

import ast
import re
from html import escape

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from melonnet.language import _
from melonnet.workbook import document
from melonnet.workbook.handouts import outputs, prose

WORKSHEET_TAGS = {"task", "parameters", "setup", "background"}
WORKSHEET_TAGS |= {"exercise", "written", "practice"}
WRITTEN_LINES, FEWEST_LINES, MOST_LINES = 9, 4, 22  # of room to write

_CHORES = ("show", "claim", "require")
# What only a running notebook needs, such as `check`.
_HELPERS = re.compile(
    r"^(from melonnet\.(study|language) import (\([^)]*\)|.*)|use_language\(.*\))\n?",
    re.MULTILINE,
)
# A cell's last line, such as "Next: [5.4 …](5_04_….ipynb)". The page's foot has that.
_NEXT = re.compile(r"^\w+[:：] *\[.*\]\(.*\.ipynb\)[.。]?\s*\Z", re.MULTILINE)


class RenderCells(Preprocessor):
    """Keep the cells that belong on the page, each with its `html` and `room`.

    `resources` has the `lesson`, and says whether the page is a `worksheet`.
    """

    def preprocess(
        self, nb: NotebookNode, resources: dict
    ) -> tuple[NotebookNode, dict]:
        kept, worksheet = [], resources["worksheet"]
        for cell, following in zip(nb.cells, [*nb.cells[1:], None], strict=True):
            tags = set(document.tags(cell))
            if worksheet and ("solution" in tags or not tags & WORKSHEET_TAGS):
                continue
            try:
                html = _render(cell, tags, worksheet)
            except ValueError as error:
                message = _("{name}, in the cell that starts {start!r}: {error}")
                start = cell.source.strip().partition("\n")[0][:40]
                place = {"name": resources["lesson"].path.name, "start": start}
                raise ValueError(message.format(error=error, **place)) from error
            room = _room(cell, tags, following) if worksheet else 0
            cell.metadata.update(html=html, room=room)
            if html or room or "parameters" in tags:
                kept.append(cell)
        nb.cells = kept
        return nb, resources


def _render(cell: NotebookNode, tags: set[str], worksheet: bool) -> str:
    if cell.cell_type == "markdown" and not tags & {"widget", "written"}:
        source = re.sub(r"\A# .*", "", cell.source) if "task" in tags else cell.source
        return str(prose.markdown(_NEXT.sub("", source)))
    if cell.cell_type != "code" or "parameters" in tags:
        return ""
    if _is_stub(cell, tags):
        return str(prose.code(_split(cell.source, ("check",))[0]))
    shown = "".join(outputs.render(output, tags) for output in cell.outputs)
    if tags & {"solution", "widget"}:
        return shown
    if "setup" in tags and not worksheet:
        return _folded(_("set-up code"), cell.source) + shown
    if "own-data" in tags:
        return shown + _folded(_("code"), cell.source) if shown else ""
    source = _HELPERS.sub("", cell.source) if "setup" in tags else cell.source
    lesson, chores = _split(source, _CHORES)
    if chores and not worksheet:
        shown += _folded(_("code"), chores)
    return (str(prose.code(lesson)) if lesson else "") + shown


def _folded(label: str, source: str) -> str:
    summary = f"<summary>{escape(label)}</summary>"
    return f'<details class="chores">{summary}{prose.code(source)}</details>'


def _is_stub(cell: NotebookNode, tags: set[str]) -> bool:
    is_task = bool(tags & {"exercise", "practice"}) and "solution" not in tags
    return is_task and cell.cell_type == "code"


def _room(cell: NotebookNode, tags: set[str], following: NotebookNode | None) -> int:
    """How many lines to rule for the answer: a few more than the solution adds."""
    if "written" in tags:
        return WRITTEN_LINES
    if not _is_stub(cell, tags) or "..." not in cell.source:
        return 0
    shown = following.get("outputs", []) if following else []
    text = "".join(output.get("data", {}).get("text/markdown", "") for output in shown)
    solution = "".join(re.findall(r"(?s)```python(.*?)```", text))
    added = set(solution.split("\n")) - set(cell.source.split("\n"))
    return min(FEWEST_LINES + len(added), MOST_LINES)


def _split(source: str, functions: tuple[str, ...]) -> tuple[str, str]:
    """Part a cell's code from its outermost calls to `functions`."""
    lines = source.split("\n")
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # an IPython magic
        statements = []
    shared = {statement.lineno for statement in statements if statement.col_offset}
    chores = {
        number
        for statement in statements
        if _is_chore(statement, functions) and statement.end_lineno not in shared
        for number in range(statement.lineno - 1, statement.end_lineno or 0)
    }
    kept = "\n".join(line for i, line in enumerate(lines) if i not in chores)
    return kept.strip(), "\n".join(lines[i] for i in sorted(chores))


def _is_chore(statement: ast.stmt, functions: tuple[str, ...]) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name in functions
        case ast.If(body=[*_others, last], orelse=[]):
            return _is_chore(last, functions)
    return False
