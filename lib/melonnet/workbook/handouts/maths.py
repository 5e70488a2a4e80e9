"""TeX as MathML, with the same formula as a line of text for copying and searching."""

import re
from html import escape
from unicodedata import normalize

from bs4 import BeautifulSoup, Tag
from math_core import LatexError, LatexToMathML

from melonnet.language import _

LONGEST = 1500  # characters: the converter's stack overflows on very deep nesting
BREAKABLE = 8  # a formula in the text may wrap if it has more symbols

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
_RELATIONS = set("=≠<>≤≥≈≡∝∈→←⇒⇔⟹⟺↦≔")
_QUADS = ("1em", "2em")
_INVISIBLE = str.maketrans("\u2061\u2063", "  ")  # these follow a function and `cases`
_ACCENTS = {  # an accent as it is drawn, and as it is typed after a letter
    "ˆ": "\u0302",
    "˜": "\u0303",
    "~": "\u0303",
    "¯": "\u0304",
    "\u0332": "\u0305",
    "˙": "\u0307",
}


def typeset(tex: str, display: bool) -> str:
    """Raises ValueError, naming the formula, if it is not valid TeX."""
    numbers = _TAG.findall(tex)
    number = numbers[0] if len(numbers) == 1 else ""
    row = _convert(_TAG.sub("", tex) if number else tex, display)
    if not display:
        return _wrapping(row, display)
    parts = " ".join(f"<span>{_wrapping(part, display)}</span>" for part in _parts(row))
    tag = f'<span class="tag"> ({escape(number)})</span>' if number else ""
    return f'<span class="equation"><span class="parts">{parts}</span>{tag}</span>'


def _convert(tex: str, display: bool) -> list[Tag]:
    """The symbols of the formula's outermost row."""
    if len(tex) > LONGEST:
        message = _("A formula is longer than {limit} characters.")
        raise ValueError(message.format(limit=LONGEST))
    # As in JupyterLab, only \tag numbers a line. The converter has no \\[4pt].
    plain = re.sub(r"\\(begin|end)\{(align|gather|equation)\}", r"\\\1{\2*}", tex)
    plain = re.sub(r"\\\\\[[\d.]+[a-z]{2}\]", r"\\\\", plain)
    try:
        mathml = _CONVERTER.convert_with_local_state(plain, displaystyle=display)
    except LatexError as error:
        message = _("The formula ${tex}$ cannot be typeset ({cause})")
        raise ValueError(message.format(tex=tex, cause=error)) from error
    return _children(_children(BeautifulSoup(mathml, "html.parser"))[0])


def _children(node: Tag) -> list[Tag]:
    return [child for child in node.children if isinstance(child, Tag)]


def _parts(row: list[Tag]) -> list[list[Tag]]:
    r"""Equations set side by side with \quad, which a narrow page may stack."""
    parts: list[list[Tag]] = [[]]
    for node in row:
        if node.name == "mspace" and node.get("width") in _QUADS:
            parts.append([])
        else:
            parts[-1].append(node)
    return [part for part in parts if part]


def _wrapping(row: list[Tag], display: bool) -> str:
    """Browsers never wrap MathML, so cut it before each outer relation or plus sign."""
    pieces: list[list[Tag]] = [[]]
    depth, may_wrap = 0, display or len(row) > BREAKABLE
    for i, node in enumerate(row):
        sign = node.text if node.name == "mo" else ""
        depth += (sign in set("([{⟨")) - (sign in set(")]}⟩"))
        if may_wrap and depth <= 0 and i > 2 and sign in _RELATIONS | {"+"}:
            node["form"] = "infix"
            pieces.append([])
        pieces[-1].append(node)
    style = ' displaystyle="true"' if display else ""
    return '<span class="break"><wbr></span>'.join(
        f'<span class="maths"><math{style}>{"".join(map(str, piece))}</math>'
        f'<span class="line" aria-hidden="true">{escape(_line(piece))}</span></span>'
        for piece in pieces
    )


def _line(row: list[Tag]) -> str:
    """The symbols as one would type them: Δv_(ih) = η e_h x_i."""
    text = re.sub(r"\s+", " ", "".join(map(_typed, row)))
    text = re.sub(r" (?=[,.;)\]])|(?<=[(\[]) ", "", text)
    return text.rstrip()


def _typed(node: Tag) -> str:
    inner = _children(node)
    match node.name, inner:
        case "mspace", list():
            return " " if node.get("width") else ""
        case "mo", list() if node.text == "," and not node.get("rspace"):
            return ", "
        case "mo", list():
            is_sign = node.get("lspace") == node.get("rspace") == "0"
            spaced = node.text in _RELATIONS | set("+−×") and not is_sign
            return f" {node.text} " if spaced else node.text.translate(_INVISIBLE)
        case "mi" | "mn", list():
            return normalize("NFKC", node.text)  # a bold 𝒙 is found by typing x
        case "mtext", list():
            return node.text
        case "mfrac", [top, bottom]:
            return f" {_group(top)}/{_group(bottom)} "
        case "mover", [base, mark] if node.get("accent"):
            return normalize("NFC", _line([base]) + _ACCENTS.get(mark.text, mark.text))
        case "msup", [base, mark] if mark.text in set("′″‴"):
            return _typed(base) + mark.text
        case "msub" | "munder", [base, below]:
            return f"{_line([base])}_{_group(below)} "
        case "msup" | "mover", [base, above]:
            return f"{_line([base])}^{_group(above)} "
        case "msubsup" | "munderover", [base, below, above]:
            return f"{_line([base])}_{_group(below)}^{_group(above)} "
        case "msqrt", list():
            return f"√({_line(inner)})"
        case "mroot", [base, index]:
            return f"({_line([base])})^(1/{_group(index)})"
        case "mtable", list():
            return "; ".join(" ".join(map(_typed, _children(row))) for row in inner)
    return "".join(map(_typed, inner))


def _group(node: Tag) -> str:
    text = _line([node]).strip()
    is_whole = len(text) == 1 or text.isdecimal() or re.fullmatch(r"\([^()]*\)", text)
    return text if is_whole else f"({text})"
