"""Building handouts from small notebooks made for the purpose."""

import base64
import io
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from melonnet import paths
from melonnet.workbook import document, editions
from melonnet.workbook.cli import command
from melonnet.workbook.handouts import build

MARKUP = "<b>x</b> $a$ {{ 7 * 7 }}"
PAGE, SHEET = "5_01_a.html", "worksheets/5_01_a.html"
STUB = 'def my_step(x):\n    y = ...\n    return ...\n\n\ncheck("5.1p", my_step)'
CHOICE = 'p = ...  # "up" or "down"\ncheck("5.1a", p)'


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


def verdict(text):
    return shown({"text/plain": text}, melonnet={"task": "5.1p", "state": text[0]})


def picture(colour):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 20), colour).save(buffer, "PNG")
    return buffer.getvalue()


def figure(alt, colour="black"):
    png = base64.b64encode(picture(colour)).decode("ascii")
    return shown({"image/png": png}, **{"image/png": {"alt": alt, "width": 20}})


def sample(number):
    folded = "<details><summary>Hint 1</summary>\n\nSECRET $q^9$\n\n</details>"
    cells = [
        text(f"# 5.{number} Title · 标题\n\nThe task.", "task"),
        text("## Short answer\n\n<details>\n\nSECRET\n\n</details>", "short-answer"),
        code(
            'seed = 0  # the draw\ndata = ""  # a table\ntarget = ""', tag="parameters"
        ),
        code('import numpy\nrequire(seed >= 0, "no")', tag="setup"),
        text("## Background\n\nSee [two](5_02_a.ipynb#Short-answer).", "background"),
        code("show(f, 'melons')", figure("The melons"), tag="background"),
        code("remember_names()", tag="names"),
        text("## Your turn", "exercise"),
        code(STUB, verdict("○ Not tried yet"), tag="exercise"),
        text("Why?", "exercise"),
        text("*Write your answer here.*", "written"),
        code('answers("5.1w")', shown({"text/markdown": folded}), tag="solution"),
        text("## Worked solution"),
        code(
            'y = 1\nclaim("SECRET", y == 1)\nz = 2',
            printed("y is 1\n✓ SEC"),
            printed("RET\n"),
            printed("\r 50%|##  |\r          \r"),  # a bar that has erased itself
            printed(" 50%|##  |", "stderr"),
        ),
        text("So y is SECRET.", "finding"),
        text("Drag it.", "widget"),
        code("explore(draw)", figure("SECRET still", "blue"), tag="widget"),
        text("## Practice", "practice"),
        code(CHOICE, verdict("○ Not tried yet"), tag="practice"),
        text("Done.\n\n下一题：[5.9 Other](5_09_b.ipynb)"),
        text("## Your own data", "own-data"),
        code("read_table(data, target)", tag="own-data"),
    ]
    for cell in cells:
        cell.id = document.fingerprint(cell)
    return new_notebook(cells=cells, metadata={"melonnet": {"summary": "SECRET"}})


def cell(notebook, start):
    return next(cell for cell in notebook.cells if cell.source.startswith(start))


def run_with(notebook, **given):
    notebook.metadata["papermill"] = {"parameters": given}
    notebook.cells.insert(3, code(f"# Parameters\n{given}", tag="injected-parameters"))
    return notebook


@pytest.fixture(autouse=True)
def published(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "published")
    paths.NOTEBOOKS.mkdir()
    for number in (1, 2, 3):
        document.save(sample(number), paths.NOTEBOOKS / f"5_0{number}_a.ipynb")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "讲义 out"


@pytest.fixture
def make(tmp_path, out):
    def make(**notebooks):
        saved = [tmp_path / f"5_0{key[1]}_a.ipynb" for key in notebooks]
        for path, notebook in zip(saved, notebooks.values(), strict=True):
            path.write_text(nbformat.writes(notebook), encoding="utf-8")
        assert build(saved, out) == out / "index.html"
        return {
            name: BeautifulSoup(content.decode("utf-8"), "html.parser")
            for name, content in files(out).items()
            if name.endswith(".html")
        }

    return make


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def texts(page, selector):
    return [" ".join(tag.get_text().split()) for tag in page.select(selector)]


def links(page, selector="a[href]"):
    return [a["href"] for a in page.select(selector)]


def test_a_solutions_page_has_the_lesson_and_no_plumbing(make, capsys):
    page = make(n1=sample(1))[PAGE]
    assert texts(page, ".claims .holds") == ["✓ SECRET"]
    assert texts(page, ".cell > .code") == [
        "def my_step(x): y = ... return ...",
        "y = 1 z = 2",
        'p = ... # "up" or "down"',
    ]
    assert texts(page, ".chores .code")[-1] == 'claim("SECRET", y == 1)'
    assert texts(page, ".output") == ["y is 1"]
    assert [img["alt"] for img in page("img")] == ["The melons", "SECRET still"]
    assert texts(page, ".solution details .line") == ["q^9"]
    headings = "Short answer, Background, Your turn, Worked solution, Practice"
    assert texts(page, ".contents a") == headings.split(", ")
    assert links(page, "footer a") == ["index.html"]
    assert not page.select(".default-run, .room")
    plumbing = "50% Drag explore ○ check( answers( 下一题 _names Write read_table"
    assert [word for word in plumbing.split() if word in page.main.get_text()] == []
    assert capsys.readouterr().out == ""


def test_worksheets_have_the_data_and_room_but_no_answers(make):
    pages = make(n1=sample(1), n2=sample(2))
    page = pages[SHEET]
    assert "SECRET" not in str(page) + str(pages["worksheets/index.html"])
    assert [img["alt"] for img in page("img")] == ["The melons"]
    assert texts(page, "h2") == ["Background", "Your turn", "Practice"]
    assert len(page.select(".room")) == 3
    assert "Student number" in page.select_one(".blanks").get_text()
    assert {a for a in links(page) if a[0] != "#"} == {"5_02_a.html", "index.html"}


def test_a_learners_work_reaches_no_page(make, out, capsys):
    make(n1=sample(1))
    clean, notebook = files(out), editions.derive(sample(1))
    step, choice = cell(notebook, "def my_step"), cell(notebook, "p = ...")
    step.source = STUB.replace("y = ...", "y = MINE")
    step.outputs = [printed("✗ MINE\n"), figure("MINE"), FAILURE]
    choice.source, choice.metadata.tags = 'p = "MINE"', []
    cell(notebook, "*Write").source = r"MINE $\nosuch$"
    cell(notebook, "y = 1").outputs += [verdict("✓ MINE"), figure("MINE")]
    notebook.cells.remove(cell(notebook, "Why?"))
    notebook.cells[5:5] = [text("MINE", "background"), new_code_cell("MINE")]
    notebook.cells.append(code(step.source, tag="exercise"))
    make(n1=notebook)
    assert files(out) == clean
    assert "left out of 5.1: 3" in capsys.readouterr().out


def test_a_teacher_can_reword_remove_and_add(make):
    notebook = editions.derive(sample(1))
    cell(notebook, "## Background").source = "## Week 6"
    notebook.cells.remove(cell(notebook, "## Worked"))
    notebook.cells.insert(5, text("## Due on Friday", "handout", "background"))
    pages = make(n1=notebook)
    headings = ["Week 6", "Due on Friday", "Your turn", "Practice"]
    assert texts(pages[SHEET], "h2") == texts(pages[PAGE], "h2")[1:] == headings


@pytest.mark.parametrize("typed", [None, "seed = 3", "seed: int = 3", "seed = 1 + 2"])
def test_findings_are_marked_when_the_run_is_not_the_default(make, typed):
    notebook = sample(1) if typed else run_with(sample(1), seed=3)
    if typed:
        cell(notebook, "seed").source = typed
    pages = make(n1=notebook, n2=sample(2))
    answer, passage = texts(pages[PAGE], ".default-run")
    assert "Short answer" in answer
    assert "default run. With seed = " in passage
    assert passage.endswith("So y is SECRET.")
    assert texts(pages[PAGE], ".settings dd") == ["the draw (default 0)"]
    cards = pages["index.html"].select(".exercises li")
    assert [bool(card.select(".default-run")) for card in cards] == [True, False]


def test_the_command_warns_of_claims_that_do_not_hold(tmp_path, out):
    notebook = run_with(sample(1), seed=3)
    cell(notebook, "y = 1").outputs = [printed("✗ It wins.\n? It is fast.\n")]
    document.save(notebook, tmp_path / "5_01_a.ipynb")
    arguments = ["handouts", "--from-run", str(tmp_path), "--out", str(out)]
    done = CliRunner().invoke(command, arguments)
    assert done.exit_code == 0
    assert "5.1 holds a false claim: It wins." in done.stderr
    assert "not measured: It is fast." in done.stderr
    page = BeautifulSoup(files(out)[PAGE], "html.parser")
    assert texts(page, ".fails") == ["✗ False in this run: It wins."]
    assert texts(page, ".unmeasured") == ["? Not measured in this run: It is fast."]
    assert b"not measured in this run: 2" in files(out)["index.html"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("/home/teacher/fruit.csv", "/home/teacher/fruit.csv"),
        ("C:/Users/a teacher/fruit.csv", r"C:\Users\a teacher\fruit.csv"),
    ],
)
def test_own_data_is_shown_without_its_folders(make, given, said):
    notebook = run_with(sample(1), data=given, target="kg/m")
    cell(notebook, "read_table").outputs = [printed(f"Read {said}."), figure(said)]
    pages = make(n1=notebook)
    assert texts(pages[PAGE], ".changed") == ["data = fruit.csv", "target = kg/m"]
    assert "Read fruit.csv." in texts(pages[PAGE], ".output")
    assert not pages[PAGE].select(".default-run")
    assert "fruit" not in str(pages[SHEET])
    assert not any("teacher" in str(page) for page in pages.values())


def test_a_users_words_stay_text(make):
    notebook = run_with(sample(1), data="a.csv", target=MARKUP)
    cell(notebook, "read_table").outputs = [
        figure('"' + MARKUP),
        printed(f"{MARKUP}\n✓ {MARKUP}\n"),
        shown({"text/html": pd.DataFrame({MARKUP: [MARKUP]}).to_html()}),
        shown({"text/markdown": MARKUP}),
    ]
    cell(notebook, "read_table").metadata.tags.append("thumbnail")
    pages = make(n1=notebook)
    page = pages[PAGE]
    assert page.main.get_text().count(MARKUP) == 6
    assert page("img")[-1]["alt"] == pages["index.html"].img["alt"] == '"' + MARKUP
    assert "x" not in texts(page, "b")


def test_displayed_source_is_set_as_code(make):
    notebook, source = sample(1), "z = 2  # as `y` < 3"
    listing = shown({"text/markdown": f"```python\n{source}\n```"})
    cell(notebook, "y = 1").outputs = [listing]
    assert source in [code.text for code in make(n1=notebook)[PAGE].select(".code")]


def test_a_tables_headings_share_one_row(make):
    notebook, table = sample(1), pd.DataFrame({"melon": [1], "sugar": [0.4]})
    html = table.set_index("melon").to_html()
    cell(notebook, "y = 1").outputs = [shown({"text/html": html})]
    assert texts(make(n1=notebook)[PAGE], "tr") == ["melon sugar", "1 0.4"]


def test_a_page_has_its_notebooks_language(make):
    notebook = sample(4)  # not a packaged exercise, so it stands for itself
    notebook.metadata.melonnet.language = "zh"
    assert {page.html["lang"] for page in make(n4=notebook).values()} == {"zh-Hans"}


def test_a_folder_is_the_same_in_whatever_order_it_was_built(make, out):
    make(n1=sample(1), n2=sample(2), n3=sample(3))
    whole = files(out)
    make(n2=sample(2))
    assert files(out) == whole
    for name in whole:
        (out / name).unlink()
    make(n3=sample(3))
    pages = make(n1=sample(1))
    assert links(pages[PAGE], ".turn a") == ["5_03_a.html"]
    assert links(pages[PAGE], "main a[href]") == []
    pages = make(n2=sample(2))
    assert links(pages[PAGE], "main a") == ["5_02_a.html#Short-answer"]
    assert files(out) == whole


def test_a_deleted_page_leaves_the_index_at_the_next_build(make, out):
    make(n1=sample(1), n2=sample(2))
    (out / "5_02_a.html").unlink()
    pages = make(n1=sample(1))
    assert "5_02_a.html" not in links(pages["index.html"]) + links(pages[PAGE])


def test_figures_are_files_too_and_a_teachers_own_are_safe(make, out):
    make(n1=sample(1))
    figures = out / "figures"
    first, second = "5_01_a_01.png", "5_01_a_02.png"
    assert files(figures) == {first: picture("black"), second: picture("blue")}

    (figures / "mine.png").write_bytes(b"mine")
    fewer = sample(1)
    cell(fewer, "show").outputs = []
    make(n1=fewer)
    assert files(figures) == {first: picture("blue"), "mine.png": b"mine"}

    (figures / first).write_bytes(b"drawn on")
    make(n1=fewer)
    with pytest.raises(ValueError, match=r"_01\.png is not an earlier handout"):
        make(n1=sample(1))
    assert files(figures)[first] == b"drawn on"


FAILURE = new_output("error", ename="KeyError", evalue="x", traceback=[])


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (text(r"So $\nosuch x$."), r"starts 'So .*\$\\nosuch x\$ cannot be typeset"),
        (text("![map](map.png)"), "image map.png is not in the page"),
        (code("f()", figure("")), r"starts 'f\(\)'.*figure has no description"),
        (code("f()", FAILURE), "cell 4 failed"),
        (new_code_cell("f()"), "cell 4 failed or has not been run"),
    ],
)
def test_a_failed_build_names_the_cell_and_damages_nothing(make, out, added, message):
    make(n1=sample(1))
    before, broken = files(out), sample(2)
    added.metadata["tags"] = ["handout"]
    broken.cells.insert(3, added)
    with pytest.raises(ValueError, match=rf"5_02_a\.ipynb, .*{message}"):
        make(n1=run_with(sample(1), seed=1), n2=broken)
    assert files(out) == before


def test_other_editions_and_versions_are_refused(make):
    homework, older = editions.derive(sample(1)), sample(1)
    homework.metadata.melonnet.edition = editions.HOMEWORK
    with pytest.raises(ValueError, match="is homework"):
        make(n1=homework)
    older.cells[4].source = "An earlier background."
    older.cells[4].id = document.fingerprint(older.cells[4])
    for notebook in (older, editions.derive(older)):
        with pytest.raises(ValueError, match="melonnet update"):
            make(n1=notebook)


def test_only_earlier_handouts_are_replaced(make, out):
    make(n1=sample(1))
    (out / "index.html").write_text("my course page", encoding="utf-8")
    before = files(out)
    with pytest.raises(ValueError, match=r"index\.html is not an earlier handout"):
        make(n3=sample(3))
    assert files(out) == before


def test_drafts_lie_beside_their_pages_and_a_full_disk_changes_nothing(
    make, out, monkeypatch
):
    make(n1=sample(1))
    before, folders, write = files(out), set(), Path.write_bytes

    def fill_up(path, content):
        folders.add(path.parent)
        write(path, content)
        if "index" in path.name:
            raise OSError("No space left")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(ValueError, match="Cannot write the handouts"):
        make(n1=run_with(sample(1), seed=1), n2=sample(2))
    assert files(out) == before
    assert folders == {out, out / "worksheets", out / "figures"}


def test_a_folder_that_cannot_be_made(make, out):
    out.write_bytes(b"")
    with pytest.raises(ValueError, match="Cannot write the handouts"):
        make(n1=sample(1))
