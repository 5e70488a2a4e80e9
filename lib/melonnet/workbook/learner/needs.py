"""Keep a learner's code working when the cells above it have been replaced."""

import ast
import builtins
import re
import symtable
from collections.abc import Iterable, Iterator
from functools import cache

from nbformat import NotebookNode

_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
_BUILT_IN = {*dir(builtins), "display", "get_ipython"}


def defined(cells: Iterable[NotebookNode]) -> set[str]:
    """The global names that these cells set."""
    code = (cell.source for cell in cells if cell.cell_type == "code")
    return {name for source in code for name in _names(source)[0]}


def used(cell: NotebookNode) -> set[str]:
    """The global names that a cell takes from other cells."""
    return _names(cell.source)[1] if cell.cell_type == "code" else set()


@cache
def _names(source: str) -> tuple[set[str], set[str]]:
    try:
        top = symtable.symtable(_MAGIC.sub(r"\1pass", source), "cell", "exec")
    except (SyntaxError, ValueError):
        return set(), set()
    own = {
        s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()
    }
    return own, set(_globals(top)) - own - _BUILT_IN


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global())
    for inner in table.get_children():
        yield from _globals(inner)


def definitions(cell: NotebookNode) -> Iterator[str]:
    """A cell's imports, functions and constants: what means the same if it is moved."""
    try:
        statements = ast.parse(cell.source).body if cell.cell_type == "code" else []
    except (SyntaxError, ValueError):
        return
    for statement in statements:
        match statement:
            case ast.ImportFrom(module, aliases):
                for alias in aliases:
                    yield f"from {module} import {ast.unparse(alias)}"
            case (
                ast.Import()
                | ast.FunctionDef()
                | ast.ClassDef()
                | ast.Assign(value=ast.Constant() | ast.Lambda())
            ):
                yield ast.unparse(statement)


def gather(
    cell: NotebookNode, spare: list[NotebookNode], provided: set[str]
) -> list[NotebookNode]:
    """Those of `spare` that `cell` needs, for names that are not `provided`."""
    taken: list[NotebookNode] = []
    wanted = used(cell) - provided
    while found := [other for other in spare if defined([other]) & wanted]:
        taken.append(found[-1])  # the latest definition
        wanted = (wanted | used(found[-1])) - provided - defined(taken)
    return sorted(taken, key=spare.index)
