"""The `melonnet` command. Each command imports what it needs, so --help is instant."""

import sys
from functools import partial
from pathlib import Path

import click

from melonnet.language import ENGLISH, LOCALES, _, current_language
from melonnet.workbook import console, marking

_RUNS = "build/runs"
_FOLDER = click.Path(file_okay=False, path_type=Path)
_exercises = click.argument("exercises", nargs=-1)
_out = partial(click.option, "--out", type=_FOLDER, show_default=True, metavar="DIR")
_cores = partial(click.option, "--cores", type=click.IntRange(min=1), metavar="N")
_language = partial(click.option, "--lang", type=click.Choice(list(LOCALES)))
_timeout = partial(
    click.option,
    "--timeout",
    type=click.IntRange(min=1),
    show_default=True,
    metavar="SECONDS",
)
_copys_language = _language(
    help="The notebooks' language. A copy keeps its own if this is left out."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="melonnet")
def command() -> None:
    """A workbook for exercises 5.1 to 5.10 of Zhou Zhihua's Machine Learning.

    Commands use the workbook in the current folder if there is one, and otherwise the
    packaged notebooks. Start with `melonnet lab`.
    """


@command.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@_exercises
@click.option(
    "--homework",
    is_flag=True,
    help="Leave out every answer, and add a place for the student's name and number.",
)
@_copys_language
@console.plain_errors()
def init(
    folder: Path, exercises: tuple[str, ...], homework: bool, lang: str | None
) -> None:
    """Write a copy of the notebooks into DIR, for you to edit.

    Writes EXERCISES, or all ten. A file that is already there is never overwritten.
    """
    from melonnet.workbook import editions
    from melonnet.workbook.learner import copies, opening

    place = folder.expanduser().absolute()
    console.speak(lang, place)
    console.say(opening.source_edits())
    edition = editions.HOMEWORK if homework else editions.LEARNER
    console.say(copies.create(place, exercises, edition, current_language()))
    click.echo(_("Next: go to {folder} and run `melonnet lab`.").format(folder=folder))


@command.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--source", is_flag=True, help="Open a clone's notebooks/ itself, to maintain it."
)
@click.argument(
    "options", metavar="[JUPYTER OPTIONS]...", nargs=-1, type=click.UNPROCESSED
)
@_copys_language
@console.plain_errors()
def lab(source: bool, lang: str | None, options: tuple[str, ...]) -> None:
    """Open your own copy of the workbook in JupyterLab.

    If there is none here, it is first made in ./melonnet-workbook, so that an upgrade
    cannot lose your work. Options such as --no-browser and --port 9000 go to
    JupyterLab.
    """
    from melonnet.workbook import catalog
    from melonnet.workbook.lab.server import launch
    from melonnet.workbook.learner import opening

    folder = catalog.find_source() if source else catalog.find_copy()
    console.speak(lang, folder)
    catalog.refuse_installed(folder)
    if not source:
        console.say(opening.prepare(folder, lang))
    click.echo(_("Using the workbook in {folder}").format(folder=folder))
    launch(folder, options)


@command.command()
@_exercises
@console.plain_errors()
def progress(exercises: tuple[str, ...]) -> None:
    """Show which of your answers are right, wrong or not tried.

    Runs the saved answers of EXERCISES, or of all of them, again.
    """
    from melonnet.workbook import catalog

    notebooks = catalog.select(console.own_copy(), exercises)

    from melonnet.workbook.learner.progress import report

    console.say(report(notebooks))


@command.command()
@_exercises
@_copys_language
@console.plain_errors()
def update(exercises: tuple[str, ...], lang: str | None) -> None:
    """Bring your copy up to the installed notebooks.

    Keeps your answers, parameters and added cells in EXERCISES, or in all of them.
    Each earlier notebook goes into the folder backups.
    """
    from melonnet.workbook import catalog
    from melonnet.workbook.learner import copies, opening

    folder, source = catalog.find_copy(), catalog.find_workbook()
    only_a_clone = not catalog.notebooks(folder) and source.parent == folder.parent
    if only_a_clone and opening.edited_notebooks(source):
        console.speak(lang, folder)
        console.say(opening.prepare(folder, lang))
        return
    notebooks = catalog.select(console.own_copy(lang), exercises)
    console.say(opening.source_edits())
    failed = False
    for path in notebooks:
        try:
            console.say(copies.update(path, lang))
        except (ValueError, OSError) as error:
            click.echo(str(error), err=True)
            failed = True
    console.say(opening.old_imports(folder))
    sys.exit(int(failed))


@command.command()
@click.argument("exercises", nargs=-1, required=True)
@console.plain_errors()
def reset(exercises: tuple[str, ...]) -> None:
    """Start EXERCISES again, from clean notebooks.

    Each earlier notebook goes into the folder backups.
    """
    from melonnet.workbook.learner import copies

    console.say(copies.reset(console.own_copy(), exercises))


@command.command("list")
@_exercises
@console.plain_errors()
def list_(exercises: tuple[str, ...]) -> None:
    """List the exercises and their parameters.

    Shows each parameter's default and meaning, for EXERCISES or for all ten.
    """
    from melonnet.workbook import catalog, document, parameters

    console.speak(None, catalog.find_workbook())
    for path in catalog.select(console.workbook(), exercises):
        notebook = document.read(path)
        found = parameters.declared(notebook).values()
        rows = [("", f"{p.name} = {p.default!r}", p.meaning) for p in found]
        click.echo(f"\n{document.title(notebook)}\n{console.table(rows)}")


@command.command()
@_exercises
@click.option(
    "-p",
    "--parameter",
    "given",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter in each exercise that has it. `melonnet list` shows them.",
)
@_out(default=_RUNS, help="Where the executed notebooks go.")
@click.option(
    "--strict", is_flag=True, help="Fail if a claim is false or was not measured."
)
@_timeout(default=3600, help="Time limit for each notebook.")
@_cores(help="How many cores to use.  [default: all]")
@console.plain_errors()
def run(
    exercises: tuple[str, ...],
    given: tuple[tuple[str, str], ...],
    out: Path,
    strict: bool,
    timeout: int,
    cores: int | None,
) -> None:
    """Execute notebooks with papermill and count their claims.

    Runs EXERCISES, or all ten. The source notebooks are never written.

    \b
      melonnet run 5.5 5.6 -p seed 3
      melonnet run 5.5 -p data melons.csv -p target label
    """
    from melonnet.workbook import catalog, parameters, runs
    from melonnet.workbook.learner import opening

    console.speak(None, catalog.find_workbook())
    folder = console.workbook()
    sources = catalog.select(folder, exercises)
    opening.refuse_old(sources)
    values = parameters.assign(sources, given)
    out = out.expanduser()
    runs.prepare(out, sources)
    for name in dict(given):
        takers = [catalog.number(path) for path in sources if name in values[path]]
        if len(takers) < len(sources):
            message = _("{name} applies only to {exercises}")
            click.echo(message.format(name=name, exercises=", ".join(takers)))

    from melonnet.workbook import report
    from melonnet.workbook.execute import Job
    from melonnet.workbook.schedule import run_all

    # A learner's notebooks need their files. The source's folder must stay as it is.
    home = out if catalog.is_source(folder) else folder
    jobs = [Job(path, home, values[path]) for path in sources]
    written: dict[Job, Path] = {}

    def keep(job: Job) -> None:
        written[job] = runs.store(job.notebook, out / job.path.name)

    run_all(jobs, keep, timeout, cores)
    click.echo("\n" + report.summary(jobs, written))
    sys.exit(report.exit_status(jobs, strict))


@command.command()
@_exercises
@_out(default="build/handouts", help="Where the pages go.")
@click.option(
    "--from-run",
    type=_FOLDER,
    is_flag=False,
    flag_value=_RUNS,
    metavar="[DIR]",
    help=f"Render what `melonnet run` wrote to DIR ({_RUNS} if left out).",
)
@_language(help="The pages' language.  [default: that of the notebooks]")
@console.plain_errors()
def handouts(
    exercises: tuple[str, ...], out: Path, from_run: Path | None, lang: str | None
) -> None:
    """Write solutions and worksheets as offline HTML.

    Renders the stored outputs of EXERCISES, or of all ten.
    """
    from melonnet.workbook import catalog, runs

    console.speak(lang, from_run.expanduser() if from_run else catalog.find_workbook())
    if from_run:
        notebooks = runs.finished(from_run.expanduser(), exercises)
        click.echo(_("Using the run in {folder}").format(folder=from_run.absolute()))
    else:
        notebooks = catalog.select(console.workbook(), exercises)

    from melonnet.workbook.handouts import build

    index = build(notebooks, out.expanduser(), partial(click.echo, err=True), lang)
    click.echo(_("Open {path}").format(path=index))


@command.command()
@click.argument(
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@_exercises
@_out(default="build/marks", help="Where marks.csv, report.html and feedback/ go.")
@_timeout(
    default=marking.SECONDS,
    help="Time limit for each check, and for each statement of a student's.",
)
@click.option(
    "--memory",
    type=click.IntRange(min=400),
    default=marking.MEGABYTES,
    show_default=True,
    metavar="MB",
    help="Memory limit for each student.",
)
@click.option(
    "--seed",
    type=click.IntRange(1, 2**32 - 1),
    default=marking.SEED,
    show_default=True,
    metavar="N",
    help="Chooses the inputs on which the answers are tried.",
)
@_cores(help="How many students to mark at once.  [default: one for each core]")
@_language(
    default=ENGLISH,
    show_default=True,
    help="The language of the report and the feedback. Submissions may be in either.",
)
@console.plain_errors()
def mark(
    folder: Path,
    exercises: tuple[str, ...],
    out: Path,
    timeout: int,
    memory: int,
    seed: int,
    cores: int | None,
    lang: str,
) -> None:
    """Mark the submissions in DIR: a folder, a zip or loose notebooks for each student.

    Marks EXERCISES, or all that anyone handed in. Each answer is run again on new
    inputs. This is no sandbox: the students' code runs with your rights.
    """
    from melonnet.workbook.marking.course import mark_class, summary
    from melonnet.workbook.marking.watcher import Rules

    console.speak(lang, folder)
    out = out.expanduser().absolute()
    book = mark_class(folder, out, exercises, Rules(seed, timeout, memory), cores)
    click.echo(summary(book, out))


def main() -> None:
    console.prepare_output()
    command(prog_name="melonnet")
