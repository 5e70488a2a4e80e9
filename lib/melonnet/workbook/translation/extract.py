"""For maintainers: bring the catalogs up to date with the English.

A new message is added without a translation, and a changed one is marked fuzzy.
"""

import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from melonnet import files, language, paths
from melonnet.language.code import translate_code
from melonnet.study import practice
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.learner import start_page
from melonnet.workbook.translation.labels import labels
from melonnet.workbook.translation.notebook import is_listing, translate_cells

PACKAGE = Path(language.__file__).parents[1]
SHARED = "shared"  # the catalog of the commands, and of all that exercises share
HEADER = r"""msgid ""
msgstr ""
"Language: {locale}\n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=utf-8\n"
"Content-Transfer-Encoding: 8bit\n"

"""
Found = tuple[str, str]  # a message, and where it is


def messages() -> dict[str, dict[str, str]]:
    """Each catalog's messages in reading order, with where each first stands."""
    sources = list(_in_sources())
    found = {SHARED: [*_in_start_page()]}
    found[SHARED] += [(m, at) for m, at in sources if not at.startswith("exercises/")]
    for exercise, folder in practice.exercises().items():
        own = [(m, at) for m, at in sources if at.startswith(f"exercises/{folder}/")]
        templates = [message for message, at in [*own, *found[SHARED]]]
        found[folder] = [*_in_notebook(exercise, templates), *_in_tasks(exercise), *own]
    uses = Counter(message for each in found.values() for message in dict(each))
    catalogs: dict[str, dict[str, str]] = {name: {} for name in found}
    for name, each in found.items():
        for message, place in each:
            catalogs[SHARED if uses[message] > 1 else name].setdefault(message, place)
    return catalogs


def _in_sources() -> Iterator[Found]:
    kinds = [("**.py", "python"), ("**.j2", "jinja2.ext:babel_extract")]
    for file, _line, message, *_rest in extract_from_dir(PACKAGE, kinds):
        yield str(message), file


def _in_start_page() -> Iterator[Found]:
    with language.noting() as noted:
        start_page.text([], editions.LEARNER)
    yield from ((message, "the start page") for message in noted)


def _in_notebook(exercise: str, templates: list[str]) -> Iterator[Found]:
    (path,) = catalog.select(paths.NOTEBOOKS, [exercise])
    notebook = document.read(path)
    words = list(labels(notebook, templates))
    with language.noting() as noted:
        translate_cells(notebook)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                if is_listing(output):
                    translate_code(output.data["text/plain"])
    yield from ((message, path.name) for message in noted)
    yield from ((label, "a label in a table or on a button") for label in words)


def _in_tasks(exercise: str) -> Iterator[Found]:
    for name, task in practice.tasks(exercise).items():
        with language.noting() as noted:
            noted += task.hints
            task.worked  # noqa: B018
        if isinstance(task, practice.Kind):
            wrong = task.wrong_answers()
            noted += [diagnosis for diagnosis, answer in wrong]
            answers = [*task.right_answers(), *(answer for _said, answer in wrong)]
            noted += [answer for answer in answers if isinstance(answer, str)]
        yield from ((message, f"task {name}") for message in noted)


def update(
    path: Path, name: str, wanted: dict[str, str], old: Catalog, in_use: set[str]
) -> int:
    """Rewrite one catalog. Returns how many of its messages need a translator."""
    locale = language.LOCALES[name]
    template = Catalog(locale)
    for message, place in wanted.items():
        template.add(message, auto_comments=[place])
    new = Catalog(locale)
    for entry in old:
        if entry.id in wanted or entry.id not in in_use:
            new[entry.id] = entry.clone()
    new.update(template, keep_user_comments=True, update_creation_date=False)
    for entry in new:
        entry.flags &= {"fuzzy"}  # a % in a sentence is no format
    text = io.BytesIO()
    write_po(text, new, width=0, omit_header=True, ignore_obsolete=True)
    files.write(path, HEADER.format(locale=locale).encode() + text.getvalue())
    return sum(bool(m.id) and (m.fuzzy or not m.string) for m in new)


@click.command()
def main() -> None:
    """Bring every catalog up to date, and count what is left to translate."""
    wanted = messages()
    in_use = {message for found in wanted.values() for message in found}
    for name in set(language.LOCALES) - {language.ENGLISH}:
        folder, locale = language.catalog_folder(name), language.LOCALES[name]
        old = Catalog(locale)
        for path in folder.glob("*.po"):  # a message may move between catalogs
            for entry in language.read_catalog(path):
                if entry.id and entry.string:
                    old[entry.id] = entry
        folder.mkdir(exist_ok=True)
        for domain, found in wanted.items():
            left = update(folder / f"{domain}.po", name, found, old, in_use)
            click.echo(f"{locale}/{domain}.po: {left} of {len(found)} to translate")


if __name__ == "__main__":
    main()
