"""For maintainers: execute the notebooks and rewrite their stored outputs."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
from nbformat import NotebookNode

from melonnet.language import ENGLISH
from melonnet.workbook import catalog, console, document, editions, report
from melonnet.workbook.execute import Job
from melonnet.workbook.schedule import run_all


def tidy(notebook: NotebookNode, exercise: str) -> NotebookNode:
    """Keep only what is the same for every run, machine and editor."""
    notebook.metadata = NotebookNode(
        kernelspec={
            "display_name": "Python 3",
            "language": "python",
            "name": "python3",
        },
        language_info={"name": "python", "pygments_lexer": "ipython3"},
        melonnet={
            "exercise": exercise,
            "format": editions.FORMAT,
            "edition": editions.SOURCE,
            "language": ENGLISH,
            "summary": document.about(notebook).get("summary", ""),
            "defaults": editions.defaults(notebook),
        },
    )
    notebook.nbformat_minor = 5  # the first with cell ids
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        tags = document.tags(cell)
        cell.metadata = NotebookNode({"tags": tags} if tags else {})
        seen[cell.source.strip()] += 1
        cell["id"] = document.fingerprint(cell, seen[cell.source.strip()])
    return notebook


@click.command()
@click.argument("exercises", nargs=-1)
@console.plain_errors()
def main(exercises: tuple[str, ...]) -> None:
    """Execute EXERCISES (all by default) and rewrite their stored outputs.

    A notebook that fails is left as it was. A false claim is stored, and is a failure.
    """
    folder = console.workbook()
    catalog.refuse_installed(folder)
    before = {path: path.read_bytes() for path in catalog.select(folder, exercises)}
    for path in before:
        if "version" in document.about(document.read(path)):
            raise ValueError(f"{path} is a learner's copy, not a source notebook.")
    written: dict[Job, Path] = {}

    def store(job: Job) -> None:
        if job.path.read_bytes() != before[job.path]:
            job.error = "it was edited during the run, so it is left as it is"
        if not job.error:
            document.save(tidy(job.notebook, job.number), job.path)
            written[job] = Path(job.path.name)

    # What a notebook saves must neither reach notebooks/ nor change the next run.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        jobs = [Job(path, Path(scratch)) for path in before]
        run_all(jobs, store)
    click.echo(report.summary(jobs, written))
    sys.exit(report.exit_status(jobs, strict=True))


if __name__ == "__main__":
    console.prepare_output()
    main()
