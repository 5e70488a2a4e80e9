"""Headings to link to, and links that lead only to what the folder holds."""

import posixpath
import re
from collections.abc import Mapping
from html import escape, unescape
from urllib.parse import unquote

from markupsafe import Markup


def anchored(body: str) -> Markup:
    """Name the headings as JupyterLab does."""
    taken: set[str] = set()

    def anchor(match: re.Match[str]) -> str:
        level, inner = match.groups()
        words = re.sub(r"<math.*?</math>|<[^>]*>", "", inner)
        name = "-".join(unescape(words).split())
        while name in taken or not name:
            name += "-"
        taken.add(name)
        return f'<h{level} id="{escape(name)}">{inner}</h{level}>'

    return Markup(re.sub(r"<h([23])>(.*?)</h\1>", anchor, body))


def headings(body: str) -> list[tuple[Markup, Markup]]:
    found = re.findall(r'<h2 id="([^"]*)">(.*?)</h2>', str(body))
    return [
        (Markup(name), Markup(re.sub(r"</?a\b[^>]*>", "", text)))
        for name, text in found
    ]


def resolve(name: str, pages: Mapping[str, str]) -> str:
    """The page `name`, in which each `<a data-to>` leads as near as `pages` allow.

    A link to a missing section goes to its page, and one to a missing page is text.
    The address stays in data-to, for when a later build adds the page.
    """

    def link(match: re.Match[str]) -> str:
        href = match[1]
        file, _hash, section = unquote(unescape(href)).partition("#")
        target = posixpath.join(posixpath.dirname(name), file) if file else name
        if section and f'id="{escape(section)}"' not in pages.get(target, ""):
            href = href.partition("#")[0]
        leads = f' href="{href}"' if href and target in pages else ""
        return f'<a data-to="{match[1]}"{leads}'

    return re.sub(r'<a data-to="([^"]*)"(?: href="[^"]*")?', link, pages[name])
