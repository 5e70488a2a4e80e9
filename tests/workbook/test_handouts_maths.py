import re
from html import unescape

import pytest
import ziamath
from hypothesis import given
from hypothesis import strategies as st

from melonnet.workbook.handouts import maths, prose


def sizes(tex, display=False):
    """Width and height in ems."""
    boxes = re.findall(r'viewBox="\S+ \S+ (\S+) (\S+)"', maths.typeset(tex, display))
    widths, heights = zip(*[map(float, box) for box in boxes], strict=True)
    return sum(widths) / maths.SIZE, max(heights) / maths.SIZE


def drawn(tex):
    return re.findall(r'href="#(\w+)"', maths.typeset(tex, True))


def formulas(source):
    html = prose.markdown(source, {})
    return [unescape(tex) for tex in re.findall(r'aria-label="([^"]*)"', html)]


def test_a_sign_is_closer_than_a_subtraction():
    sign = sizes("(-z)")[0] - sizes("(z)")[0]
    subtraction = sizes("(1-z)")[0] - sizes("(1z)")[0]
    assert subtraction - sign == pytest.approx(8 / 18, abs=0.03)


def test_a_sum_in_a_fraction_has_its_limits_beside_it():
    total = r"\sum_{k=1}^{m} x"
    assert sizes(rf"\frac{{{total}}}{{2}}", True)[1] < sizes(total, True)[1]


def test_only_brackets_that_ask_to_stretch_do():
    tall = r"\frac{a}{b}"
    assert drawn(rf"\lvert {tall} \rvert")[0] == drawn("|a|")[0]
    assert drawn(rf"\left( {tall} \right)")[0] != drawn("(a)")[0]
    matrix = r"\begin{bmatrix} 1 \\ 2 \\ 3 \\ 4 \\ 5 \end{bmatrix}^2"
    assert drawn(matrix)[0] != drawn("[a]")[0]
    assert len(drawn(matrix)) == 8


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"\begin{aligned} a \\[4pt] b \end{aligned}", "ab"),
        (r"\mathbf x", r"\mathbf{x}"),
        (r"a \not= b", r"a \ne b"),
        (r"a \tag{5.13}", "a"),
    ],
)
def test_spellings_draw_the_same_glyphs(tex, same):
    assert drawn(tex) == drawn(same)


def test_equation_numbers_are_kept():
    assert '<span class="tag">(5.13)</span>' in maths.typeset(r"a \tag{5.13}", True)
    two = r"\begin{align} a &= b \tag{1} \\ c &= d \tag{2} \end{align}"
    assert drawn(two) == drawn(r"a = b \text{(1)} c = d \text{(2)}")


@pytest.mark.parametrize(
    "tex",
    [
        r"\nosuch x",
        r"\frac{a}{b",
        r"\frac{a}",
        "x^",
        r"\left( a",
        "a & b",
        r"\text{瓜}",
    ],
)
def test_bad_tex_is_refused(tex):
    with pytest.raises(ValueError, match=re.escape(f"cannot typeset ${tex}$")):
        maths.typeset(tex, False)


def test_nesting_does_not_multiply_the_work(monkeypatch):
    lookups = []
    find = ziamath.mathfont.MathFont.findglyph
    monkeypatch.setattr(
        ziamath.mathfont.MathFont,
        "findglyph",
        lambda font, char, style: lookups.append(char) or find(font, char, style),
    )
    maths.typeset(r"\frac{\frac{\frac{\frac{z}{2}}{3}}{4}}{5}", True)
    assert lookups.count("z") == 1


def test_markdown_leaves_formulas_alone_and_code_untypeset():
    source = "$a_*$ and $b_*$, `$c$`, \\$5\n\n| x |\n|---|\n| $|d|$ |\n\n$$\n- e\n$$"
    assert formulas(source) == ["a_*", "b_*", "|d|", "- e"]


ATOMS = st.sampled_from(["x", "2", r"\eta", r"\hat y", r"\mathbf{w}"])
SHAPES = ["{%s}+{%s}", "{%s}_{%s}", r"\frac{%s}{%s}", r"\underbrace{%s}_{%s}"]


@given(
    st.recursive(
        ATOMS,
        lambda inner: st.builds(
            lambda shape, a, b: shape % (a, b), st.sampled_from(SHAPES), inner, inner
        ),
        max_leaves=6,
    )
)
def test_every_glyph_of_a_formula_is_defined(tex):
    defined = re.findall(r'id="(\w+)" d="M', maths.glyphs(maths.typeset(tex, True)))
    assert set(defined) == set(drawn(tex)) != set()
