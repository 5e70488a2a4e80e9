"""Markdown and Python source as HTML."""

import re
from html import escape, unescape
from urllib.parse import urlsplit

import mistune
from markupsafe import Markup
from mistune.plugins.table import table
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from melonnet.language import _
from melonnet.workbook.handouts.maths import typeset

LONGEST_ANSWER = 20_000  # characters; a longer answer is shown as it was typed

# As in JupyterLab, formulas are lifted out first, so that their _ * and | are safe.
_CODE_OR_MATHS = re.compile(
    r"(?P<ticks>`+(?!`)|~~~).+?(?P=ticks)|`+|\\[\\$]"
    r"|\$\$(?P<display>.+?)\$\$"
    r"|\$(?P<inline>(?:\\.|[^$\\\n]|\n(?!\s*\n))+)\$",
    re.DOTALL,
)
_SLOT = re.compile(r"([(（“]*)@@(\d+)@@([.,;:?)’”，。；：、？）]*)")
_CHINESE = "[\u3000-\u303f\u3400-\u9fff\uff00-\uffef]"
_CHINESE_BREAK = re.compile(rf"({_CHINESE}(?:</\w+>)*)\n|\n(?=(?:<[^>]*>)*{_CHINESE})")


def code(source: str) -> Markup:
    lines = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return Markup(f'<pre class="code"><code>{lines.rstrip()}</code></pre>')


def markdown(source: str) -> Markup:
    """The workbook's own Markdown. A bad formula or an image raises ValueError."""
    return _render(source, _Renderer(escape=False))


def students_markdown(source: str) -> Markup:
    """Markdown from anyone. HTML, links, images and bad formulas stay text."""
    if len(source) > LONGEST_ANSWER:
        return Markup('<pre class="output">{}</pre>').format(source)
    return _render(source, _StudentsRenderer(escape=True))


class _Renderer(mistune.HTMLRenderer):
    def formula(self, tex: str, display: bool) -> str:
        return typeset(tex, display)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to a file stays text until `links.resolve` finds it a page."""
        if urlsplit(url).scheme in ("http", "https", "mailto"):
            return super().link(text, url, title)
        return f'<a data-to="{escape(url.replace(".ipynb", ".html"))}">{text}</a>'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        message = _("The image {address} is not in the page. Draw it with show().")
        raise ValueError(message.format(address=url[:60]))

    def block_text(self, text: str) -> str:
        """Chinese has no spaces, so the end of a line must not become one."""
        return _CHINESE_BREAK.sub(r"\1", text)

    def paragraph(self, text: str) -> str:
        words = re.sub(r"<[^>]*>|@@\d+@@", "", text)
        is_chinese = len(re.findall(_CHINESE, words)) > len(words) / 3
        language = ' lang="zh-Hans"' if is_chinese else ""
        return f"<p{language}>{self.block_text(text)}</p>\n"

    def block_code(self, source: str, info: str | None = None) -> str:
        return str(code(source)) if info == "python" else f"<pre>{escape(source)}</pre>"


class _StudentsRenderer(_Renderer):
    def formula(self, tex: str, display: bool) -> str:
        try:
            return typeset(tex, display)
        except (ValueError, RecursionError):
            return f"<code>${escape(tex)}$</code>"

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return f"{text} ({escape(url[:200])})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(text, url)

    def heading(self, text: str, level: int, **attrs: str) -> str:
        return self.paragraph(self.strong(text))  # not a section of our page


def _render(source: str, renderer: _Renderer) -> Markup:
    formulas: list[tuple[str, bool]] = []

    def lift(match: re.Match[str]) -> str:
        tex, display = match["display"] or match["inline"], bool(match["display"])
        if not tex:
            return match[0]
        tex = re.sub(r"\n *> ", "\n", tex) if "\n>" in source else tex
        formulas.append((renderer.formula(unescape(tex), display), display))
        return f"@@{len(formulas) - 1}@@"

    def restore(match: re.Match[str]) -> str:
        before, number, after = match.groups()
        if number not in map(str, range(len(formulas))):
            return match[0]  # the author's own @@
        html, display = formulas[int(number)]
        if display or not (before or after):
            return before + html + after
        # Browsers may break on either side of a formula, even before a full stop.
        return f'<span class="joined">{before}{html}{after}</span>'

    render = mistune.Markdown(renderer, plugins=[table])
    html = str(render(_CODE_OR_MATHS.sub(lift, source)))
    html = html.replace("<table>", '<div class="table"><table>')
    return Markup(_SLOT.sub(restore, html.replace("</table>", "</table></div>")))
