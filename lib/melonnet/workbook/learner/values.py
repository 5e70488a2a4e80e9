"""Carry the lines that a learner changed into a new parameters cell."""

import re

from melonnet.language import _

_NAME = re.compile(r"(\w+) *(?::[^=]*)?=(?!=)")


def merge(original: str, mine: str, new: str) -> tuple[str, list[str]]:
    """The new cell with the changes from `original` to `mine`, and the names now gone.

    A value that the learner left alone takes its new default.
    """
    before, after = _by_name(original), _by_name(new)
    rows = [[line] for line in new.split("\n")]  # each line, then those added below it
    unseen = {_name(row[0]): row for row in rows if _name(row[0])}
    row: list[str] = []
    rows.insert(0, row)
    gone = []
    for line in mine.split("\n"):
        name = _name(line)
        changed = line.strip() and line not in original.split("\n")
        if name in unseen:
            row = unseen.pop(name)
            if changed:
                row[0] = _with_new_comment(line, before.get(name, ""), after[name])
        elif changed and name in before and name not in after:
            gone.append(name)
            row.append("# " + _("No longer used: {line}").format(line=line))
        elif changed:
            row.append(line)
    return "\n".join(line for row in rows for line in row), gone


def _name(line: str) -> str:
    found = _NAME.match(line)
    return found[1] if found else ""


def _by_name(source: str) -> dict[str, str]:
    return {_name(line): line for line in source.split("\n") if _name(line)}


def _with_new_comment(line: str, before: str, after: str) -> str:
    """A comment that the learner wrote stays."""
    old, new = ("".join(text.partition("  # ")[1:]) for text in (before, after))
    return line.removesuffix(old) + new if old and line.endswith(old) else line
