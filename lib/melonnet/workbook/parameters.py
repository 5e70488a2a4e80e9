"""A notebook's parameters, and the values that `-p NAME VALUE` gives them."""

import ast
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import click
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from melonnet.language import _
from melonnet.workbook import catalog, document

Value = bool | int | float | str

PATHS = {"data", "data2", "picture"}
_FOLDERS = {("5.10", "data")}  # every other path is a file


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Value
    meaning: str


def cells(notebook: NotebookNode) -> list[NotebookNode]:
    """The code cells tagged `parameters`. Duplicating the cell makes a second."""
    tagged = [cell for cell in notebook.cells if "parameters" in document.tags(cell)]
    return [cell for cell in tagged if cell.cell_type == "code"]


def settings(line: str) -> Iterator[Parameter]:
    """Each `name = literal  # meaning` on a line, with or without an annotation."""
    try:
        statements = ast.parse(line).body
    except (SyntaxError, ValueError):
        return
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), value=ast.expr() as value
            ):
                try:
                    default = ast.literal_eval(value)
                except (ValueError, TypeError):
                    continue  # a learner's own code
                # ast counts columns in bytes.
                comment = line.encode()[statements[-1].end_col_offset :].decode()
                if isinstance(default, Value):
                    yield Parameter(name, default, comment.strip("#; "))


def declared(notebook: NotebookNode) -> dict[str, Parameter]:
    """The parameters by name, each with the last value that the notebook gives it."""
    lines = [line for cell in cells(notebook) for line in cell.source.split("\n")]
    return {found.name: found for line in lines for found in settings(line)}


def inject(notebook: NotebookNode, values: Mapping[str, Value]) -> None:
    """Set `values` after the parameters cell, and after any copy of it."""
    lines = ["# Parameters", *(f"{name} = {value!r}" for name, value in values.items())]
    for position, cell in reversed(list(enumerate(notebook.cells, start=1))):
        if values and cell.cell_type == "code" and _sets_any(cell, values):
            injected = new_code_cell("\n".join(lines))
            injected.metadata.tags = ["injected-parameters"]
            notebook.cells.insert(position, injected)
    if notebook.nbformat_minor < 5:  # which has no cell ids
        for cell in notebook.cells:
            cell.pop("id", None)


def _sets_any(cell: NotebookNode, values: Mapping[str, Value]) -> bool:
    """Whether this is a parameters cell, by its tag or because it is only settings."""
    lines = [line for line in cell.source.split("\n") if line.partition("#")[0].strip()]
    found = [[parameter.name for parameter in settings(line)] for line in lines]
    pasted = all(found) and any(name in values for names in found for name in names)
    return pasted or "parameters" in document.tags(cell)


def _offered(path: Path, given: Mapping[str, str]) -> dict[str, Parameter]:
    """The parameters, with their published types where a learner has changed them.

    So `-p eta 0.5` still works after an edit to `eta = 4`, or to `eta = 1 / 8`. Where
    no type was published, any number will do for a number.
    """
    notebook = document.read(path)
    found = declared(notebook)
    code = "\n".join(cell.source for cell in cells(notebook))
    published = document.about(notebook).get("defaults", {})
    for name in (found.keys() & given.keys()) - published.keys() - {"seed"}:
        if type(found[name].default) is int and re.search("[.eE]", given[name]):
            found[name] = Parameter(name, float(found[name].default), "")
    for name, default in published.items():
        if re.search(rf"\b{name}\b *[:=,]", code):
            found[name] = Parameter(name, default, "")
    return found


def convert(parameter: Parameter, text: str) -> Value:
    """Read `text` as the type of the parameter's default."""
    if parameter.name in PATHS and text:
        # The kernel does not run where the user stands.
        path = Path(text).expanduser().absolute()
        if not path.exists():
            message = _(
                "There is nothing at {path}, which you gave for {name}. "
                "A relative path starts from the folder you are in, {folder}."
            )
            raise ValueError(
                message.format(path=path, name=parameter.name, folder=Path.cwd())
            )
        return str(path)
    kind, message = _kind(parameter)
    refusal = ValueError(
        message.format(name=parameter.name, text=text, default=parameter.default)
    )
    try:
        value = kind.convert(text, None, None)
    except click.BadParameter:
        raise refusal from None
    if (isinstance(value, float) and not math.isfinite(value)) or (
        kind is click.BOOL and not text.strip()
    ):
        raise refusal
    return value


def _kind(parameter: Parameter) -> tuple[click.ParamType, str]:
    """How to read a value, and what to say if that fails."""
    match parameter.default:
        case bool():
            return click.BOOL, _(
                "{name} must be true or false, not {text!r}. Its default is {default}."
            )
        case int() if parameter.name == "seed":
            return click.IntRange(0, 2**32 - 1), _(
                "{name} must be a whole number from 0 to 2³² − 1, not {text!r}."
            )
        case int():
            return click.INT, _(
                "{name} must be a whole number, not {text!r}. Its default is {default}."
            )
        case float():
            return click.FLOAT, _(
                "{name} must be a finite number, not {text!r}. "
                "Its default is {default}."
            )
    return click.STRING, ""


def assign(
    notebooks: Sequence[Path], given: Sequence[tuple[str, str]]
) -> dict[Path, dict[str, Value]]:
    """Give each value to the notebooks that have it. Refuse a name that none has."""
    offered = {path: _offered(path, dict(given)) for path in notebooks}
    known = {name for parameters in offered.values() for name in parameters}
    names = [name for name, text in given]
    for name in names:
        if name not in known:
            raise ValueError(_unknown(name, known, offered))
        if names.count(name) > 1:
            message = _("The parameter {name} is given twice. Give it once.")
            if f"{name}2" in known:
                message = _("{name} is given twice. Call the second one {name}2.")
            raise ValueError(message.format(name=name))
    values = {
        path: {
            name: convert(parameters[name], text)
            for name, text in given
            if name in parameters
        }
        for path, parameters in offered.items()
    }
    for name in PATHS & {name for name, text in given if text}:
        _keep_where_it_fits(name, values)
    return values


def _keep_where_it_fits(name: str, values: dict[Path, dict[str, Value]]) -> None:
    """A file goes only to the notebooks that read one, and a folder to the others."""
    takers = [notebook for notebook in values if name in values[notebook]]
    path = Path(str(values[takers[0]][name]))
    for notebook in takers:
        if path.is_dir() != ((catalog.number(notebook), name) in _FOLDERS):
            del values[notebook][name]
    if not any(name in given for given in values.values()):
        message = _("{name} must be a folder here, but {path} is a file.")
        if path.is_dir():
            message = _("{name} must be a file here, but {path} is a folder.")
        raise ValueError(message.format(name=name, path=path))


def _unknown(
    name: str, known: set[str], offered: dict[Path, dict[str, Parameter]]
) -> str:
    message = _("There is no parameter {name!r}.")
    if close := get_close_matches(name, known, n=1):
        message = _("There is no parameter {name!r}. Did you mean {close[0]!r}?")
    lines = [message.format(name=name, close=close)]
    for path, parameters in offered.items():
        line = _("{number} has {names}")
        names = ", ".join(parameters)
        lines.append("  " + line.format(number=catalog.number(path), names=names))
    return "\n".join(lines)
