"""The folder of executed notebooks that `melonnet run` writes."""

import json
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from melonnet.language import _
from melonnet.workbook import catalog, document


def prepare(out: Path, sources: Sequence[Path]) -> None:
    """Create `out`, unless a result would replace a file that is not an earlier one."""
    catalog.refuse_installed(out)
    for source in sources:
        target = out / source.name
        if target.exists() and (target.samefile(source) or not _is_result(target)):
            message = _(
                "{path} is not a result as this version of `melonnet run` wrote it, so "
                "it is never overwritten. Move or delete it, or choose another folder "
                "with --out."
            )
            raise ValueError(message.format(path=target))
    out.mkdir(parents=True, exist_ok=True)


def store(notebook: NotebookNode, target: Path) -> Path:
    """Write a result, under a seal by which a later run knows that it is unchanged.

    If the earlier result was edited during the run, the new one goes beside it.
    """
    notebook.metadata["melonnet"] = document.about(notebook)
    as_read = nbformat.reads(nbformat.writes(notebook), as_version=4)
    notebook.metadata.melonnet["result"] = _seal(as_read)
    while target.exists() and not _is_result(target):
        target = target.with_stem(f"{target.stem}-new")
    document.save(notebook, target)
    return target


def _seal(notebook: NotebookNode) -> str:
    """A hash of all but what an editor adds on opening the notebook."""
    others = notebook.metadata.keys() - {"melonnet", "kernelspec", "language_info"}
    content = [notebook.cells, {key: notebook.metadata[key] for key in others}]
    # A browser writes 1.0 as 1.
    numbers_alike = json.loads(json.dumps(content), parse_int=float)
    return document.digest(json.dumps(numbers_alike, sort_keys=True))


def _is_result(path: Path) -> bool:
    try:
        notebook = document.read(path)
    except ValueError:
        return False
    return document.about(notebook).get("result") == _seal(notebook)


def finished(folder: Path, exercises: Sequence[str]) -> list[Path]:
    """The results in `folder`. One that stopped part of the way is refused."""
    if not catalog.notebooks(folder):
        message = _(
            "There is no run in the folder {folder!r}. Use `melonnet run` first, "
            "and name any exercises before --from-run."
        )
        raise ValueError(message.format(folder=str(folder)))
    results = catalog.select(folder, exercises)
    for path in results:
        if document.read(path).metadata.get("papermill", {}).get("exception"):
            message = _("{path} stopped part of the way. Run {number} again.")
            raise ValueError(message.format(path=path, number=catalog.number(path)))
    return results
