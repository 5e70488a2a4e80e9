"""Reading the code that a learner wrote: its gaps, and the line where it failed."""

import ast
import inspect
import json
import textwrap
import traceback
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from melonnet import paths
from melonnet.language import _


class Definition(NamedTuple):
    function: FunctionType
    tree: ast.FunctionDef
    lines: list[str]


def functions(answer: Any) -> list[FunctionType]:
    """The answer's own functions or methods, then its author's that they use."""
    found = _methods(answer)
    for function in found:  # the list grows as it is read
        scope = function.__globals__
        used = [
            scope[name] for name in global_names(function.__code__) if name in scope
        ]
        for other in (method for value in used for method in _methods(value)):
            if other.__globals__ is scope and other not in found:
                found.append(other)
    return found


def _methods(value: Any) -> list[FunctionType]:
    if isinstance(value, partial):
        value = value.func
    if isinstance(value, FunctionType):
        return [value]
    members = vars(value if isinstance(value, type) else type(value)).values()
    return [member for member in members if isinstance(member, FunctionType)]


def global_names(code: CodeType) -> list[str]:
    inner = [global_names(c) for c in code.co_consts if isinstance(c, CodeType)]
    return [*code.co_names, *(name for names in inner for name in names)]


def definitions(answer: Any) -> list[Definition]:
    """Those of `functions` whose source can be read."""
    found = []
    for function in functions(answer) if callable(answer) else []:
        with suppress(OSError, SyntaxError):
            source = textwrap.dedent(inspect.getsource(function))
            if isinstance(tree := ast.parse(source).body[0], ast.FunctionDef):
                found.append(Definition(function, tree, source.splitlines()))
    return found


def gaps(node: ast.AST) -> list[int]:
    """The line of each `...` that waits to be filled. `x[..., 0]` has none."""
    if isinstance(node, ast.Subscript):
        return gaps(node.value)
    if isinstance(node, ast.Constant) and node.value is ...:
        return [node.lineno]
    return [line for child in ast.iter_child_nodes(node) for line in gaps(child)]


def first_gap(written: list[Definition]) -> str:
    """The first line that has a gap, as a message shows it."""
    for function, tree, lines in written:
        if left := gaps(tree):
            number = function.__code__.co_firstlineno + min(left) - 1
            return _line(function.__name__, number, lines[min(left) - 1])
    return ""


def is_untouched(written: list[Definition], stub: str) -> bool:
    """Whether an answer is still the stub, apart from comments."""
    nodes = ast.walk(ast.parse(stub))
    given = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    names = {node.name for node in given}
    own = [each.tree for each in written if each.tree.name in names]
    if not own or own[0] is not written[0].tree:
        return bool(written) and all(map(gaps, statements(written[0].tree)))
    bodies = [_body(node) for node in given]
    return any(map(gaps, own)) and all(_body(tree) in bodies for tree in own)


def statements(function: ast.FunctionDef) -> list[ast.stmt]:
    has_docstring = ast.get_docstring(function) is not None
    return function.body[has_docstring:] or [ast.parse("...").body[0]]


def _body(function: ast.FunctionDef) -> list[str]:
    return [ast.dump(statement) for statement in statements(function)]


@cache
def stub(name: str) -> str:
    """The cell in which the workbook asks for a task's answer."""
    chapter, number = name[:-1].split(".")
    for path in paths.NOTEBOOKS.glob(f"{chapter}_{number:0>2}_*.ipynb"):
        with suppress(ValueError):  # as a failed `git pull` leaves a clone's file
            for cell in json.loads(path.read_bytes())["cells"]:
                source = "".join(cell["source"])
                if cell["cell_type"] == "code" and f'check("{name}"' in source:
                    return source
    return ""


def crash(error: BaseException, answer: Any) -> str:
    """The exception, at the deepest line that the learner wrote."""
    message = _("Your code raised {kind}: {error}")
    lines = [message.format(kind=type(error).__name__, error=f"{error!s:.500}")]
    own = {function.__code__.co_filename for function in functions(answer)}
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
    lines += [_line(f.name, f.lineno, f.line or "") for f in frames[-1:]]
    return "\n".join(lines)


def _line(function: str, number: int | None, text: str) -> str:
    place = _("In {function}, line {number}: {text}")
    return "  " + place.format(function=function, number=number, text=text.strip())
