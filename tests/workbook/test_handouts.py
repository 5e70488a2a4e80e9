"""Building handouts from small notebooks made for the purpose."""

import base64
import io

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from melonnet.workbook.handouts import build

MARKUP = "<b>x</b> $a$ {{ 7 * 7 }}"


def text(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def code(source, *outputs, tag=None):
    metadata = {"tags": [tag] if tag else []}
    return new_code_cell(
        source, outputs=list(outputs), metadata=metadata, execution_count=1
    )


def printed(text, name="stdout"):
    return new_output("stream", name=name, text=text)


def shown(data, **metadata):
    return new_output("display_data", data, metadata=metadata)


def figure(alt):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 20)).save(buffer, "PNG")
    png = base64.b64encode(buffer.getvalue()).decode("ascii")
    return shown({"image/png": png}, **{"image/png": {"alt": alt, "width": 20}})


def sample(number):
    folded = "<details><summary>Hint 1</summary>\n\nSECRET $q^9$\n\n</details>"
    cells = [
        text(f"# 5.{number} Title · 标题\n\nThe task.", "task"),
        text("## Short answer\n\nSECRET", "short-answer"),
        code(
            'seed = 0  # the draw\ndata = ""  # a table\ntarget = ""', tag="parameters"
        ),
        text("## Background\n\nSee [one](5_01_a.ipynb#Short-answer).", "background"),
        code(
            'y = 1\nif y:\n    claim("SECRET", y == 1)',
            printed("y is 1\n✓ SEC"),
            printed("RET\n✗ A false one\n"),
            printed("\r 50%|##  |\r          \r"),  # a bar that has erased itself
            printed(" 50%|##  |", "stderr"),
        ),
        code("show(f, 'SECRET')", figure("SECRET line")),
        text("Drag it.", "widget"),
        code("explore(draw)", figure("SECRET still"), tag="widget"),
        text("## Practice", "practice"),
        code('p = ...\ncheck("a", p)', printed("○ Not tried yet\n"), tag="practice"),
        code('answers("a")', shown({"text/markdown": folded}), tag="solution"),
        text("Done.\n\nNext: [5.9 Other](5_09_b.ipynb)"),
    ]
    return new_notebook(cells=cells, metadata={"melonnet": {"summary": "SECRET"}})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "讲义 out"


@pytest.fixture
def make(tmp_path, out):
    def make(**notebooks):
        paths = [tmp_path / f"5_0{key[1]}_a.ipynb" for key in notebooks]
        for path, notebook in zip(paths, notebooks.values(), strict=True):
            path.write_text(nbformat.writes(notebook), encoding="utf-8")
        assert build(paths, out) == out / "index.html"
        return {
            name: BeautifulSoup(content.decode("utf-8"), "html.parser")
            for name, content in files(out).items()
        }

    return make


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def texts(page, selector):
    return [" ".join(tag.get_text().split()) for tag in page.select(selector)]


def links(page, selector="a[href]"):
    return [a["href"] for a in page.select(selector)]


def test_a_solutions_page_has_the_lesson_and_no_plumbing(make):
    page = make(n1=sample(1))["5_01_a.html"]
    assert texts(page, ".claims .holds") == ["✓ SECRET"]
    assert texts(page, ".claims .fails") == ["✗ Not in this run: A false one"]
    assert texts(page, ".cell > .code") == ["y = 1", "p = ..."]
    assert texts(page, ".chores .code")[0] == 'if y: claim("SECRET", y == 1)'
    assert texts(page, ".output") == ["y is 1"]
    assert [img["alt"] for img in page("img")] == ["SECRET line", "SECRET still"]
    assert page.select_one(".solution details [role=math]")["aria-label"] == "q^9"
    assert texts(page, ".contents a") == ["Short answer", "Background", "Practice"]
    for plumbing in ["50%", "Drag", "explore", "○", "check(", "answers(", "Next:"]:
        assert plumbing not in page.main.get_text()


def test_a_worksheet_neither_holds_nor_links_to_answers(make):
    page = make(n1=sample(1), n2=sample(2))["worksheets/5_02_a.html"]
    assert "SECRET" not in str(page)
    assert not page.select("img, details, path")
    assert texts(page, "pre") == ["p = ..."]
    assert page.select(".practice .room")
    assert {link for link in links(page) if link[0] != "#"} == {"5_01_a.html"}


@pytest.mark.parametrize(
    ("attempt", "mark", "stub"),
    [
        ("p = 'SECRET'", "○", "p = ..."),
        ("def p(x, y):\n    return x[...] + SECRET", "✓", "def p(x, y): ..."),
        ("def p(x: int) -> int: return SECRET(...)", "✗", "def p(x: int) -> int: ..."),
    ],
)
def test_a_teachers_own_attempt_stays_off_the_worksheet(make, attempt, mark, stub):
    notebook = sample(1)
    source = f'{attempt}\n\ncheck("a", p)'
    notebook.cells[9] = code(source, printed(f"{mark} Marked\n"), tag="practice")
    assert texts(make(n1=notebook)["worksheets/5_01_a.html"], "pre") == [stub]


def test_a_subset_links_only_to_its_own_pages(make):
    pages = make(n2=sample(2), n5=sample(5))
    assert len(pages) == 5
    assert links(pages["5_02_a.html"], "[rel=next], a[rel=prev]") == ["5_05_a.html"]
    assert links(pages["5_02_a.html"], "main a") == []
    assert "See one." in texts(pages["5_02_a.html"], "p")


def test_a_teachers_values_are_shown_without_their_folders(make):
    notebook = sample(1)
    given = {"seed": 3, "data": "/home/teacher/fruit.csv"}
    notebook.metadata["papermill"] = {"parameters": given}
    notebook.cells.insert(3, code(f"# Parameters\n{given}", tag="injected-parameters"))
    page = make(n1=notebook)["5_01_a.html"]
    assert texts(page, ".settings .changed") == ["seed = 3", "data = fruit.csv"]
    assert texts(page, ".settings dd") == ["the draw (default 0)", "a table"]
    assert "teacher" not in str(page)


def test_a_users_words_stay_text(make):
    notebook = sample(1)
    notebook.metadata["papermill"] = {"parameters": {"target": MARKUP}}
    table = pd.DataFrame({MARKUP: [MARKUP]}).to_html()
    outputs = [
        figure('"' + MARKUP),
        printed(f"{MARKUP}\n✓ {MARKUP}\n"),
        shown({"text/html": table}),
        shown({"text/markdown": MARKUP}),
    ]
    notebook.cells.insert(3, code("f()", *outputs))
    pages = make(n1=notebook)
    page = pages["5_01_a.html"]
    assert page.main.get_text().count(MARKUP) == 6
    assert page.img["alt"] == pages["index.html"].img["alt"] == '"' + MARKUP
    assert "x" not in texts(page, "b")


def test_the_thumbnail_tag_wins_over_the_first_figure(make):
    notebook = sample(1)
    notebook.cells.append(code("f()", figure("Chosen"), tag="thumbnail"))
    assert make(n1=notebook)["index.html"].img["alt"] == "Chosen"


FAILURE = new_output("error", ename="KeyError", evalue="x", traceback=[])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (text(r"So $\nosuch x$."), r"cannot typeset \$\\nosuch x\$"),
        (text("![map](map.png)"), "the image map.png is not in the page"),
        (code("f()", figure("")), "a figure has no description"),
        (code("f()", FAILURE), "failed"),
        (new_code_cell("f()"), "has not been run"),
    ],
)
def test_a_failed_build_names_the_cell_and_damages_nothing(make, out, cell, message):
    make(n1=sample(1))
    before, broken = files(out), sample(2)
    broken.cells.insert(3, cell)
    with pytest.raises(ValueError, match=rf"5_02_a\.ipynb, cell 4 .*{message}"):
        make(n1=sample(1), n2=broken)
    assert files(out) == before


def test_only_earlier_handouts_are_replaced(make, out):
    make(n1=sample(1))
    assert len(make(n1=sample(1), n2=sample(2))["index.html"]("img")) == 2
    (out / "index.html").write_text("my course page", encoding="utf-8")
    before = files(out)
    with pytest.raises(ValueError, match=r"index\.html is not an earlier handout"):
        make(n3=sample(3))
    assert files(out) == before


def test_a_folder_that_cannot_be_made(make, out):
    out.write_bytes(b"")
    with pytest.raises(ValueError, match="Cannot write the handouts"):
        make(n1=sample(1))
