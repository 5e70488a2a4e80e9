"""A cell's outputs as HTML. They may hold a user's words, which stay text."""

import base64
import io
import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from PIL import Image

from melonnet.language import _
from melonnet.workbook import claims
from melonnet.workbook.handouts import prose

_LISTING = re.compile(r"```python\n([^`]*(?:`[^`]+)*)```")
_FIGURE = re.compile(
    r'<img( class="thumbnail")? src="data:image/png;base64,([^"]*)" alt="([^"]*)"'
)


def render(output: NotebookNode, tags: set[str]) -> str:
    if output.output_type == "stream":  # stderr has only warnings and progress bars
        return "".join(_printed(output.text)) if output.name == "stdout" else ""
    data = output.data
    if "image/png" in data:
        return _figure(output, "thumbnail" in tags)
    if output.metadata.get("melonnet", {}).get("caption"):
        return f'<p class="caption">{escape(data["text/plain"])}</p>'
    if "application/vnd.jupyter.widget-view+json" in data or "widget" in tags:
        return ""
    if "text/markdown" in data and "solution" in tags:
        return str(prose.markdown(data["text/markdown"]))
    if listing := _LISTING.fullmatch(data.get("text/markdown", "").strip()):
        return str(prose.code(listing[1]))
    if "text/latex" in data:
        tex = data["text/latex"].strip().strip("$").removeprefix(r"\displaystyle")
        return str(prose.markdown(f"$${tex}$$"))
    if "<table" in data.get("text/html", ""):
        return _table(data["text/html"])
    return _plain(data.get("text/markdown") or data.get("text/plain", ""))


def figures(page: str) -> list[tuple[bool, bytes, str]]:
    """A finished page's figures: whether each is the thumbnail, its PNG and its alt."""
    found = _FIGURE.findall(page)
    return [(bool(chosen), base64.b64decode(png), alt) for chosen, png, alt in found]


def _plain(text: str) -> str:
    text = escape(strip_ansi(text).strip("\n"))
    has_columns = "  " in text and "\n" in text  # and so must not wrap
    kind = "output aligned" if has_columns else "output"
    return f'<pre class="{kind}">{text}</pre>' if text.strip() else ""


def _printed(text: str) -> Iterator[str]:
    for is_claim, lines in groupby(text.splitlines(), lambda s: bool(claims.parse(s))):
        if is_claim:
            made = filter(None, map(claims.parse, lines))
            yield f'<ul class="claims">{"".join(map(_claim, made))}</ul>'
        else:
            yield _plain("\n".join(lines))


def _claim(claim: claims.Claim) -> str:
    state, wording = {
        claims.HOLDS: ("holds", "{claim}"),
        claims.FALSE: ("fails", _("False in this run: {claim}")),
        claims.UNMEASURED: ("unmeasured", _("Not measured in this run: {claim}")),
    }[claim.mark]
    sentence = escape(wording.format(claim=claim.sentence))
    return f'<li class="{state}"><b>{claim.mark}</b> <span>{sentence}</span></li>'


def _figure(output: NotebookNode, is_thumbnail: bool) -> str:
    """Tapping the picture ticks an unseen box, and the styles then enlarge it."""
    about = output.metadata.get("image/png", {})
    if not about.get("alt"):
        raise ValueError(_("A figure has no description. Use show(fig, description)."))
    png = base64.b64decode(output.data["image/png"])
    width, height = Image.open(io.BytesIO(png)).size
    shape = f"--width:{int(about.get('width', width))}px;aspect-ratio:{width}/{height}"
    chosen = ' class="thumbnail"' if is_thumbnail else ""
    label = _("Enlarge the figure")
    return (
        f'<figure style="{shape}"><label>'
        f'<input type="checkbox" aria-label="{escape(label)}">'
        f'<img{chosen} src="data:image/png;base64,{base64.b64encode(png).decode()}" '
        f'alt="{escape(about["alt"])}"></label></figure>'
    )


def _table(html: str) -> str:
    """A DataFrame's cells as text, without its styles or anything else."""
    table: Any = BeautifulSoup(html, "html.parser").table
    for tag in [table, *table.find_all(True)]:
        tag.attrs = {k: v for k, v in tag.attrs.items() if k in ("colspan", "rowspan")}
    for cell in table.find_all(["td", "th", "caption"]):
        cell.string = cell.get_text().strip()
    match table.select("thead tr"):
        case [headings, below] if not any(th.text for th in below("th")[1:]):
            if not headings.th.text:  # pandas gives the index's name a row of its own
                headings.th.replace_with(below.extract().th)
    return f'<div class="table data">{table}</div>'
