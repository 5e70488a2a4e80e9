"""Signs that an answer is not the student's own work. A flag never changes a mark."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from melonnet.language import _
from melonnet.study.practice import Kind
from melonnet.workbook.marking.program import Statement, imported, root

PRIVATE_MODULES = re.compile(r"melonnet\.(exercises|study\.(practice|tasks)|workbook)")
PRIVATE_FIELDS = {"TASKS", "also_right", "outcome", "reference", "right_answers"}
PRIVATE_FIELDS |= {"solution"}
READY_MADE = {"train", "SOM", "numerical_gradient"}
SHORTEST_COPY = 150  # nodes of syntax. Honest answers to a shorter task look alike
SHORTEST_COMMENT = 20  # characters


def of_answer(
    task: Kind, stub: str, code: str, statements: list[Statement], published: str
) -> list[str]:
    """`statements` are those behind the answer, and `code` is the text of its cells."""
    own = [s for s in statements if s.own]
    flags = []
    if any(reaches_inside(s, published) for s in own):
        flags.append(_("It takes its answer from the package."))
    if task.source and _is_copy(task.source, stub, code, own):
        flags.append(_("It is a copy of the packaged solution."))
    defined = {n for s in own if isinstance(s.node, ast.FunctionDef) for n in s.writes}
    allowed = defined | set(re.findall(r"\w+", task.source + stub))
    used = {word for s in own for word in _words(s.node)}
    if ready_made := sorted(used & READY_MADE - allowed):
        message = _("It leaves the work to the library's {names}.")
        flags.append(message.format(names=", ".join(ready_made)))
    return flags


def of_notebook(
    statements: list[Statement], published: str, homework: bool
) -> list[str]:
    own = [s for s in statements if s.own]
    modules = imported(statements)
    flags = []
    if any(reaches_inside(s, published) for s in own):
        flags.append(_("The notebook reaches into the package's tasks or checker."))
    if any(_patches(s, modules) for s in own):
        flags.append(_("The notebook changes a library that the checker may use."))
    if any("check" in s.writes - imported([s]) for s in own):
        flags.append(_("The notebook has a `check` of its own, which was ignored."))
    if homework and any("answers" in _words(s.node) for s in own):
        flags.append(_("The notebook calls `answers`, which shows the solution."))
    return flags


def reaches_inside(statement: Statement, published: str) -> bool:
    for node in ast.walk(statement.node):
        match node:
            case ast.Import(names):
                paths = [alias.name for alias in names]
            case ast.ImportFrom(module, names):
                paths = [f"{module}.{alias.name}" for alias in names]
            case ast.Constant(str(text)):
                paths = [text]
            case ast.Attribute(_, field) if field in PRIVATE_FIELDS:
                if root(node) != "self":
                    return True
                continue
            case _:
                continue
        for path in filter(PRIVATE_MODULES.match, paths):
            last = re.escape(path.rpartition(".")[2])
            if not re.search(rf"import (\([^)]*|.*)\b{last}\b", published):
                return True
    return False


def _patches(statement: Statement, modules: set[str]) -> bool:
    for node in ast.walk(statement.node):
        match node:
            case ast.Attribute(base, _, ast.Store()) | ast.Call(
                ast.Name("setattr"), [base, *_]
            ) if root(base) in modules:
                return True
    return False


def _words(statement: ast.stmt) -> set[str]:
    """The names of the functions that a statement calls."""
    calls = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {getattr(call, "id", None) or getattr(call, "attr", "") for call in calls}


def _is_copy(solution: str, stub: str, code: str, own: list[Statement]) -> bool:
    """The solution's comments, or every one of its lines under any names."""
    comments = re.findall(rf"# (.{{{SHORTEST_COMMENT},}})", solution)
    if any(comment in code and comment not in stub for comment in comments):
        return True
    lines = Counter(_shapes(ast.parse(solution))) - Counter(_shapes(ast.parse(stub)))
    theirs = Counter(shape for s in own for shape in _shapes(s.node))
    return sum(map(len, lines.elements())) >= SHORTEST_COPY and lines <= theirs


def _shapes(tree: ast.AST) -> Iterator[tuple[str, ...]]:
    """Each simple statement, without its variables' names."""
    for line in ast.walk(tree):
        if isinstance(line, ast.Assign | ast.AugAssign | ast.Return):
            nodes = (n for n in ast.walk(line) if not isinstance(n, ast.expr_context))
            yield tuple(getattr(n, "attr", type(n).__name__) for n in nodes)
