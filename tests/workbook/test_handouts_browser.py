"""The real handouts, as Chromium shows and prints them."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest

from melonnet import paths
from melonnet.workbook import catalog, claims, document
from melonnet.workbook.handouts import build

NOTEBOOKS = catalog.select(paths.NOTEBOOKS)
PAGES = ["index.html"] + [
    f"{folder}{path.stem}.html" for path in NOTEBOOKS for folder in ("", "worksheets/")
]
A4_TEXT_WIDTH = 642  # 170 mm

PROSE = """() => {
    const body = document.body.cloneNode(true);
    body.querySelectorAll("pre, code").forEach(e => e.remove());
    return body.textContent;
}"""
CUT_OFF = """() => [...document.querySelectorAll("pre, .table, .maths, svg, img")]
    .filter(e => e.checkVisibility())
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || (e instanceof HTMLElement && e.scrollWidth > e.clientWidth + 2))
    .map(e => e.closest("[aria-label]")?.ariaLabel ?? e.textContent)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(NOTEBOOKS, tmp_path_factory.mktemp("handouts")).parent


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    yield page
    page.close()


@pytest.mark.parametrize("name", PAGES)
def test_page(site, page, name):
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.goto((site / name).as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert messages == []

    assert (
        re.findall(r".{0,20}(?:\$|\\[a-zA-Z]|\*\*|@@|○).{0,20}", page.evaluate(PROSE))
        == []
    )
    undefined = (
        "uses => uses.filter(u => !document.querySelector(u.href.baseVal)).length"
    )
    assert page.eval_on_selector_all("use", undefined) == 0
    for alt, width in page.evaluate(
        "[...document.images].map(i => [i.alt, i.naturalWidth])"
    ):
        assert len(alt.split()) >= 5
        assert "No description" not in alt
        assert width > 0
    for link in map(urlsplit, page.evaluate("[...document.links].map(a => a.href)")):
        if link.scheme == "file":
            target = Path(url2pathname(link.path))
            source = unescape(target.read_text(encoding="utf-8"))
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in source
            assert target.parent.name == "worksheets" or "worksheets" not in name

    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []
    visible = "all => all.every(e => e.checkVisibility())"
    assert page.eval_on_selector_all(".solution details > *", visible)

    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 800})
    page.eval_on_selector_all("details", "all => all.forEach(e => e.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("path", NOTEBOOKS, ids=catalog.number)
def test_answers_are_folded_on_the_solutions_page_and_absent_from_the_worksheet(
    site, page, path
):
    page.goto((site / f"{path.stem}.html").as_uri())
    assert page.locator(".claims li").count() == len(
        claims.in_notebook(document.read(path))
    )
    folded = page.locator(".solution details > :is(p, pre)")
    assert folded.count() >= 3
    assert not any(answer.is_visible() for answer in folded.all())
    answers = (
        page.locator(".short-answer p, .claims span").or_(folded).all_text_contents()
    )

    page.goto((site / "worksheets" / f"{path.stem}.html").as_uri())
    worksheet = page.text_content("html")
    assert [a for a in answers if len(a.strip()) > 30 and a in worksheet] == []
    assert page.locator(".room").count() >= 4


def test_maths_sits_on_the_baseline(site, page):
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto((site / "index.html").as_uri())
    offsets = page.eval_on_selector_all(
        "td .maths svg:first-child",
        """all => all.map(svg => {
            const probe = document.createElement("span");
            probe.style.display = "inline-block";
            svg.before(probe);
            return svg.getScreenCTM().f - probe.getBoundingClientRect().bottom;
        })""",
    )
    assert max(map(abs, offsets)) < 1
