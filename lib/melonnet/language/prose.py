"""Translating Markdown, a paragraph at a time."""

import re

from melonnet.language import _

FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
WORDS_IN_FORMULA = re.compile(r"\\text\{([^{}]*)\}")
_TAG = re.compile(r"</?(?:details|summary)>")
_PARAGRAPH = re.compile(r"(?:```.*?```|\$\$.+?\$\$|[^\n]|\n(?!\s*\n))+", re.DOTALL)


def has_words(text: str) -> bool:
    """Whether there is any English outside the formulas and the code."""
    plain = FORMULA.sub(lambda m: " ".join(WORDS_IN_FORMULA.findall(m[0])), text)
    return bool(re.search("[A-Za-z][a-z]", _TAG.sub("", CODE.sub("", plain))))


def translate_prose(markdown: str) -> str:
    def paragraph(match: re.Match[str]) -> str:
        text = match[0].strip()
        return match[0].replace(text, _(text)) if has_words(text) else match[0]

    return _PARAGRAPH.sub(paragraph, markdown)
