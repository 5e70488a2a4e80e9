"""The page that JupyterLab opens first, with a link to each notebook of a copy."""

import re
from pathlib import Path

from melonnet import files, paths
from melonnet.language import _, speaking
from melonnet.workbook import catalog, document, editions

_STAMP = re.compile(r"\n<!-- melonnet (\w+) (\w+) -->\n\Z")
_FORMAT_1 = "df5b7c47"  # the hash of the page that came with no stamp


def text(names: list[str], edition: str) -> str:
    """The page for the notebooks with these file names."""
    page = (paths.NOTEBOOKS / catalog.START_PAGE).read_text(encoding="utf-8")
    page = "\n\n".join(_(paragraph) for paragraph in page.strip().split("\n\n"))
    lines = [
        line
        for line in page.splitlines()
        if ".ipynb)" not in line or any(f"({name})" in line for name in names)
    ]
    if edition == editions.HOMEWORK:
        table = [line for line in lines if line.startswith("|")]
        lines = [lines[0], "", *table, "", _homework_steps()]
    return "\n".join(lines) + "\n"


def _homework_steps() -> str:
    return _(
        "## How to do the homework\n\n"
        "1. Click an exercise. Double-click the cell below the task, and type your "
        "name and student number.\n"
        "2. Choose **Run → Run All Cells**.\n"
        "3. Under **Your turn** and **Practice**, replace each `...` and press "
        "**Shift + Enter**. The check prints `○` for not tried yet, `✗` with what went "
        "wrong, or `✓`. Hints are folded below each task. For a written answer, "
        "double-click its cell.\n"
        "4. Choose **Kernel → Restart Kernel and Run All Cells**, to see that your "
        "answers work from a fresh start.\n"
        "5. Save, and hand in the `.ipynb` files.\n\n"
        "To stop JupyterLab, choose **File → Shut Down**."
    )


def write(folder: Path, edition: str, language: str) -> None:
    """Write the folder's start page, unless someone has written or edited one."""
    path = folder / catalog.START_PAGE
    if path.exists() and not _is_ours(_read(folder)):
        return
    with speaking(language):
        page = text([path.name for path in folder.glob("*.ipynb")], edition)
    files.write(path, f"{page}\n<!-- melonnet {edition} {document.digest(page)} -->\n")


def edition(folder: Path) -> str:
    """The edition that the folder's start page was written for."""
    stamp = _STAMP.search(_read(folder))
    return stamp[1] if stamp else editions.LEARNER


def _read(folder: Path) -> str:
    path = folder / catalog.START_PAGE
    return path.read_text("utf-8", errors="replace") if path.exists() else ""


def _is_ours(page: str) -> bool:
    stamp = _STAMP.search(page)
    return document.digest(_STAMP.sub("", page)) == (stamp[2] if stamp else _FORMAT_1)
