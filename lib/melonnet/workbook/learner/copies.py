"""Make, update and reset a learner's copy. Each function yields lines to show them.

A notebook is replaced in one step, and only once its backup has been written.
"""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode

from melonnet import files, paths
from melonnet.language import ENGLISH, _, speaking
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.document import about
from melonnet.workbook.learner import start_page
from melonnet.workbook.learner.merge import Merge

BACKUPS = "backups"


def create(
    folder: Path,
    exercises: Sequence[str] = (),
    edition: str = editions.LEARNER,
    language: str = ENGLISH,
) -> Iterator[str]:
    """Write the notebooks that `folder` lacks."""
    catalog.refuse_installed(folder)
    sources = catalog.select(paths.NOTEBOOKS, exercises)
    if edition == editions.HOMEWORK:
        _refuse_solutions(folder)
    missing = {}
    for path in sources:
        if (folder / path.name).exists():
            yield _("Kept your {name}").format(name=path.name)
        else:
            source = editions.source(catalog.number(path))
            missing[path.name] = editions.derive(source, edition, language)
    folder.mkdir(parents=True, exist_ok=True)
    for name, notebook in missing.items():
        document.save(notebook, folder / name)
    if not catalog.is_source(folder):
        start_page.write(folder, edition, language)
    message = _("Notebooks copied to {folder}: {count}")
    yield message.format(folder=folder, count=len(missing))


def _refuse_solutions(folder: Path) -> None:
    """A teacher hands out the whole folder, so it must hold homework alone."""
    for path in catalog.notebooks(folder).values():
        if about(document.read(path)).get("edition") != editions.HOMEWORK:
            message = _(
                "{path} is not homework, and holds the solutions. "
                "Choose an empty folder."
            )
            raise ValueError(message.format(path=path))


def kind(notebook: NotebookNode) -> tuple[str, str]:
    """The edition and the language of a learner's notebook."""
    homework = about(notebook).get("edition") == editions.HOMEWORK
    edition = editions.HOMEWORK if homework else editions.LEARNER
    return edition, about(notebook).get("language", ENGLISH)


def folder_kind(folder: Path, first: Sequence[Path] = ()) -> tuple[str, str]:
    """The `kind` of the first notebook that can be read."""
    for path in [*first, *sorted(folder.glob("5_*.ipynb"))]:
        with suppress(ValueError, OSError):
            return kind(document.read(path))
    return start_page.edition(folder), ENGLISH


def newer(
    notebook: NotebookNode, path: Path, language: str | None = None
) -> NotebookNode | None:
    """The installed edition of a learner's notebook, unless it is that one already."""
    if about(notebook).get("format", 1) > editions.FORMAT:
        message = _("{name} comes from a newer melonnet. Upgrade melonnet first.")
        raise ValueError(message.format(name=path.name))
    exercise = editions.exercise_of(notebook)
    if not (exercise and (about(notebook) or editions.answer_cells(notebook))):
        message = _("{name} does not come from melonnet, and is left as it is.")
        raise ValueError(message.format(name=path.name))
    edition, own_language = kind(notebook)
    source = editions.source(exercise)
    fresh = editions.derive(source, edition, language or own_language)
    return None if about(fresh).version == about(notebook).get("version") else fresh


def update(path: Path, language: str | None = None) -> Iterator[str]:
    """Bring a notebook up to the installed one, in `language` if that is given."""
    content = path.read_bytes()
    notebook = document.parse(content, path)
    if not (fresh := newer(notebook, path, language)):
        yield _("{name} is up to date.").format(name=path.name)
        return
    with speaking(about(fresh).language):
        merged = Merge(notebook, fresh)
    backup = _replace(path, content, merged.notebook)
    start_page.write(path.parent, *kind(fresh))
    message = _("Updated {name}. The earlier one is {backup}")
    yield message.format(name=path.name, backup=backup)
    yield from (f"  {note}" for note in merged.notes)


def reset(folder: Path, exercises: Sequence[str]) -> Iterator[str]:
    """Start these exercises again. Homework stays homework."""
    found = catalog.notebooks(folder)
    for source in catalog.select(paths.NOTEBOOKS, exercises):
        exercise = catalog.number(source)
        path = found.get(exercise, folder / source.name)
        edition, language = folder_kind(folder, [path])
        if not path.exists():
            yield from create(folder, [exercise], edition, language)
            continue
        fresh = editions.derive(editions.source(exercise), edition, language)
        backup = _replace(path, path.read_bytes(), fresh)
        message = _("Reset {name}. The earlier one is {backup}")
        yield message.format(name=path.name, backup=backup)


def _replace(path: Path, content: bytes, notebook: NotebookNode) -> Path:
    """Back up `content`, which was read from `path`, and write `notebook` there."""
    (path.parent / BACKUPS).mkdir(exist_ok=True)
    stem = f"{BACKUPS}/{path.stem}.{datetime.now():%Y-%m-%d-%H%M%S}"
    names = (Path(f"{stem}-{n}.ipynb") for n in itertools.count(1))
    backup = next(name for name in names if not (path.parent / name).exists())
    files.write(path.parent / backup, content)
    if path.read_bytes() != content:
        message = _("{name} was saved just now, and is left as it is. Try again.")
        raise ValueError(message.format(name=path.name))
    document.save(notebook, path)
    return backup
