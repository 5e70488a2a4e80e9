"""Which of a learner's answers are right. They are run again, as `check` runs them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

from joblib import cpu_count

from melonnet.language import _
from melonnet.study.practice import RIGHT, UNTRIED, WRONG
from melonnet.workbook import catalog, document
from melonnet.workbook.marking.records import Answer
from melonnet.workbook.marking.student import HandedIn, verdicts

WRITTEN = "✎"  # answered in words, which no machine marks


def answers(path: Path, stop: Event) -> dict[str, Answer]:
    """The state of each of the exercise's tasks, in the notebook's order."""
    notebook, exercise = document.read(path), catalog.number(path)
    work = HandedIn(path, path.name, exercise, notebook)
    found = dict.fromkeys(work.published.stubs, Answer(UNTRIED, ""))
    found |= dict.fromkeys(work.written(), Answer(WRITTEN, ""))
    if work.own_code():
        found |= verdicts(notebook, path, exercise, stop)
    return found


def report(notebooks: Sequence[Path]) -> Iterator[str]:
    """A line for each notebook and for each wrong answer, as soon as it is known."""
    counts: Counter[str] = Counter()
    stop, pool = Event(), ThreadPoolExecutor(cpu_count())
    try:
        for path, future in [(p, pool.submit(answers, p, stop)) for p in notebooks]:
            start = f"{catalog.number(path):6}"
            while not future.done():  # on Windows, Ctrl-C cannot end an unlimited wait
                wait([future], timeout=0.2)
            try:
                found = future.result()
            except (ValueError, OSError) as error:
                yield f"{start}{error}"
                continue
            counts.update(answer.state for answer in found.values())
            yield start + "  ".join(f"{a.state} {task}" for task, a in found.items())
            for task, answer in found.items():
                if answer.state == WRONG:
                    yield f"        {task}: " + answer.message.partition("\n")[0]
    finally:  # also after Ctrl-C
        stop.set()
        pool.shutdown(cancel_futures=True)
    total = _(
        "✓ right: {right}   ✗ wrong: {wrong}   ✎ written: {written}   "
        "○ not tried or not finished: {untried}"
    )
    yield "\n" + total.format(
        right=counts[RIGHT],
        wrong=counts[WRONG],
        written=counts[WRITTEN],
        untried=counts[UNTRIED],
    )
