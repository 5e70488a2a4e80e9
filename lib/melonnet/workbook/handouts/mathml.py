"""Turn TeX into MathML that ziamath draws as TeX would.

Left alone, ziamath spaces a sign as if it were a subtraction, stretches brackets that
were not asked to stretch, and prints what it does not understand.
"""

import re
from xml.etree import ElementTree as ET

from ziamath.tex import tex2mml
from ziamath.zmath import denamespace

EM = 0.75  # ziamath takes 1em to be 4/3 of the font size
THIN, MEDIUM, THICK = 3 / 18, 4 / 18, 5 / 18

_ROWS = {"math", "mrow", "mtd", "msqrt", "menclose", "mstyle", "mpadded", "mphantom"}
_SCRIPTS = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
_LIMITS = {"munder": "msub", "munderover": "msubsup"}
_ENVIRONMENTS = r"align(ed|\*)?|array|cases|gathered|split|([pbBvV]|small)?matrix"
_KINDS = {
    "relation": "=≠<>≤≥⩽⩾≈∼≃≅≡∝≪≫∈∉⊂⊆⊃⊇→←↔⇒⇐⇔⟶⟵⟹⟸⟺↦∣:≔≻⪰≺⪯⊥",
    "binary": "+−±∓×÷·⋅∗*∘⊙⊗⊕⋆∪∩∧∨∖",
    "open": "([{⟨⌊⌈",
    "close": ")]}⟩⌋⌉!",
    "punctuation": ",;",
    "operator": "∑∏∫⋯",
}
_KIND = {char: kind for kind, chars in _KINDS.items() for char in chars}
_VARIANTS = {
    "bold": "bold normal",
    "sans-serif": "sans normal",
    "monospace": "mono normal",
}
_RESPELLINGS = {
    r"\\\\\s*\[[\d.]+[a-z]{2}\]": r"\\\\",
    r"\\not\s*=": r"\\ne ",
    r":=": "≔",
    r"\^(\*|\{\*\})": r"^{\\ast}",
    r"\\[lr]Vert(?![a-zA-Z])": r"\\|",
    r"\\[lr]vert(?![a-zA-Z])": "|",
    r"\\begin\{bmatrix\}": r"\\left[\\,\\begin{matrix}",
    r"\\end\{bmatrix\}": r"\\end{matrix}\\,\\right]",
    r"\\begin\{pmatrix\}": r"\\left(\\begin{matrix}",
    r"\\end\{pmatrix\}": r"\\end{matrix}\\right)",
    r"\\(begin|end)\{align\}": r"\\\1{aligned}",
    r"\\(begin|end)\{gathered\}": r"\\\1{matrix}",
    r"\\(math(?:bf|rm|sf|bb|cal))\s+(\w)": r"\\\1{\2}",
    r"\\([td]?frac)\s*(\d)\s*(\d)": r"\\\1{\2}{\3}",
}


def parse(tex: str, inline: bool) -> list[ET.Element]:
    """The formula's top-level row, with an mspace wherever TeX leaves a gap."""
    _check(tex)
    for pattern, replacement in _RESPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    row = denamespace(ET.fromstring(tex2mml(tex, inline)))[0]
    _repair(row, tight=False)
    return list(row)


def kind(node: ET.Element) -> str:
    """The part that a node plays in TeX's spacing rules."""
    if node.tag == "mover" and len(node[0]) == 1:  # an annotated = is still one
        return kind(node[0][0])
    if node.tag in _SCRIPTS:
        return kind(node[0])
    text = (node.text or "").strip()
    if node.tag not in ("mo", "mi"):
        return "space" if node.tag == "mspace" else "ordinary"
    if len(text) > 1 and text.isascii() and text[0].isalpha():
        return "operator"
    return _KIND.get(text, "ordinary")


def _check(tex: str) -> None:
    bare = re.sub(r"\\[\\{}]", " ", tex)
    if bare.count("{") != bare.count("}"):
        raise ValueError("its braces do not match")
    if len(re.findall(r"\\left\b", bare)) != len(re.findall(r"\\right\b", bare)):
        raise ValueError(r"\left and \right do not match")
    for name in re.findall(r"\\begin\{(.*?)\}", tex):
        if not re.fullmatch(_ENVIRONMENTS, name):
            raise ValueError(f"the environment {name} is unknown")


def _repair(node: ET.Element, tight: bool) -> None:
    """Mend `node` and all below it. Scripts are `tight`: no room round + and =."""
    if node.tag == "mtext" and node.text:
        node.text = re.sub(r"\\([_%&#$])", r"\1", node.text).replace("-", "‐")
    if unknown := re.search(r"\\[a-zA-Z]+", node.text or ""):
        raise ValueError(f"the command {unknown[0]} is unknown")
    if node.text == "&":
        raise ValueError("& stands outside aligned or a matrix")
    if node.tag == "mi" and len(node.text or "") > 1:
        node.tag = "mo"  # a function's name, which ziamath would pad
    if node.tag in ("mo", "mi"):
        node.attrib.update(lspace="0", rspace="0")
    if node.text in ("ϵ", "ϕ", "ϑ"):
        node.attrib.setdefault("mathvariant", "italic")
    if variant := _VARIANTS.get(node.get("mathvariant", "")):
        node.set("mathvariant", variant)
    for name in ("width", "minsize", "maxsize"):
        if (size := node.get(name, "")).endswith("em"):
            node.set(name, f"{float(size[:-2]) * EM}em")
    if node.tag == "mover" and node.get("accent") and node[1].text == "\u0302":
        node[1].text = "ˆ"  # the combining hat would stretch like \widehat
    if node.tag == "mfrac":  # a sum in a fraction is small, with its limits beside it
        for inner in node.iter():
            if inner.tag in _SCRIPTS and kind(inner) == "operator":
                inner.tag = _LIMITS.get(inner.tag, inner.tag)
                inner[0].attrib.update(displaystyle="false", movablelimits="false")
    if node.tag == "mtable":
        aligned = node.get("displaystyle") == "true"
        node.set("rowspacing", "0.5em" if aligned else "0.35em")
        node.set("columnspacing", "0em 1.1em" if aligned else "0.7em")

    for i, child in enumerate(node):
        _repair(child, tight or (node.tag in _SCRIPTS and i > 0))
        if node.tag in _ROWS or (node.tag in ("msub", "msup", "msubsup") and i == 0):
            stretchy = "minsize" in child.attrib or child.get("stretchy") == "true"
            stretchy |= any(other.tag == "mtable" for other in node)
            child.set("stretchy", "true" if stretchy else "false")
    if node.tag in _ROWS:
        node[:] = _spaced(list(node), tight)
    if node.tag == "menclose":  # room inside a box
        padded = ET.Element("mrow")
        padded.extend([_space(THIN), *node, _space(THIN)])
        node[:] = [padded]


def _space(ems: float) -> ET.Element:
    return ET.Element("mspace", width=f"{ems * EM:.3f}em")


def _spaced(row: list[ET.Element], tight: bool) -> list[ET.Element]:
    spaced, before = [], None
    for node in row:
        this = kind(node)
        if this != "space":
            is_last = node is row[-1]
            if this == "binary" and (is_last or before not in ("ordinary", "close")):
                this = "ordinary"  # a sign, as in (−z)
            if before and (gap := _gap(before, this, tight)):
                spaced.append(_space(gap))
            before = this
        spaced.append(node)
    return spaced


def _gap(left: str, right: str, tight: bool) -> float:
    if left == "open" or right in ("close", "punctuation"):
        return 0
    if "relation" in (left, right):
        return 0 if tight or left == right else THICK
    if "binary" in (left, right):
        return 0 if tight else MEDIUM
    if left == "punctuation":
        return 0 if tight else THIN
    return THIN if "operator" in (left, right) and right != "open" else 0
