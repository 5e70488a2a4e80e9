"""Marking a folder of submissions, on every core."""

import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import product
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event

from joblib import cpu_count
from tqdm import tqdm

from melonnet import paths
from melonnet.language import LOCALES, _
from melonnet.workbook import catalog
from melonnet.workbook.marking import pages, submissions
from melonnet.workbook.marking.gradebook import Gradebook
from melonnet.workbook.marking.records import Result
from melonnet.workbook.marking.shelf import Shelf
from melonnet.workbook.marking.student import mark_student, published
from melonnet.workbook.marking.watcher import Rules

BAR = "{l_bar}{bar}| {n}/{total} [{elapsed}<{remaining}]"


def mark_class(
    folder: Path,
    out: Path,
    exercises: Sequence[str],
    rules: Rules,
    cores: int | None = None,
) -> Gradebook:
    """Write marks.csv, report.html and feedback/ into `out`.

    Without `exercises`, those that anyone handed in are marked.
    """
    folder, out = folder.resolve(), out.resolve()
    allowed = list(map(catalog.number, catalog.select(paths.NOTEBOOKS, exercises)))
    warnings.filterwarnings("ignore", module="nbformat")  # it mends what it warns of
    found, strays = submissions.find(folder, out)
    if not found:
        message = _("{folder} holds no notebooks, folders or zip files to mark.")
        raise ValueError(message.format(folder=folder))
    pages.prepare(out)
    # Not in the threads: deriving an edition changes the language for a moment.
    for edition in product(allowed, LOCALES, (False, True)):
        published(*edition)
    editions = {each: published(each, rules.language, False) for each in allowed}

    results = _results(found, allowed, rules, cores or cpu_count())
    with TemporaryFile() as file, closing(results):
        shelf = Shelf(file)
        for result in results:
            shelf.put(result)
        students = sorted(shelf.summaries, key=lambda result: result.name)
        handed_in = {exercise for result in students for exercise in result.handed_in}
        counted = [each for each in allowed if exercises or each in handed_in]
        book = Gradebook(students, counted, strays, rules)
        pages.write(book, shelf, editions, out)
    return book


def summary(book: Gradebook, out: Path) -> str:
    lines = [
        _("Exercises: {numbers}").format(numbers=", ".join(book.exercises)),
        _("Students: {students}. Tasks: {tasks}. Median total: {median:g}.").format(
            students=len(book.students), tasks=len(book.tasks), median=book.median()
        ),
        _("Submissions with problems: {problems}. Flagged: {flagged}.").format(
            problems=len(book.troubled()),
            flagged=len(book.flags()),
        ),
    ]
    if book.kept:
        lines.append(_("The earlier marks are kept in {path}").format(path=book.kept))
    return "\n".join([*lines, _("Open {path}").format(path=out / "report.html")])


def _results(
    found: list[submissions.Submission], exercises: list[str], rules: Rules, cores: int
) -> Generator[Result, None, None]:
    """Each thread only waits for the worker process of one student at a time."""
    stop, pool = Event(), ThreadPoolExecutor(cores)

    def work(submission: submissions.Submission) -> Result:
        try:
            return mark_student(submission, exercises, rules, stop)
        except Exception as error:  # whatever is in one submission, the rest are marked
            note = _("The submission could not be marked: {error}")
            return Result(
                name=submission.student, notes=[note.format(error=repr(error))]
            )

    try:
        waiting = {pool.submit(work, submission) for submission in found}
        with tqdm(
            desc=_("Marking"), total=len(found), bar_format=BAR, smoothing=0
        ) as bar:
            while waiting:  # on Windows, Ctrl-C cannot end a wait that has no limit
                done, waiting = wait(waiting, timeout=0.2)
                yield from (future.result() for future in done)
                if done:
                    bar.update(len(done))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
