"""What every command does at the terminal."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click
import wcwidth

from melonnet.language import _, speaking
from melonnet.printing import WITH_STAND_INS

_CHINESE_ENCODINGS = {"gb2312", "gbk", "gb18030"}


class _Refusal(click.ClickException):
    exit_code = 2  # as for click's own usage errors

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # Worded now: click shows it after the command's language has ended.
        self.line = _("Error: {message}").format(message=message)

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(self.line, file, err=True)


def prepare_output() -> None:
    """Keep `✓` and Chinese readable whatever the locale or code page.

    On Chinese Windows, PowerShell and cmd read a pipe as GBK, so that encoding stays.
    """
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if codecs.lookup(stream.encoding).name in _CHINESE_ENCODINGS:
            stream.reconfigure(errors=WITH_STAND_INS)
        else:
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show bad input or a file that cannot be used as a message, not a traceback."""
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly, as `melonnet list | head` expects
    except (ValueError, OSError) as error:
        raise _Refusal(str(error)) from error


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(wcwidth.width, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(wcwidth.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join(lines)


def speak(language: str | None, folder: Path) -> None:
    """Use `language` until the command ends, or else that of the folder's notebooks."""
    from melonnet.workbook.learner import copies

    language = language or copies.folder_kind(folder)[1]
    click.get_current_context().with_resource(speaking(language))


def workbook() -> Path:
    """The folder of notebooks to use. Says which it is."""
    from melonnet.workbook import catalog

    folder = catalog.find_workbook()
    message = _("No workbook here: using the packaged notebooks in {folder}")
    if Path.cwd() in (folder, folder.parent):
        message = _("Using the workbook in {folder}")
    click.echo(message.format(folder=folder))
    return folder


def own_copy(language: str | None = None) -> Path:
    """The learner's copy, which must exist. Says where it is."""
    from melonnet.workbook import catalog

    folder = catalog.find_copy()
    speak(language, folder)
    if not catalog.notebooks(folder):
        message = _(
            "There is no copy of the workbook in {folder}. Go to the folder that has "
            "yours, or make one with `melonnet lab`."
        )
        raise ValueError(message.format(folder=Path.cwd()))
    click.echo(_("Using the workbook in {folder}").format(folder=folder))
    return folder


def say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
