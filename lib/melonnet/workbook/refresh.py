"""For maintainers: execute the notebooks and rewrite their stored outputs."""

import hashlib
import sys
from collections import Counter
from pathlib import Path

import click
from nbformat import NotebookNode

from melonnet.workbook import catalog, console, report
from melonnet.workbook.execute import Job, save
from melonnet.workbook.schedule import run_all


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Keep only what is the same for every run, machine and editor."""
    own = {key: value for key, value in notebook.metadata.items() if key == "melonnet"}
    notebook.metadata = NotebookNode(
        kernelspec={
            "display_name": "Python 3",
            "language": "python",
            "name": "python3",
        },
        language_info={"name": "python", "pygments_lexer": "ipython3"},
        **own,
    )
    notebook.nbformat_minor = 5  # the first with cell ids
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        tags = catalog.tags(cell)
        cell.metadata = NotebookNode({"tags": tags} if tags else {})
        seen[cell.source] += 1
        key = f"{seen[cell.source]} {cell.source}".encode()
        cell["id"] = hashlib.sha256(key).hexdigest()[:8]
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
    jobs = [Job(path) for path in before]
    written: dict[Job, Path] = {}

    def store(job: Job) -> None:
        if job.path.read_bytes() != before[job.path]:
            job.error = "it was edited during the run, so it is left as it is"
        if not job.error:
            save(tidy(job.notebook), job.path)
            written[job] = Path(job.path.name)

    run_all(jobs, store)
    click.echo(report.summary(jobs, written))
    sys.exit(report.exit_status(jobs, strict=True))


if __name__ == "__main__":
    console.use_utf8()
    main()
