"""A notebook as a list of statements, and which of them the answers need.

All that the student wrote is run. The workbook's own statements are run only where the
student's code uses their names, so marking draws no figure and repeats no experiment.
"""

import ast
import linecache
import re
import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

from melonnet.workbook.marking.records import Cell

HOOK = "_melonnet_check"  # takes the place of `check`, whatever that name now means
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

# Magics that only time or silence the code after them.
_WRAPPERS = re.compile(
    r"\A\s*%%(?:time|timeit|capture|prun)\b.*|(?<![^\n ])%time +", re.MULTILINE
)
_ALWAYS = {"remember_names", "restore_names"}


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    cell: int
    own: bool  # written or changed by the student
    lesson: bool
    reads: set[str]
    writes: set[str]
    checks: list[str]  # the tasks that it hands in


def filename(cell: int) -> str:
    return f"<cell {cell}>"


def parse(cell: Cell, number: int, published: str) -> list[Statement]:
    """Raises one of UNPARSABLE if Jupyter could not run the cell either."""
    source, name = cell.source, filename(number)
    try:
        tree = ast.parse(source, name)
    except SyntaxError:
        source = TransformerManager().transform_cell(_WRAPPERS.sub("", source))
        tree = ast.parse(source, name)
    lines = re.split(r"\r\n|\r|\n", source)
    linecache.cache[name] = (len(source), None, [f"{x}\n" for x in lines], name)

    statements = []
    for node in tree.body:
        first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
        text = "\n".join(lines[first - 1 : node.end_lineno])
        own = not (cell.published or f"\n{text}\n" in published)
        checks = _divert_checks(node) if "check" in text else []
        reads, writes = _names(node)
        statements.append(
            Statement(node, number, own, cell.lesson, reads, writes, checks)
        )
    return statements


def _divert_checks(statement: ast.stmt) -> list[str]:
    tasks = []
    for node in ast.walk(statement):
        match node:
            case ast.Call(
                ast.Name("check") | ast.Attribute(_, "check"),
                [ast.Constant(str(task)), *_],
            ) if re.fullmatch(r"\d+\.\d+[a-z]", task):
                node.func = ast.copy_location(ast.Name(HOOK, ast.Load()), node.func)
                tasks.append(task)
    return tasks


def _names(node: ast.stmt) -> tuple[set[str], set[str]]:
    """The global names that a statement reads, and those that it binds or alters."""
    top = symtable.symtable(ast.unparse(node), "<cell>", "exec")
    reads, writes = set(), set()
    tables = [top]
    for table in tables:  # the list grows as it is read
        tables += table.get_children()
        for symbol in table.get_symbols():
            if table is top or symbol.is_global():
                if symbol.is_referenced():
                    reads.add(symbol.get_name())
                if symbol.is_assigned() or symbol.is_imported():
                    writes.add(symbol.get_name())
    if not isinstance(node, DEFINITIONS):
        writes |= reads & set(_altered(node))
    return reads - {HOOK}, writes


def _altered(statement: ast.stmt) -> Iterator[str]:
    """The `x` of `x[0] = 1`, `x.a = 1` and `x.append(1)`."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.Subscript(base, _, ast.Store())
                | ast.Attribute(base, _, ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(base)))
            ):
                yield root(base)


def root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def imported(statements: Iterable[Statement]) -> set[str]:
    return {n for s in statements if isinstance(s.node, IMPORTS) for n in s.writes}


def behind(check: Statement, statements: list[Statement]) -> list[Statement]:
    """A check, and the student's statements that make its answer, wherever they are."""
    modules, found = imported(statements), [check]
    for user in found:  # the list grows as it is read
        for other in statements:
            if other.own and other not in found and user.reads & _made(other, modules):
                found.append(other)
    return found


def home_cells(check: Statement, makers: list[Statement]) -> set[int]:
    """The cell of a check, and any other that defines what it hands in."""
    names = check.reads - imported(makers)
    names = names.difference(*(s.writes for s in makers if s.cell == check.cell))
    return {check.cell} | {s.cell for s in makers if s.writes & names}


def needed(statements: list[Statement]) -> list[Statement]:
    """The statements to run, in their order."""
    checks = [s for s in statements if s.checks]
    answer_cells = {s.cell for check in checks for s in behind(check, statements)}
    modules = imported(statements)
    # The worked solution may be slow, so only the cells of an answer may draw on it.
    for_answers: set[str] = set()
    for_anything: set[str] = set()
    kept = []
    for statement in reversed(statements):
        made = _made(statement, modules)
        chosen = statement.own or statement.checks or statement.reads & _ALWAYS
        if made & for_answers or (chosen and statement.cell in answer_cells):
            for_answers |= statement.reads
        elif not (chosen or (made & for_anything and not statement.lesson)):
            continue
        for_anything |= statement.reads
        kept.append(statement)
    return kept[::-1]


def _made(statement: Statement, modules: set[str]) -> set[str]:
    """`plt.plot(x)` looks like `x.append(1)`, but makes nothing that an answer uses."""
    is_call = not isinstance(statement.node, (*IMPORTS, *DEFINITIONS, ast.Assign))
    return statement.writes - modules if is_call else statement.writes
