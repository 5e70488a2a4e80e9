"""Get the learner's copy ready to open. Each function yields lines to show them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from melonnet import files
from melonnet.language import _
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.document import about
from melonnet.workbook.learner import copies, imports


def prepare(folder: Path, language: str | None = None) -> Iterator[str]:
    """Make the copy if there is none, and update whatever could not run as it is."""
    catalog.refuse_installed(folder)
    # The start page is written last, so a copy that was interrupted is finished now.
    finished = catalog.notebooks(folder) and (folder / catalog.START_PAGE).exists()
    if folder.name == catalog.OWN_COPY and not finished:
        yield from _carry_over(catalog.find_source(), folder)
        edition, own_language = copies.folder_kind(folder)
        list(copies.create(folder, (), edition, language or own_language))
        yield _("Made your own copy in {folder}").format(folder=folder)
    else:
        yield from source_edits()
    for path in catalog.notebooks(folder).values():
        try:
            yield from _update_if_needed(path, language)
        except (ValueError, OSError) as error:
            yield str(error)
    yield from old_imports(folder)


def source_edits() -> Iterator[str]:
    source = catalog.find_source()
    if edited := edited_notebooks(source):
        yield _(
            "Someone has edited {names} in {source}. Copies follow what git has, until "
            "`make refresh` stores the edits. `git stash` puts them aside, so that "
            "`git pull` works."
        ).format(source=source, names=", ".join(edited))


def edited_notebooks(source: Path) -> dict[str, bytes]:
    """The source notebooks that someone has typed into, by file name."""
    found = {}
    for path in catalog.notebooks(source).values():
        # After a `git stash pop` that failed, git has the learner's side as stage 3.
        content = editions.from_git(path, ":3") or path.read_bytes()
        with suppress(ValueError):
            edited = editions.is_edited(document.parse(content, path))
            if edited and content != editions.from_git(path, "HEAD"):
                found[path.name] = content
    return found


def _carry_over(source: Path, folder: Path) -> Iterator[str]:
    """Copy what was typed into a clone's notebooks/, and the files added there."""
    if catalog.is_installed(source):
        return
    ours = {catalog.START_PAGE, *(p.name for p in catalog.notebooks(source).values())}
    added = [p for p in source.iterdir() if p.is_file() and p.name not in ours]
    carried = edited_notebooks(source)
    carried |= {path.name: path.read_bytes() for path in added if path.name[0] != "."}
    folder.mkdir(exist_ok=True)
    for name, content in carried.items():
        if not (folder / name).exists():
            files.write(folder / name, content)
            yield _("Carried over your {name}").format(name=name)
    if any(_differs_from_git(path) for path in catalog.notebooks(source).values()):
        yield _(
            "The files in {source} have changed, which stops `git pull`. Once you have "
            "seen your work in your copy, `git checkout HEAD -- notebooks` in the "
            "clone's top folder puts them back."
        ).format(source=source)


def _differs_from_git(path: Path) -> bool:
    return editions.from_git(path, "HEAD") not in (b"", path.read_bytes())


def _update_if_needed(path: Path, language: str | None) -> Iterator[str]:
    notebook = document.read(path)
    if "result" in about(notebook) or not copies.newer(notebook, path, language):
        return
    if "version" in about(notebook) and language in (None, about(notebook).language):
        message = _("There is a newer {name}. `melonnet update` keeps your work.")
        yield message.format(name=path.name)
    else:
        yield from copies.update(path, language)


def old_imports(folder: Path) -> Iterator[str]:
    """Name the learner's other files whose imports will fail."""
    for path in sorted([*folder.glob("*.ipynb"), *folder.glob("*.py")]):
        if path.is_file() and imports.MOVED.search(path.read_text("utf-8", "replace")):
            yield _(
                "{name} imports a module that has moved, and is left as it is. For "
                "example, `from melonnet.study.plots import ex5_03 as plots` is now "
                "`from melonnet.exercises.ex5_03 import plots`."
            ).format(name=path.name)


def refuse_old(notebooks: Iterable[Path]) -> None:
    """Stop before a notebook of format 1 fails at its imports."""
    for path in notebooks:
        notebook = document.read(path)
        code = "\n".join(cell.source for cell in notebook.cells)
        if "format" not in about(notebook) and imports.MOVED.search(code):
            message = _(
                "{path} is from an earlier melonnet, and cannot run as it is. "
                "`melonnet update` makes a new one that keeps your work."
            )
            raise ValueError(message.format(path=path))
