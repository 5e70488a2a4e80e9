"""Typeset TeX as inline SVG, so that a page needs no script and no font."""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from html import escape
from typing import Any
from xml.etree import ElementTree as ET

import ziamath
from ziamath.drawable import Glyph
from ziamath.nodes.mrow import Mrow

from melonnet.workbook.handouts import mathml

SIZE = 24  # SVG units to the em
BREAKABLE = 14  # a formula in the text may wrap if it has more symbols and gaps
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
_BREAK = '<span class="break"><wbr></span>'
_outlines: dict[str, str] = {}  # every glyph drawn so far, by id


# ziamath deep-copies a style for every symbol only to read it.
ziamath.styles.asdict = vars  # type: ignore


class _Row(Mrow, tag="mrow"):
    """ziamath lays each row out twice to size its brackets, which doubles the work
    at every level of nesting. Only a row with a stretchy bracket needs that."""

    def _get_height_nostretch(self, line: list, **options: Any) -> tuple[float, float]:
        if any(node.get("stretchy") == "true" for node in line):
            return super()._get_height_nostretch(line, **options)
        return 0, 0


@cache
def typeset(tex: str, display: bool) -> str:
    """HTML for one formula. Its page must also hold `glyphs(page)`."""
    tex = " ".join(tex.split())
    tags = _TAG.findall(tex)
    body = _TAG.sub(r"&& \\text{(\1)}" if len(tags) > 1 else "", tex)
    try:
        row = mathml.parse(body, inline=not display)
        parts = [
            _BREAK.join(_svg(piece, display) for piece in _pieces(part, display))
            for part in (_parts(row) if display else [row])
        ]
    except Exception as error:  # the parser and ziamath raise many kinds
        cause = error if type(error) is ValueError else type(error).__name__
        raise ValueError(f"cannot typeset ${tex}$ ({cause}).") from error
    label = f'role="math" aria-label="{escape(tex)}"'
    if not display:
        return f'<span class="maths" {label}>{parts[0]}</span>'
    drawn = "".join(f"<span>{part}</span>" for part in parts)
    tag = f'<span class="tag">({escape(tags[0])})</span>' if len(tags) == 1 else ""
    return (
        f'<span class="equation"><span class="maths" {label}>{drawn}</span>{tag}</span>'
    )


def glyphs(page: str) -> str:
    """The outlines that the page's formulas refer to, each given once."""
    used = sorted(set(re.findall(r'<use href="#(g\w+)"', page)))
    paths = "".join(f'<path id="{name}" d="{_outlines[name]}"/>' for name in used)
    return f'<svg class="glyphs" aria-hidden="true"><defs>{paths}</defs></svg>'


def _outside_brackets(row: list[ET.Element]) -> Iterator[tuple[int, ET.Element]]:
    depth = 0
    for i, node in enumerate(row):
        depth += {"open": 1, "close": -1}.get(mathml.kind(node), 0)
        if depth <= 0 and 0 < i < len(row) - 1:
            yield i, node


def _cut(row: list[ET.Element], places: list[int]) -> list[list[ET.Element]]:
    ends = zip([0, *places], [*places, len(row)], strict=True)
    return [row[start:end] for start, end in ends if start < end]


def _parts(row: list[ET.Element]) -> list[list[ET.Element]]:
    r"""Equations set side by side with \quad, which a narrow page may stack."""
    quads = (f"{mathml.EM}em", f"{2 * mathml.EM}em")
    gaps = [i for i, node in _outside_brackets(row) if node.get("width") in quads]
    parts = _cut(row, sorted([*gaps, *(i + 1 for i in gaps)]))
    return [part for part in parts if any(node.tag != "mspace" for node in part)]


def _pieces(row: list[ET.Element], display: bool) -> list[list[ET.Element]]:
    """A long formula may wrap before a relation or a plus sign."""
    if not display and len(row) <= BREAKABLE:
        return [row]
    places = [
        i
        for i, node in _outside_brackets(row)
        if mathml.kind(node) == "relation" or node.text == "+"
    ]
    return _cut(row, [i for i in places if i > 2])


def _svg(row: list[ET.Element], display: bool) -> str:
    math = ET.Element("math", display="block" if display else "inline")
    math.extend(row)
    node = ziamath.Math(math, size=SIZE).node
    top, bottom = max(node.bbox.ymax, 1), min(node.bbox.ymin, 0)
    width, height = max(node.bbox.xmax, node.xadvance()), top - bottom
    style = f"--w:{width / SIZE:.3f}em;vertical-align:{bottom / SIZE:.3f}em"
    return (
        f'<svg viewBox="0 {-top:.2f} {width:.2f} {height:.2f}" style="{style}">'
        f"{''.join(_draw(node, 0, 0))}</svg>"
    )


def _draw(node: Any, x: float, y: float) -> Iterator[str]:
    """Like `node.draw`, which would trace each glyph again in every formula."""
    if getattr(node, "phantom", False):
        return
    if isinstance(node, Glyph):
        if node.glyph.index == 0:
            raise ValueError(f"the maths font has no {node.char}")
        scale = node.size / node.glyph.DFLT_SIZE_PT
        place = f"translate({x:.1f} {y:.1f})scale({scale:.3g})"
        if name := _outline(node.glyph):
            yield f'<use href="#{name}" transform="{place}"/>'
    elif hasattr(node, "nodexy"):
        for (dx, dy), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _draw(child, x + dx, y + dy)
    else:  # a rule or a box
        group = ET.Element("g")
        node.draw(x, y, group)
        yield ET.tostring(group, encoding="unicode").replace("black", "currentColor")


@cache
def _outline(glyph: Any) -> str:
    path = glyph.svgpath()
    if path is None:  # a space
        return ""
    outline = "".join(
        part.get("d") for part in path.iter("path")
    )  # a brace has several
    name = "g" + sha256(outline.encode("ascii")).hexdigest()[:8]
    _outlines[name] = outline
    return name
