"""Writing marks.csv, report.html and a page of feedback for each student."""

import re
from itertools import count
from pathlib import Path

from melonnet import files
from melonnet.language import _
from melonnet.study.practice import RIGHT, UNTRIED, WRONG
from melonnet.workbook import catalog, document
from melonnet.workbook.handouts import layout
from melonnet.workbook.marking.gradebook import MISSING, Gradebook
from melonnet.workbook.marking.shelf import Shelf
from melonnet.workbook.marking.student import Published

TEMPLATES = Path(__file__).with_name("templates")
SIGNATURE = b'<meta name="generator" content="melonnet">'
CLASSES = {RIGHT: "right", WRONG: "wrong", UNTRIED: "untried", MISSING: "missing"}


def prepare(out: Path) -> None:
    """Refuse now, and not after the marking, a folder that cannot take the results."""
    catalog.refuse_installed(out)
    for page in [out / "report.html", *out.glob("feedback/*.html")]:
        if page.exists() and SIGNATURE not in page.read_bytes():
            message = _(
                "{path} is not from an earlier marking, and is never overwritten. "
                "Choose another folder with --out."
            )
            raise ValueError(message.format(path=page))
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    if (marks := out / "marks.csv").exists():
        try:
            marks.open("ab").close()
        except PermissionError as error:
            message = _("{path} cannot be written. If it is open in Excel, close it.")
            raise ValueError(message.format(path=marks)) from error


def write(
    book: Gradebook, shelf: Shelf, editions: dict[str, Published], out: Path
) -> None:
    jinja = layout.environment(TEMPLATES)
    links = _file_names([student.name for student in book.students])
    jinja.globals.update(
        language=book.rules.language,
        book=book,
        classes=CLASSES,
        links=links,
        heading=lambda task: editions[task[:-1]].heading(task),
        titles={e: document.title(editions[e].notebook) for e in book.exercises},
        questions={task: editions[task[:-1]].question(task) for task in book.questions},
    )
    for stale in out.glob("feedback/*.html"):
        if stale.name not in links.values() and SIGNATURE in stale.read_bytes():
            stale.unlink()
    feedback = jinja.get_template("feedback.html.j2")
    for student in book.students:
        page = feedback.render(student=shelf.whole(student))
        files.write(out / "feedback" / links[student.name], _encoded(page))
    report = jinja.get_template("report.html.j2").render()
    files.write(out / "report.html", _encoded(report))
    _write_marks(book, out / "marks.csv")


def _encoded(page: str) -> bytes:
    return page.encode(errors="replace")  # a notebook can hold half of an emoji


def _write_marks(book: Gradebook, path: Path) -> None:
    """A teacher may have added marks to the old file, so it is kept if it differs."""
    content = book.csv()
    if path.exists() and (old := path.read_bytes()) != content:
        names = (path.with_stem(f"marks-old{number}") for number in count(1))
        book.kept = next(name for name in names if not name.exists())
        files.write(book.kept, old)
    files.write(path, content)


def _file_names(students: list[str]) -> dict[str, str]:
    """A name for each student's page that every system allows, and no two alike."""
    taken = {"con", "prn", "aux", "nul"}
    taken |= {f"{port}{number}" for port in ("com", "lpt") for number in range(10)}
    names = {}
    for student in students:
        stem = re.sub(r'[<>:"/\\|?*.]', "_", student)[:60]
        options = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
        name = next(option for option in options if option.casefold() not in taken)
        taken.add(name.casefold())
        names[student] = f"{name}.html"
    return names
