"""Showing a table of results."""

import html
import re
from typing import TYPE_CHECKING

from IPython.display import display

from melonnet.language import ENGLISH, current_language
from melonnet.language.filled import translate_filled

if TYPE_CHECKING:
    from pandas import DataFrame

TABLE_CELL = re.compile(r"(<t[hd](?: [^>]*)?>)([^<]*)")


def show_table(table: "DataFrame") -> None:
    """Display a table whose headings and words follow the notebook's language."""
    if current_language() == ENGLISH:
        display(table)
    else:
        display(translate_table(table._repr_html_()), raw=True)


def translate_table(markup: str) -> dict[str, str]:
    """A DataFrame's HTML in the language in use, with a plain form of it."""

    def cell(match: re.Match[str]) -> str:
        return match[1] + html.escape(translate_filled(html.unescape(match[2])), False)

    markup = TABLE_CELL.sub(cell, markup)
    rows = [TABLE_CELL.findall(row) for row in markup.split("<tr")[1:]]
    plain = "\n".join(" | ".join(text for _tag, text in row) for row in rows)
    return {"text/html": markup, "text/plain": html.unescape(plain)}
