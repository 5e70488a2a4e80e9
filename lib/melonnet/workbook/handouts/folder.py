"""The folder of handouts: what earlier builds left in it, and writing to it."""

import re
from collections.abc import Mapping
from pathlib import Path

from melonnet import files
from melonnet.language import _
from melonnet.workbook import catalog
from melonnet.workbook.handouts import outputs

SIGNATURE = b'<meta name="generator" content="melonnet">'
WORKSHEETS = "worksheets/"
INDEX = "index.html"

_PAGE = re.compile(r"5_\d\d_\w+\.html")  # and not a teacher's "… - Copy.html"


def earlier_pages(out: Path) -> dict[str, str]:
    """Our exercises' pages in `out`, by their names within it."""
    found = [*out.glob("*.html"), *out.glob(f"{WORKSHEETS}*.html")]
    return {
        path.relative_to(out).as_posix(): path.read_text(encoding="utf-8")
        for path in found
        if _PAGE.fullmatch(path.name) and SIGNATURE in path.read_bytes()
    }


def write(pages: Mapping[str, str], earlier: Mapping[str, str], out: Path) -> None:
    """Write the pages and their figures, and remove figures that no page has now.

    A figure's file is ours while an earlier page holds the same picture.
    """
    catalog.refuse_installed(out)
    old, new = _figure_files(earlier), _figure_files(pages)
    ours = {name for name, png in old.items() if _holds(out / name, png)}
    contents = {
        name: png
        for name, png in new.items()
        if png != old.get(name) or not (out / name).exists()
    }
    contents |= {name: page.encode() for name, page in pages.items()}
    contents = {n: c for n, c in contents.items() if not _holds(out / n, c)}
    for name in contents:
        path = out / name
        if path.exists() and name not in ours and SIGNATURE not in path.read_bytes():
            message = _(
                "{path} is not an earlier handout, and is never overwritten. "
                "Move it, or choose another folder with --out."
            )
            raise ValueError(message.format(path=path))
    for name in contents:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
    files.write_together({out / name: content for name, content in contents.items()})
    for name in ours - new.keys():
        (out / name).unlink()


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _figure_files(pages: Mapping[str, str]) -> dict[str, bytes]:
    return {
        f"figures/{name.removesuffix('.html')}_{count:02}.png": png
        for name, page in pages.items()
        if _PAGE.fullmatch(name)
        for count, (_chosen, png, _alt) in enumerate(outputs.figures(page), start=1)
    }
