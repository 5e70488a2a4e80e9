"""Whose files are whose in a course site's download, and scratch copies of them."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from melonnet import paths
from melonnet.language import _
from melonnet.workbook import document, editions

MOST_MEGABYTES, MOST_FILES = 200, 2000  # in one submission, once it is unpacked
ARCHIVES = {".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"}
IGNORED = {"__MACOSX", "__pycache__", "venv", "node_modules"}
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)

_EXERCISE = r"(?<![0-9a-z])(?:ex|hw)?5[._-](?:0?[1-9]|10)(?![0-9])"
_COPY = re.compile(r"\s*[(（]\d{1,2}[)）]$")
_TAIL = re.compile(r"(?i)[\s_-]+(hw|homework|ex|exercise|作业|习题|练习)[\s_-]*\d*$")
_SEPARATORS = " _-."


class TooLarge(ValueError):
    pass


@dataclass
class Submission:
    student: str
    sources: list[Path] = field(default_factory=list)


def find(folder: Path, out: Path) -> tuple[list[Submission], list[str]]:
    """The submissions in `folder`, and the names of the files that belong to none."""
    students: dict[str, Submission] = {}
    strays = []
    entries = [
        entry
        for entry in sorted(folder.iterdir())
        if not _is_ignored(entry.name)
        and not out.is_relative_to(entry)
        and entry not in (out / "feedback", out / "report.html")
        and not (entry.parent == out and entry.match("marks*.csv"))
    ]
    names = {entry: _student(entry) for entry in entries}
    numbered = sorted((n for n in names.values() if re.search(r"\d{4}", n)), key=len)
    for entry, name in names.items():
        if not name:
            strays.append(entry.name)
            continue
        if entry.is_file():  # 2024001_Li_final.ipynb joins 2024001_Li_5_03.ipynb
            name = next((n for n in numbered if name.startswith(f"{n}_")), name)
        students.setdefault(name.casefold(), Submission(name)).sources.append(entry)
    return sorted(students.values(), key=lambda each: each.student), strays


def _student(entry: Path) -> str:
    """A folder's name, or a file's name without the exercise."""
    if entry.is_dir():
        return printable(entry.name)
    if entry.suffix.lower() not in {".ipynb", *ARCHIVES}:
        return ""
    stem = _COPY.sub("", printable(entry.stem))
    titles = [re.escape(path.stem) for path in paths.NOTEBOOKS.glob("*.ipynb")]
    parts = re.split("|".join([*titles, _EXERCISE]), stem, flags=re.IGNORECASE)
    parts = [_TAIL.sub("", part).strip(_SEPARATORS) for part in parts]
    if not parts[0] and entry.suffix == ".ipynb":
        with suppress(ValueError, OSError):
            if entry.stat().st_size <= MOST_MEGABYTES * 2**20:
                parts.insert(0, "_".join(form(document.read(entry))))
    return next(filter(None, parts), stem)


def form(notebook: document.NotebookNode) -> list[str]:
    """The student's number and name, as far as they were filled in."""
    return [printable(part)[:60] for part in editions.student(notebook)[1::-1] if part]


def printable(name: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in name)


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "~$")) or name in IGNORED


class Unpacker:
    """Copies one submission into a scratch folder, counting its size on the way."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self._bytes = self._files = 0

    def copy(self, source: Path, target: Path, depth: int = 0) -> None:
        """Raises TooLarge. Links are left out, since they may point anywhere."""
        if source.is_symlink() or _is_ignored(source.name):
            return
        try:
            if source.is_dir():
                self._count(0)
                for child in sorted(source.iterdir()):
                    self.copy(child, target / child.name)
            elif source.suffix.lower() in ARCHIVES:
                self._unzip(source, target, depth)
            elif source.is_file():
                self._count(source.stat().st_size)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        except OSError as error:
            self._cannot_read(source.name, error.strerror)

    def _unzip(self, source: Path, target: Path, depth: int) -> None:
        if source.suffix.lower() != ".zip":
            if not source.name.endswith("ubyte.gz"):  # MNIST
                self._cannot_read(source.name, _("Of archives, only zip is read."))
            return
        try:
            with _open_zip(source) as archive:
                members = list(_members(archive))
                for member in members:
                    self._count(member.file_size)
                found = list(self._extract(archive, members, target))
        except TooLarge:
            raise
        except BAD_ZIP as error:
            self._cannot_read(source.name, error)
            return
        for inner in found:
            if inner.suffix.lower() == ".zip" and depth < 2:
                self._unzip(inner, inner.with_suffix(".unzipped"), depth + 1)

    def _extract(
        self, archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], target: Path
    ) -> Iterator[Path]:
        """A name that this system refuses, as too long or reserved, costs one file."""
        for member in members:
            try:
                # `extract` drops a drive, a leading slash and each `..` from a name.
                yield Path(archive.extract(member, target))
            except OSError as error:
                self._cannot_read(member.filename, error.strerror)

    def _count(self, size: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > MOST_MEGABYTES * 2**20 or self._files > MOST_FILES:
            message = _(
                "The submission was not marked: it holds more than {size} MB or "
                "{count} files."
            )
            raise TooLarge(message.format(size=MOST_MEGABYTES, count=MOST_FILES))

    def _cannot_read(self, name: str, reason: object) -> None:
        message = _("{name} cannot be read: {reason}")
        self.notes.append(printable(message.format(name=name, reason=reason))[:300])


def _open_zip(path: Path) -> zipfile.ZipFile:
    """macOS writes names in UTF-8 and Chinese Windows in GBK, and neither says so."""
    for encoding in ("utf-8", "gbk"):
        with suppress(UnicodeDecodeError):
            return zipfile.ZipFile(path, metadata_encoding=encoding)
    return zipfile.ZipFile(path)


def _members(archive: zipfile.ZipFile) -> Iterator[zipfile.ZipInfo]:
    for member in archive.infolist():
        parts = PurePosixPath(member.filename.replace("\\", "/")).parts
        if not member.is_dir() and not any(_is_ignored(p) for p in parts if p != ".."):
            # Windows cannot open a folder whose name ends in a space or a dot.
            member.filename = "/".join(part.rstrip(" .") for part in parts)
            yield member
