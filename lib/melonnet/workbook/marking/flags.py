"""Signs that an answer is not the student's own work. A flag never changes a mark."""

import ast
import re
from collections import Counter

from melonnet.language import _
from melonnet.study.practice import Experiment, Kind, Task
from melonnet.workbook.marking.program import Statement, imported, root
from melonnet.workbook.marking.records import Paper

PRIVATE_MODULES = re.compile(r"melonnet\.(exercises|study\.(practice|tasks)|workbook)")
PRIVATE_FIELDS = {"TASKS", "also_right", "outcome", "reference", "right_answers"}
PRIVATE_FIELDS |= {"solution"}
ANSWERS = re.compile(r"""\banswers\(\s*["']\d""")
READY_MADE = {"train", "SOM", "numerical_gradient"}
# In nodes of syntax. Honest answers to a shorter task, or of one line, look alike.
SHORTEST_COPY, SHORTEST_RENAMED_COPY = 20, 100
SHORTEST_COMMENT = 20  # characters


def of_answer(
    task: Kind, stub: str, code: str, statements: list[Statement], published: str
) -> list[str]:
    """`statements` are those behind the answer, and `code` is the text of its cells."""
    own = [s for s in statements if s.own]
    flags = []
    if any(reaches_inside(s, published) for s in own):
        flags.append(_("It takes its answer from the package."))
    if isinstance(task, Task | Experiment) and _is_copy(task.source, stub, code, own):
        flags.append(_("It is a copy of the packaged solution."))
    defined = {n for s in own if isinstance(s.node, ast.FunctionDef) for n in s.writes}
    allowed = defined | set(re.findall(r"\w+", task.source + stub))
    used = {word for s in own for word in _words(s.node)}
    if ready_made := sorted(used & READY_MADE - allowed):
        message = _("It leaves the work to the library's {names}.")
        flags.append(message.format(names=", ".join(ready_made)))
    return flags


def of_notebook(statements: list[Statement], paper: Paper) -> list[str]:
    own = [s for s in statements if s.own]
    modules = imported(statements)
    flags = []
    if any(reaches_inside(s, paper.published) for s in own):
        flags.append(_("The notebook reaches into the package's tasks or checker."))
    if any(_patches(s, modules) for s in own):
        flags.append(_("The notebook changes a library that the checker may use."))
    if any("check" in s.writes - imported([s]) for s in own):
        flags.append(_("The notebook has a `check` of its own, which was ignored."))
    if paper.is_homework and any(ANSWERS.search(c.source) for c in paper.cells):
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
    """The solution's comments or every one of its lines, under any names if long."""
    comments = re.findall(rf"# (.{{{SHORTEST_COMMENT},}})", solution)
    if any(comment in code and comment not in stub for comment in comments):
        return True
    for named, shortest in [(True, SHORTEST_COPY), (False, SHORTEST_RENAMED_COPY)]:
        ours, given = (_lines([ast.parse(text)], named) for text in (solution, stub))
        lines, theirs = ours - given, _lines([s.node for s in own], named)
        is_long = lines.total() > 1 and sum(map(len, lines.elements())) >= shortest
        if is_long and lines <= theirs:
            return True
    return False


def _lines(trees: list[ast.AST], named: bool) -> Counter[tuple[str, ...]]:
    """Each simple statement, with or without its variables' names."""
    found: Counter[tuple[str, ...]] = Counter()
    for line in (node for tree in trees for node in ast.walk(tree)):
        is_call = isinstance(line, ast.Expr) and isinstance(line.value, ast.Call)
        if is_call or isinstance(line, ast.Assign | ast.AugAssign | ast.Return):
            nodes = (n for n in ast.walk(line) if not isinstance(n, ast.expr_context))
            found[tuple(_part(node, named) for node in nodes)] += 1
    return found


def _part(node: ast.AST, named: bool) -> str:
    if named and isinstance(node, ast.Name | ast.Constant):
        return ast.unparse(node)
    return getattr(node, "attr", type(node).__name__)
