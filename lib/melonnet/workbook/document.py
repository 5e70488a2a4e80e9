"""Read and write one notebook."""

import hashlib
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from melonnet import files
from melonnet.language import _

_UNREADABLE = (ValueError, TypeError, AttributeError, KeyError, RecursionError)


def read(path: Path) -> NotebookNode:
    """A notebook that has cells. Raises ValueError, naming the file, for any other."""
    return parse(path.read_bytes(), path)


def parse(content: bytes, path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        for cell in notebook.cells:
            parts = cell.cell_type, cell.source, *tags(cell)
            if not all(isinstance(part, str) for part in parts):
                raise TypeError(_("A cell's type, source or tags are not text."))
    except (*_UNREADABLE, nbformat.ValidationError) as error:
        message = _("{path} is not a readable notebook: {error}")
        raise ValueError(message.format(path=path, error=error)) from error
    if not notebook.cells:
        raise ValueError(_("{path} has no cells.").format(path=path))
    return notebook


def save(notebook: NotebookNode, path: Path) -> None:
    files.write(path, nbformat.writes(notebook) + "\n")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def fingerprint(cell: NotebookNode, occurrence: int = 1) -> str:
    """A hash of the cell's text. A stored notebook's cell ids are these."""
    return digest(f"{occurrence} {cell.source.strip()}")


def about(notebook: NotebookNode) -> NotebookNode:
    """What melonnet keeps in the notebook's metadata."""
    found = notebook.metadata.get("melonnet")
    return found if isinstance(found, NotebookNode) else NotebookNode()


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def title(notebook: NotebookNode) -> str:
    """The task's heading, such as "5.3 English title · 中文标题"."""
    cell = next((c for c in notebook.cells if "task" in tags(c)), notebook.cells[0])
    return cell.source.partition("\n")[0].lstrip("# ")


def printed(cell: NotebookNode) -> str:
    """What a cell wrote to standard output."""
    outputs = cell.get("outputs", [])
    return "".join(output.text for output in outputs if output.get("name") == "stdout")
