"""The real handouts, as Chromium shows and prints them."""

import re
from html import unescape
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from fontTools.ttLib import TTFont

from melonnet import paths
from melonnet.workbook import catalog, claims, document, editions
from melonnet.workbook.handouts import build, layout

NOTEBOOKS = catalog.select(paths.NOTEBOOKS)
PHONE, A4_TEXT_WIDTH = 390, 642  # 170 mm
FONT = TTFont(layout.FONT).getBestCmap()
CHINESE = re.compile("[\u3000-\u9fff\ufe00-\uffef]")  # set in the reader's own font

TEXTS = "all => all.map(e => e.textContent)"
PROSE = """() => {
    const body = document.body.cloneNode(true);
    body.querySelectorAll("pre, code").forEach(e => e.remove());
    return body.textContent;
}"""
CUT_OFF = """all => all
    .filter(e => e.checkVisibility())
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || e.scrollWidth > e.clientWidth + 2)
    .map(e => e.textContent)"""
FONT_STATE = """document.fonts.ready.then(fonts =>
    [...fonts].find(font => font.family.includes("Handout Maths")).status)"""
EDGES = "all => all.map(e => e.getBoundingClientRect()).map(b => [b.top, b.bottom])"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(NOTEBOOKS, tmp_path_factory.mktemp("handouts")).parent


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page(viewport={"width": PHONE, "height": 800})
    yield page
    page.close()


def visit(page, path):
    """Open a page, and check that it is whole without a network."""
    requests, messages = [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: messages.append(message.text),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.goto(path.as_uri())
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert messages == []

    markup = r".{0,20}(?:\$|\\[a-zA-Z]|\*\*|@@).{0,20}"
    assert re.findall(markup, page.evaluate(PROSE)) == []
    symbols = CHINESE.sub("", "".join(page.eval_on_selector_all("math", TEXTS)))
    assert {symbol for symbol in symbols if ord(symbol) not in FONT} == set()
    assert page.evaluate(FONT_STATE) == "loaded"
    images = page.evaluate("[...document.images].map(i => [i.alt, i.naturalWidth])")
    assert all(len(alt.split()) >= 5 and width > 0 for alt, width in images)
    for link in map(urlsplit, page.evaluate("[...document.links].map(a => a.href)")):
        if link.scheme == "file":
            target = Path(url2pathname(link.path))
            source = unescape(target.read_text(encoding="utf-8"))
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in source
            assert target.is_relative_to(path.parent)


def assert_it_fits_paper_and_a_phone(page):
    try:
        page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
        page.emulate_media(media="print")
        assert page.eval_on_selector_all("pre, .table, .parts, img", CUT_OFF) == []
        visible = "all => all.every(e => e.checkVisibility())"
        assert page.eval_on_selector_all(":is(.solution, .short-answer) p", visible)
    finally:
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": PHONE, "height": 800})
    page.eval_on_selector_all("details", "all => all.forEach(e => e.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    toggles = page.eval_on_selector_all("summary", EDGES)
    assert all(bottom - top >= 44 for top, bottom in toggles)
    assert all(above[1] <= below[0] for above, below in pairwise(toggles))


@pytest.mark.parametrize("name", ["index.html", "worksheets/index.html"])
def test_index(site, page, name):
    visit(page, site / name)
    assert page.locator(".exercises li").count() == len(NOTEBOOKS)
    assert_it_fits_paper_and_a_phone(page)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=catalog.number)
def test_solutions_and_worksheet(site, page, path):
    notebook = document.read(path)
    visit(page, site / f"{path.stem}.html")
    assert page.locator(".claims li").count() == len(claims.in_notebook(notebook))
    folded = ".solution details > :is(p, pre)"
    assert page.locator(folded).count() >= 3
    assert page.locator(f"{folded}:visible").count() == 0
    answers = page.eval_on_selector_all(f"{folded}, .short-answer p, .claims li", TEXTS)
    assert_it_fits_paper_and_a_phone(page)

    visit(page, site / "worksheets" / f"{path.stem}.html")
    worksheet = page.text_content("main")
    assert [a for a in answers if len(a.strip()) > 30 and a in worksheet] == []
    assert page.locator(".room").count() == len(editions.answer_cells(notebook))
    assert_it_fits_paper_and_a_phone(page)


def test_a_copied_sentence_keeps_its_maths_on_one_line(site, page):
    page.goto((site / "index.html").as_uri())
    assert page.evaluate("window.find('γ_h')")
    page.get_by_text("numbers of input").select_text()
    page.keyboard.press("ControlOrMeta+C")
    page.wait_for_selector(".reference math")
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.press("textarea", "ControlOrMeta+V")
    assert page.input_value("textarea").strip() == (
        "numbers of input, hidden and output units, indexed by i, h, j"
    )


def test_a_tap_enlarges_a_figure_and_another_returns_to_the_same_place(site, page):
    page.goto((site / f"{NOTEBOOKS[0].stem}.html").as_uri())
    picture = page.locator("figure img").last
    picture.scroll_into_view_if_needed()
    before = picture.bounding_box()
    picture.click()
    assert picture.bounding_box()["width"] > 1.5 * before["width"]
    page.mouse.click(200, 100)
    assert picture.bounding_box() == before
