"""Markdown and Python source as HTML."""

import re
from collections.abc import Mapping
from html import escape, unescape
from urllib.parse import unquote, urlsplit

import mistune
from mistune.plugins.table import table
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from melonnet.workbook.handouts.maths import typeset

# As in JupyterLab, formulas are lifted out first, so that their _ * and | are safe.
_CODE_OR_MATHS = re.compile(
    r"(?P<ticks>`+).+?(?P=ticks)|\\[\\$]"
    r"|\$\$(?P<display>.+?)\$\$"
    r"|\$(?P<inline>(?:\\.|[^$\\\n]|\n(?!\s*\n))+)\$",
    re.DOTALL,
)
_SLOT = re.compile(r"([(（“]*)@@(\d+)@@([.,;:?)’”，。；：、）]*)")
_CHINESE = "[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]"


def code(source: str) -> str:
    lines = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="code"><code>{lines.rstrip()}</code></pre>'


def is_chinese(html: str) -> bool:
    text = re.sub(r"<[^>]*>", "", html)
    return len(re.findall(_CHINESE, text)) > len(text) / 3


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, links: Mapping[str, str]) -> None:
        super().__init__(escape=False)
        self.links = links

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to a file that is not among the handouts becomes its text."""
        address = urlsplit(url)
        if address.scheme in ("http", "https", "mailto"):
            return super().link(text, url, title)
        page = self.links.get(unquote(address.path))
        if page is None:
            return text
        fragment = f"#{address.fragment}" if address.fragment else ""
        return super().link(text, page + fragment, title)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        raise ValueError(
            f"the image {url[:60]} is not in the page. Draw it with show()."
        )

    def paragraph(self, text: str) -> str:
        text = (
            re.sub(f"(?<={_CHINESE})\n|\n(?={_CHINESE})", "", text)
            if is_chinese(text)
            else text
        )
        language = ' lang="zh-Hans"' if is_chinese(text) else ""
        return f"<p{language}>{text}</p>\n"

    def block_code(self, source: str, info: str | None = None) -> str:
        return code(source) if info == "python" else f"<pre>{escape(source)}</pre>"


def markdown(source: str, links: Mapping[str, str]) -> str:
    """`links` maps each notebook's file name to the page that stands for it."""
    formulas: list[tuple[str, bool]] = []

    def lift(match: re.Match[str]) -> str:
        tex = match["display"] or match["inline"]
        if not tex:
            return match[0]
        tex = re.sub(r"\n *> ", "\n", tex) if "\n>" in source else tex
        formulas.append(
            (typeset(unescape(tex), display := bool(match["display"])), display)
        )
        return f"@@{len(formulas) - 1}@@"

    def restore(match: re.Match[str]) -> str:
        before, number, after = match.groups()
        html, display = formulas[int(number)]
        if display or not (before or after):
            return before + html + after
        # Browsers may break on either side of an image, even before a full stop.
        return f'<span class="joined">{before}{html}{after}</span>'

    render = mistune.Markdown(_Renderer(links), plugins=[table])
    html = str(render(_CODE_OR_MATHS.sub(lift, source)))
    html = html.replace("<table>", '<div class="table"><table>')
    return _SLOT.sub(restore, html.replace("</table>", "</table></div>"))
