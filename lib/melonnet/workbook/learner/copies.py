"""Give a learner their own copy of the notebooks."""

from collections.abc import Sequence
from pathlib import Path

from melonnet import paths
from melonnet.language import _
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.learner import start_page


def create(
    folder: Path,
    exercises: Sequence[str] = (),
    edition: str = editions.LEARNER,
    language: str = editions.ENGLISH,
) -> tuple[list[str], list[str]]:
    """Write the notebooks that `folder` lacks. Returns the names written and kept."""
    catalog.refuse_installed(folder)
    sources = catalog.select(paths.NOTEBOOKS, exercises)
    if edition == editions.HOMEWORK:
        _refuse_solutions(folder)
    kept = [path.name for path in sources if (folder / path.name).exists()]
    missing = {
        path.name: editions.derive(
            editions.source(catalog.number(path)), edition, language
        )
        for path in sources
        if path.name not in kept
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, notebook in missing.items():
        document.save(notebook, folder / name)
    if not catalog.is_source(folder):
        start_page.write(folder, edition)
    return list(missing), kept


def _refuse_solutions(folder: Path) -> None:
    """A teacher hands out the whole folder, so it must hold homework alone."""
    for path in catalog.notebooks(folder).values():
        if document.about(document.read(path)).get("edition") != editions.HOMEWORK:
            message = _(
                "{path} is not homework, and holds the solutions. "
                "Choose an empty folder."
            )
            raise ValueError(message.format(path=path))
