"""Find a workbook's folder and its notebooks.

Bad input raises ValueError with a message that is ready for the user.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from melonnet import paths
from melonnet.language import _

START_PAGE = "README.md"
OWN_COPY = "melonnet-workbook"  # where `melonnet lab` puts the learner's copy

_PATTERN = "5_[0-9][0-9]_*.ipynb"


def number(path: Path) -> str:
    """The exercise that a notebook answers: 5_03_bp_derivation.ipynb gives "5.3"."""
    return f"5.{int(path.name.split('_')[1])}"


def notebooks(folder: Path) -> dict[str, Path]:
    """The notebooks in `folder` by exercise number, in the book's order."""
    by_number = groupby(sorted(folder.glob(_PATTERN)), number)
    return {key: _real_one(list(candidates)) for key, candidates in by_number}


def _real_one(candidates: list[Path]) -> Path:
    """The exercise's notebook, among a learner's copies of it."""
    if len(candidates) == 1:
        return candidates[0]
    start_page = (paths.NOTEBOOKS / START_PAGE).read_text(encoding="utf-8")
    linked = re.findall(r"\]\((.+?\.ipynb)\)", start_page)
    real = [path for path in candidates if path.name in linked]
    # Failing that, the one after which the others are named, as "…-Copy1" is.
    real += [p for p in candidates if all(p.stem in c.stem for c in candidates)]
    if real:
        return real[0]
    raise ValueError(
        _(
            "It is not clear which of {names} in {folder} is exercise {number}. "
            "Move the others to another folder."
        ).format(
            names=", ".join(path.name for path in candidates),
            folder=candidates[0].parent,
            number=number(candidates[0]),
        )
    )


def select(folder: Path, exercises: Sequence[str] = ()) -> list[Path]:
    """The notebooks for `exercises`, such as ["5.3"], or all of them if it is empty."""
    found = notebooks(folder)
    if not found:
        message = _("There are no exercise notebooks in {folder}.")
        raise ValueError(message.format(folder=folder))
    for exercise in exercises:
        if exercise not in found:
            message = _("There is no exercise {name!r} in {folder}. Choose from {all}.")
            raise ValueError(
                message.format(name=exercise, folder=folder, all=", ".join(found))
            )
    return [path for key, path in found.items() if not exercises or key in exercises]


def _nearby() -> list[Path]:
    folders = Path.cwd(), Path.cwd() / "notebooks", Path.cwd() / OWN_COPY
    return [folder for folder in folders if any(folder.glob(_PATTERN))]


def find_workbook() -> Path:
    """The workbook in the current folder if there is one, else the package's."""
    return next(iter(_nearby()), paths.NOTEBOOKS)


def find_copy() -> Path:
    """The learner's own copy, or the place for it. It is never the source."""
    for folder in _nearby():
        if not is_source(folder):
            return folder
    return (Path.cwd().parent if is_source(Path.cwd()) else Path.cwd()) / OWN_COPY


def find_source() -> Path:
    """The source notebooks: those of the clone that the user is in, if any."""
    return next(filter(is_source, _nearby()), paths.NOTEBOOKS)


def is_source(folder: Path) -> bool:
    """Whether `folder` holds the packaged notebooks, or a clone's tracked ones."""
    folder = folder.resolve()
    clone = folder.name == "notebooks" and (folder.parent / "lib/melonnet").is_dir()
    return clone or folder == paths.NOTEBOOKS.resolve()


def is_installed(folder: Path) -> bool:
    """Whether `folder` is inside the installed package, which an upgrade replaces."""
    return folder.resolve().is_relative_to(Path(paths.__file__).resolve().parent)


def refuse_installed(folder: Path) -> None:
    if is_installed(folder):
        message = _(
            "{folder} is inside the installed package, where an upgrade would lose "
            "your work. Choose another folder."
        )
        raise ValueError(message.format(folder=folder))
