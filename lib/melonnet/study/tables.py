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
# pandas puts the name of an index in a last row of headings, which ends empty.
NAMED_INDEX = re.compile(r"<th></th>\s*</tr>\s*</thead>")


def show_table(table: "DataFrame") -> None:
    """Display a table whose headings and row labels follow the notebook's language."""
    if current_language() == ENGLISH:
        display(table)
    else:
        display(translate_table(table._repr_html_()), raw=True)


def translate_table(markup: str) -> dict[str, str]:
    """A DataFrame's HTML in the language in use, with a plain form of it.

    Values, and the ids in a named index, may be a user's own words, so they stay.
    """
    named = NAMED_INDEX.search(markup)

    def cell(match: re.Match[str]) -> str:
        if match[1].startswith("<td") or (named and match.start() >= named.end()):
            return match[0]
        return match[1] + html.escape(translate_filled(html.unescape(match[2])), False)

    markup = TABLE_CELL.sub(cell, markup)
    rows = [TABLE_CELL.findall(row) for row in markup.split("<tr")[1:]]
    plain = "\n".join(" | ".join(text for _tag, text in row) for row in rows)
    return {"text/html": markup, "text/plain": html.unescape(plain)}
