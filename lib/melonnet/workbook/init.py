"""Give a learner their own copy of the notebooks."""

from pathlib import Path

from melonnet import paths
from melonnet.workbook import catalog


def copy_workbook(folder: Path) -> tuple[list[str], list[str]]:
    """Copy the files that `folder` lacks. Returns the names copied and those kept."""
    catalog.refuse_installed(folder)
    sources = [paths.NOTEBOOKS / catalog.START_PAGE, *catalog.select(paths.NOTEBOOKS)]
    folder.mkdir(parents=True, exist_ok=True)
    copied, kept = [], []
    for source in sources:
        target = folder / source.name
        try:
            file = target.open("xb")  # "x" never opens a file that exists
        except FileExistsError:
            kept.append(source.name)
            continue
        try:
            with file:
                file.write(source.read_bytes())
        except BaseException:
            target.unlink()  # or the next call would keep half a notebook
            raise
        copied.append(source.name)
    return copied, kept
