"""What a translation must keep from the English."""

import re

from melonnet.language.filled import PLACE
from melonnet.language.prose import CODE, FORMULA, WORDS_IN_FORMULA

_LINK = re.compile(r"(?<=\])\([^)\s]+\)|</?[a-z]+>")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)*")
_OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*", re.ASCII)
_BOLD = re.compile(r"(.?)\*\*(.+?)\*\*(?=(.?))")


def fixed_parts(text: str) -> dict[str, set[str]]:
    """Words inside a formula's \\text{} are not fixed, and nor are line breaks."""
    found = {}
    for kind, pattern in [
        ("code", CODE),
        ("formulas", FORMULA),
        ("placeholders", PLACE),
        ("links and tags", _LINK),
        ("options", _OPTION),
        ("numbers", _NUMBER),
    ]:
        parts = (WORDS_IN_FORMULA.sub("", part) for part in pattern.findall(text))
        found[kind] = {" ".join(part.split()) for part in parts}
        text = pattern.sub("_", text)
    return found


def faults(english: str, translated: str) -> list[str]:
    theirs = fixed_parts(translated)
    found = [
        f"{kind} differ: {sorted(parts ^ theirs[kind])}"
        for kind, parts in fixed_parts(english).items()
        if parts != theirs[kind]
    ]
    if "\n" in translated and "\n" not in english:
        found.append("it must stay on one line")
    for before, bold, after in _BOLD.findall(translated):
        edges = (before, bold[0]), (after, bold[-1])
        if any(outer.isalnum() and not inner.isalnum() for outer, inner in edges):
            found.append(f"Markdown needs a space outside **{bold}**")
    return found
