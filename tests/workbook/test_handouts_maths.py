"""Markdown with formulas, and the frame of a page."""

import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st

from melonnet.workbook.handouts import layout, maths, prose


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def lines(html):
    return [line.text for line in parsed(html).select(".line")]


@pytest.mark.parametrize(
    ("tex", "line"),
    [
        ("17", "17"),
        (r"\Delta v_{ih} = -\eta e_h x_i", "Δv_(ih) = −ηe_h x_i"),
        (r"f'(\hat y_j) - \bar x", "f′(ŷ_j) − x̄"),
        (r"\frac{a + 1}{2}\sqrt{z^{10}}", "(a+1)/2 √(z^10)"),
        (r"\boldsymbol{w}^\top \ln x, 10{,}000", "w^⊤ ln x, 10,000"),
        (r"\begin{aligned} a &= b \\[4pt] &= c \end{aligned}", "a = b; = c"),
        (r"y = \text{好瓜 <b>}", "y = 好瓜 <b>"),
    ],
)
def test_a_formula_is_also_a_line_of_text(tex, line):
    assert "".join(lines(maths.typeset(tex, False))).strip() == line


def test_a_long_formula_may_wrap_but_not_inside_brackets():
    html = maths.typeset(r"a b c = (d + e + f) + g \qquad h = 1", True)
    assert lines(html) == ["abc", " = (d + e + f)", " + g", "h = 1"]
    assert len(parsed(html).select(".parts > span")) == 2


def test_only_tags_number_an_equation():
    assert '<span class="tag"> (5.13)</span>' in maths.typeset(r"a \tag{5.13}", True)
    three = r"\begin{align} a &= b \tag{A} \\ c &= d \\ e &= f \tag{B} \end{align}"
    numbers = parsed(maths.typeset(three, True))("mtext")
    assert [number.text for number in numbers] == ["(A)", "(B)"]


@pytest.mark.parametrize("tex", [r"\nosuch", r"\frac{a}{b", "x^", r"\left( a", "a & b"])
def test_bad_tex_is_refused_unless_a_student_wrote_it(tex):
    with pytest.raises(ValueError, match=re.escape(f"${tex}$ cannot be typeset")):
        prose.markdown(f"${tex}$")
    assert parsed(prose.students_markdown(f"${tex}$")).code.text == f"${tex}$"


def test_markdown_leaves_formulas_alone_and_code_untypeset():
    source = "$a_*$ and $b_*$, `$c$`, \\$5\n\n| x |\n|---|\n| $|d|$ |\n\n$$\n- e\n$$"
    assert lines(prose.markdown(source)) == ["a_∗", "b_∗", "|d|", "−e"]


@pytest.mark.parametrize("start", ["", "- ", "> "])
def test_a_line_break_is_no_space_in_chinese(start):
    source = start + "第一行，\n**第二行**\n`x` 和\n`y`, then\nEnglish"
    text = parsed(prose.markdown(source)).get_text().strip()
    assert text == "第一行，第二行x 和y, then\nEnglish"


PIECES = ["<script>", '<img src=x onerror="f()">', "[a](javascript:f())", "![b](c)"]
PIECES += ["$", "$$", "`", "\n\n", "# ", "@@7@@", r"\text{<i>}", "x^{", "}", "好", "|"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("$" + "x^{" * 6000 + "$")
@example("$" + "x^{" * 370 + "x" + "}" * 370 + "$")
@example("<script>" * 3000)
def test_a_students_markdown_stays_text(source):
    page = parsed(prose.students_markdown(source))
    assert not page.select("script, img, a, i, h1, [onerror]")


def test_the_font_is_embedded_only_where_there_is_maths():
    template = layout.environment().from_string(
        '{% extends "page.html.j2" %}{% block body %}{{ x | markdown }}{% endblock %}'
    )
    assert "font/woff2" in template.render(x="$a$")
    assert "font/woff2" not in template.render(x="a")
