"""The folder of executed notebooks that `melonnet run` writes."""

from collections.abc import Sequence
from pathlib import Path

from melonnet.workbook import catalog, document


def prepare(out: Path, sources: Sequence[Path]) -> None:
    """Create `out`, unless a result would replace a file that is not an earlier one."""
    catalog.refuse_installed(out)
    for source in sources:
        target = out / source.name
        if not target.exists():
            continue
        if target.samefile(source) or not _is_result(target):
            raise ValueError(
                f"{target} is a source notebook or your own file, and is never "
                "overwritten. Choose another folder with --out."
            )
    out.mkdir(parents=True, exist_ok=True)


def _is_result(path: Path) -> bool:
    try:
        return "papermill" in document.read(path).metadata
    except ValueError:
        return False


def finished(folder: Path, exercises: Sequence[str]) -> list[Path]:
    """The results in `folder`. One that stopped part of the way is refused."""
    if not catalog.notebooks(folder):
        raise ValueError(
            f"There is no run in the folder {str(folder)!r}. Use `melonnet run` first, "
            "and name any exercises before --from-run."
        )
    results = catalog.select(folder, exercises)
    for path in results:
        if document.read(path).metadata.get("papermill", {}).get("exception"):
            raise ValueError(
                f"{path} stopped part of the way. Run {catalog.number(path)} again."
            )
    return results
