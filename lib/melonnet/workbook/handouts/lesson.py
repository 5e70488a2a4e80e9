"""An executed notebook, reduced to what a class may see."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from melonnet import paths
from melonnet.language import _
from melonnet.workbook import catalog, document, editions
from melonnet.workbook.document import about, fingerprint, tags
from melonnet.workbook.handouts.settings import Settings

# A learner types into these cells, or beside them, so pages take them as published.
TASK_TAGS = {"exercise", "written", "practice", "solution"}
ADDED = "handout"  # the tag that puts a teacher's own cell on the page


@dataclass(frozen=True)
class Lesson:
    path: Path
    name: str  # of its pages, without .html
    notebook: NotebookNode
    settings: Settings
    left_out: int  # cells that someone added

    @property
    def number(self) -> str:
        return catalog.number(self.path)

    @property
    def language(self) -> str:
        return about(self.notebook).get("language", editions.ENGLISH)

    @property
    def summary(self) -> str:
        return about(self.notebook).get("summary", "")

    @property
    def titles(self) -> tuple[str, str]:
        """The title in the notebook's language, and in the other."""
        both = document.title(self.notebook).removeprefix(self.number).strip()
        title, _dot, subtitle = both.partition(" · ")
        return title, subtitle


def read(path: Path, language: str | None = None) -> Lesson:
    """Raises ValueError, with a message for the user, if the notebook will not do."""
    notebook = document.read(path)
    name, published = _published(path, notebook)
    _refuse_another_edition(path, notebook, published)
    if language and language != about(notebook).get("language", editions.ENGLISH):
        _translate(path, notebook, language)
        name, published = _published(path, notebook)
    settings = Settings.of(notebook, published)
    for position, cell in enumerate(notebook.cells, start=1):
        cell.metadata["position"] = position
    cells, left_out = _published_cells(notebook, published)
    unseen = {"names"} if settings.has_data else {"names", "own-data"}
    notebook.cells = [cell for cell in cells if not unseen & set(tags(cell))]
    _refuse_an_incomplete_run(path, notebook)
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = settings.without_folders(list(_without_checks(cell)))
    return Lesson(path, name, notebook, settings, left_out)


def _translate(path: Path, notebook: NotebookNode, language: str) -> None:
    if about(notebook).get("language", editions.ENGLISH) != editions.ENGLISH:
        message = _(
            "{path} is not in English, and pages can only be translated from English. "
            "Use `melonnet update --lang en` in its folder first."
        )
        raise ValueError(message.format(path=path))
    editions.translate(notebook, language)
    about(notebook).language = language


def _published(path: Path, notebook: NotebookNode) -> tuple[str, NotebookNode]:
    """The packaged notebook's name and cells. A new exercise stands for itself."""
    number = catalog.number(path)
    packaged = catalog.notebooks(paths.NOTEBOOKS).get(number)
    if packaged is None:
        return path.stem, document.read(path)
    language = about(notebook).get("language", editions.ENGLISH)
    return packaged.stem, editions.derive(editions.source(number), language=language)


def _refuse_another_edition(
    path: Path, notebook: NotebookNode, published: NotebookNode
) -> None:
    if about(notebook).get("edition") == editions.HOMEWORK:
        message = _(
            "{path} is homework, which has no solutions. Make the handouts from "
            "another folder."
        )
        raise ValueError(message.format(path=path))
    # A cell whose id is the hash of its text was published, though perhaps not now.
    ours = {cell.id for cell in notebook.cells if cell.get("id") == fingerprint(cell)}
    known = {cell.get("id") for cell in published.cells}
    is_related = any(cell.get("id") in known for cell in notebook.cells)
    version = about(published).get("version")
    if (
        ours - known
        or not is_related
        or about(notebook).get("version", version) != version
    ):
        message = _(
            "{path} is from another version of the workbook. Use `melonnet update` "
            "for your own copy, or `melonnet run` again for a run."
        )
        raise ValueError(message.format(path=path))


def _published_cells(
    notebook: NotebookNode, published: NotebookNode
) -> tuple[list[NotebookNode], int]:
    """The notebook's cells in the published order, and how many others it has."""
    by_id = {cell.get("id"): cell for cell in notebook.cells}
    by_text = {cell.source: cell for cell in notebook.cells}  # pasting changes an id
    cells = []
    for original in published.cells:
        own = by_id.get(original.id) or by_text.get(original.source)
        if TASK_TAGS & set(tags(original)):
            cells.append(original)
        elif own:
            cells.append(own)

    place = left_out = 0
    for cell in notebook.cells:
        ids = [kept.id for kept in cells]
        if cell.get("id") in ids:
            place = ids.index(cell.id) + 1
        elif ADDED in tags(cell):
            cells.insert(place, cell)
            place += 1
        elif cell.source.strip() and "injected-parameters" not in tags(cell):
            left_out += 1
    return cells, left_out


def _refuse_an_incomplete_run(path: Path, notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        is_code = cell.cell_type == "code" and cell.source.strip()
        if not is_code or TASK_TAGS & set(tags(cell)):
            continue
        failed = any(output.output_type == "error" for output in cell.outputs)
        if failed or cell.execution_count is None:
            message = _(
                "{path}, cell {position} failed or has not been run. Handouts need a "
                "complete run: use `melonnet run {number}`, then add --from-run."
            )
            place = {"position": cell.metadata.position, "number": catalog.number(path)}
            raise ValueError(message.format(path=path, **place))
    if notebook.metadata.get("papermill", {}).get("exception"):
        message = _("{path} stopped part of the way. Run it again.")
        raise ValueError(message.format(path=path))


def _without_checks(cell: NotebookNode) -> Iterator[NotebookNode]:
    """A cell's outputs, up to the first that `check` gave."""
    for output in cell.outputs:
        if "task" in output.get("metadata", {}).get("melonnet", {}):
            return
        yield output
