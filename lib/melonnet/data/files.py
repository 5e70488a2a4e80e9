"""Refusing a user's file in the same words, whatever it should hold."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from melonnet.language import _

UsersPath = str | os.PathLike[str]


@contextmanager
def reading(path: UsersPath) -> Iterator[Path]:
    """Give a path that exists. Any error becomes a ValueError that names the file."""
    text = os.fspath(path).strip('"')  # Windows copies a path with quotes round it
    file = Path(text).expanduser()
    name = " ".join((file.name or text).split())  # "C:\new" holds a line break
    try:
        if not os.path.exists(file):  # noqa: PTH110 (Path.exists can raise)
            message = _(
                "there is no such file or folder as {path!r}. A relative path starts "
                'in {folder}. Write a Windows path with /, as in "C:/data/fruit.csv".'
            )
            raise ValueError(message.format(path=text, folder=Path.cwd()))
        yield file
    except OSError as error:
        raise ValueError(f"{name}: {error.strerror or error}.") from None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    except Exception as error:  # zip, XML, ARFF and image code each fail in many ways
        message = _("{name}: the file is damaged, or of another kind ({error}).")
        raise ValueError(message.format(name=name, error=error)) from error
