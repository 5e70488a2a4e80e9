"""Mend a learner's imports of what melonnet has moved or removed."""

import re
from importlib import import_module

from melonnet.language import _

MOVED = re.compile(r"melonnet\.study\.(plots|tasks)(?:\.| +import[\s(]+)ex5_\d\d")

_MODULE = re.compile(r"\bmelonnet\.study\.(plots|tasks)\.(ex5_\d\d)\b")
_FROM = re.compile(
    r"^([ \t]*)from (melonnet[\w.]*) +import *(\([^)]*\)|(?:[^#;\n\\]|\\\n)*\w)",
    re.MULTILINE,
)


def mend(source: str) -> str:
    return _FROM.sub(_mend_statement, _MODULE.sub(r"melonnet.exercises.\2.\1", source))


def _mend_statement(statement: re.Match[str]) -> str:
    indent, module, listed = statement.groups()
    items = re.findall(r"(\w+)(?:\s+as\s+(\w+))?", re.sub("#.*", "", listed))
    if all(_exists(module, name) for name, alias in items):
        return statement[0]
    lines = [_line(module, *item) for item in items]
    lines.sort(key=lambda line: line.startswith("from"))  # `; more` may follow the last
    return "\n".join(indent + line for line in lines)


def _line(module: str, name: str, alias: str) -> str:
    alias = alias or name
    if moved := _MODULE.fullmatch(f"{module}.{name}"):
        module, name = f"melonnet.exercises.{moved[2]}", moved[1]
    for home in (module, "melonnet.core", "melonnet.study"):
        if _exists(home, name):
            renamed = "" if alias == name else f" as {alias}"
            return f"from {home} import {name}{renamed}"
    remark = _("{module} no longer has {name}.").format(module=module, name=name)
    return f"pass  # {remark}"


def _exists(module: str, name: str) -> bool:
    try:
        if not hasattr(import_module(module), name):
            import_module(f"{module}.{name}")
    except ImportError:
        return False
    return True
