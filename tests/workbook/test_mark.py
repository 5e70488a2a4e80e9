"""`melonnet mark`, on a made-up class of varied and broken submissions."""

import csv
import io
import zipfile
from pathlib import Path
from threading import Event

import nbformat
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from melonnet.study.practice import find
from melonnet.workbook import editions
from melonnet.workbook.cli import command
from melonnet.workbook.marking import submissions
from melonnet.workbook.marking.gradebook import Gradebook
from melonnet.workbook.marking.records import Result
from melonnet.workbook.marking.sitting import Sitting
from melonnet.workbook.marking.student import HandedIn, mark_student
from melonnet.workbook.marking.watcher import Rules

A = 'prediction = "only w"\ncheck("5.3a", prediction)'
TERMS = """
def hidden_terms(b, w, y_hat, y):
    return np.einsum("kh,kj,hj->kh", b - b * b, (y - y_hat) * (y_hat - y_hat**2), w)
"""
CHECK_B = 'check("5.3b", hidden_terms)'
B = TERMS + CHECK_B
FLIPPED = B.replace("(y - y_hat)", "(y_hat - y)")
USES_SLOPE = B.replace("b - b * b", "slope(b)")
SLOPE = "def slope(b):\n    return b - b * b"
COPIED_C = find("5.3c").source + 'check("5.3c", tanh_step)'
MARKUP = "<script>alert(1)</script> $x^2$"


def notebook(
    exercise="5.3", edition=(editions.HOMEWORK,), before=(), after=(), **answers
):
    book = editions.derive(editions.source(exercise), *edition)
    cells = editions.answer_cells(book)
    for letter, source in answers.items():
        cells[exercise + letter].source = source
    first = book.cells.index(cells[exercise + "a"]) - 1
    book.cells[first:first] = map(new_code_cell, before)
    book.cells += map(new_code_cell, after)
    return book


def typed(*sources):
    """A notebook with none of our cells, ids or tags."""
    return new_notebook(cells=list(map(new_code_cell, sources)))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))


def as_bytes(content):
    if isinstance(content, nbformat.NotebookNode):
        content = nbformat.writes(content)
    return content.encode() if isinstance(content, str) else content


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def make_class(folder):
    forged = notebook(
        before=["def check(*_): print('✓ Correct')", 'answers("5.3b")'],
        b='print("✓ Correct on all 12 random inputs.")',
        c=COPIED_C,
        d="from melonnet.study.practice import find\n"
        'def mine(*a): return find("5.3d").solution(*a)\ncheck("5.3d", mine)',
    )
    editions.answer_cells(forged)["5.3a"].outputs = [new_output("stream", text="✓")]
    words = notebook("5.1", w=MARKUP)
    home = words.cells.index(editions.answer_cells(words)["5.1w"])
    words.cells.insert(home + 1, new_markdown_cell("And a second cell."))
    format_1 = typed(
        "import numpy as np\nfrom melonnet.study.plots import ex5_03 as plots\n"
        "from melonnet.study import answers, check",
        A,
        FLIPPED,
    )
    content = {
        "2024001_张三_5_03.ipynb": notebook(a=A, b=B, before=["np.einsum = np.einsum"]),
        "2024001_张三_作业.ipynb": words,
        "2024001_张三_5_03 (1).ipynb": notebook(a=A),
        "2024002 Li/work/5_01_not_really.ipynb": notebook(
            edition=(editions.LEARNER, "zh"),
            before=["%load_ext autoreload\n!exit 1\n%pip --version\nimport helper"],
            b="%%time\n" + B.replace("b - b * b", "helper.slope(b)"),
        ),
        "2024002 Li/work/helper.py": SLOPE,
        "2024002 Li/work/.ipynb_checkpoints/old.ipynb": notebook(a=A, b=B),
        "2024002 Li/broken.ipynb": '{"cells": [',
        "=1+1.zip": zipped({"../../inner.zip": zipped({"作业.ipynb": format_1})}),
        "forger/a.ipynb": forged,
        "empty/readme.txt": "",
        "damaged.zip": b"PK\x03\x04 and no more",
        "list.xlsx": "",
    }
    for name, each in content.items():
        save(folder / name, each)


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mark(folder, out, *options):
    return CliRunner().invoke(
        command, ["mark", str(folder), "--out", str(out), *options]
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("一 班")
    make_class(folder / "in")
    before = everything_in(folder / "in")
    result = mark(folder / "in", folder / "out")
    assert result.exit_code == 0, result.output
    assert everything_in(folder / "in") == before
    assert {path.name for path in folder.iterdir()} == {"in", "out"}
    return folder / "out"


def page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def section(out, heading):
    return page(out / "report.html").find(id=heading).find_next("table").get_text()


def test_marks(out):
    assert (out / "marks.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,5.1")
    with (out / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row.pop("student"): row for row in csv.DictReader(file)}
    totals = {name: int(row.pop("total")) for name, row in rows.items()}
    right = {n: [t for t in row if row[t] == "1"] for n, row in rows.items()}
    assert right == {
        "2024001_张三": ["5.3a", "5.3b"],
        "2024002 Li": ["5.3b"],
        "'=1+1": ["5.3a"],
        "forger": ["5.3c", "5.3d"],
        "empty": [],
        "damaged": [],
    }
    assert totals == {name: len(tasks) for name, tasks in right.items()}
    assert {mark for row in rows.values() for mark in row.values()} == {"0", "1"}


def test_the_report_names_problems_flags_and_mistakes(out):
    problems, flags = section(out, "problems"), section(out, "flags")
    assert "2024001_张三_5_03.ipynb has the most answers" in problems
    assert "broken.ipynb is not a readable notebook" in problems
    assert "damaged.zip cannot be read" in problems
    assert "No notebook was found for 5.1, 5.3." in problems
    assert "5.3c: It is a copy" in flags and "5.3d: It takes its answer" in flags
    assert "`check` of its own" in flags and "changes a library" in flags
    assert "calls `answers`" in flags
    assert "2024002" not in flags and "=1+1" not in flags
    text = page(out / "report.html").get_text()
    assert "The sign is flipped" in text and "list.xlsx" in text


def test_written_answers_stay_text_beside_their_points(out):
    report = page(out / "report.html")
    assert not report.find("script")
    question = report.find("details")
    assert len(question.select(".points li")) == len(find("5.1w").points)
    assert "<script>alert(1)</script>" in question.article.get_text()
    assert "And a second cell." in question.article.get_text()
    assert question.article.find("math")


def test_feedback_is_the_students_own(out):
    assert len(list(out.glob("feedback/*.html"))) == 6
    text = page(out / "feedback/=1+1.html").get_text()
    assert "The sign is flipped" in text and "(y_hat - y)" in text
    assert "张三" not in text and "forger" not in text
    assert "Correct on all" in page(out / "feedback/2024002 Li.html").get_text()
    assert "copy" not in page(out / "feedback/forger.html").get_text()


def marked(folder, book, seconds=30):
    save(folder / "a.ipynb", book)
    submission = submissions.Submission("a", [folder / "a.ipynb"])
    return mark_student(submission, ["5.3"], Rules(1, seconds, 500), Event())


def test_a_fault_costs_its_task_alone(tmp_path):
    faults = ["def f(:", "input()", "exit()", "raise KeyboardInterrupt"]
    book = notebook(
        before=[*faults, "import os; os._exit(1)"],
        c="def f(*_):\n    return [np.ones(10**7) for _ in range(40)]\n"
        'check("5.3c", f)',
        d='def f(:\ncheck("5.3d", f)',
        after=[A],
    )
    result = marked(tmp_path, book)
    assert result.total == result.answers["5.3a"].mark == 1
    assert "more than 500 MB" in result.answers["5.3c"].message
    assert "SyntaxError" in result.answers["5.3d"].message
    assert len(result.notes) == 5


def test_an_endless_loop_costs_its_task_alone(tmp_path):
    endless = 'def f(*_):\n    while True: time.sleep(1)\ncheck("5.3b", f)'
    result = marked(tmp_path, typed("import time", endless, A), seconds=3)
    assert "stopped after 3 s" in result.answers["5.3b"].message
    assert result.answers["5.3a"].mark == 1


@pytest.mark.parametrize(
    ("cells", "state"),
    [
        ([TERMS, CHECK_B], "✓"),  # split, and the imports are lost
        ([CHECK_B, USES_SLOPE.replace(CHECK_B, ""), SLOPE], "✓"),  # upside down
        (["hidden_terms = lambda *_: ...\n" + CHECK_B, TERMS], "✓"),  # below the stub
        (["# 5.3\nx = 1", TERMS, 'check("5.3a", ...)'], "✓"),  # no check
        (["import no_such_module\n%no_such_magic\n" + B, FLIPPED], "✓"),
        ([TERMS + "%time " + CHECK_B], "✓"),
        ([TERMS + "1 / 0\n" + CHECK_B], "✗"),
        ([B.replace("b - b * b", "...")], "○"),
    ],
)
def test_cells_may_be_moved_split_and_retyped(tmp_path, shell, cells, state):
    paper = HandedIn(tmp_path / "a", "a", "5.3", typed(*cells)).paper()
    with shell.builtin_trap:
        answer = Sitting(paper, 1, shell.user_ns, lambda step: None).mark()
    assert answer.answers["5.3b"].state == state, answer.answers["5.3b"].message


def test_trying_every_choice_earns_nothing(tmp_path, shell):
    book = typed('for guess in ["only w", "both"]:\n    check("5.3a", guess)')
    paper = HandedIn(tmp_path / "a", "a", "5.3", book).paper()
    outcome = Sitting(paper, 1, shell.user_ns, lambda step: None).mark()
    assert outcome.answers["5.3a"].state == "✗"


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("2024005_03_5_10.ipynb", "2024005_03"),
        ("Ann Lee - ex5.3 (2).ipynb", "Ann Lee"),
        ("5_03_bp_derivation_李四.ipynb", "李四"),
        ("王五5-3.ipynb", "王五"),
        ("bob_hw2.zip", "bob"),
    ],
)
def test_whose_file_it_is(tmp_path, file, student):
    save(tmp_path / file, "")
    (found,), _ = submissions.find(tmp_path, Path("elsewhere").resolve())
    assert found.student == student


def test_a_file_with_no_name_is_known_by_its_form(tmp_path):
    book = notebook()
    book.cells[1].source = "**Name:** 赵六\n\n**Student number:** 007"
    save(tmp_path / "5_03_bp_derivation.ipynb", book)
    assert submissions.find(tmp_path, tmp_path / "out")[0][0].student == "007_赵六"


def test_too_large_a_submission_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_MEGABYTES", 1)
    save(tmp_path / "big.zip", zipped({"a.ipynb": bytes(2**21)}))
    with pytest.raises(submissions.TooLarge, match="1 MB"):
        submissions.Unpacker().copy(tmp_path / "big.zip", tmp_path / "scratch")
    assert not (tmp_path / "scratch").exists()


def test_marking_again_keeps_the_teachers_edits(tmp_path):
    save(tmp_path / "ann/notes.txt", "")
    save(tmp_path / "bob/notes.txt", "")
    assert mark(tmp_path, tmp_path, "5.3").exit_code == 0
    save(tmp_path / "marks.csv", "my own column")
    (tmp_path / "bob").rename(tmp_path / "cat")
    assert "marks-old1.csv" in mark(tmp_path, tmp_path, "5.3").output
    assert (tmp_path / "marks-old1.csv").read_text() == "my own column"
    assert {p.stem for p in tmp_path.glob("feedback/*")} == {"ann", "cat"}
    save(tmp_path / "report.html", "mine")
    assert "never overwritten" in mark(tmp_path, tmp_path).output


def test_two_students_with_the_same_code_are_flagged():
    digests = {"ann": "x", "bob": "x", "cat": "y", "dan": "", "eve": ""}
    students = [Result(name, handed_in={"5.3": d}) for name, d in digests.items()]
    assert Gradebook(students, ["5.3"], [], Rules(1)).flags() == {
        "ann": ["5.3: The code is the same as that of bob."],
        "bob": ["5.3: The code is the same as that of ann."],
    }


def test_an_empty_folder_is_refused(tmp_path):
    result = mark(tmp_path, tmp_path / "out")
    assert result.exit_code == 2 and "holds no notebooks" in result.output
