"""The language of everything that a student or a teacher reads.

The translations are gettext catalogs in a folder for each language. They are read as
they are, so a corrected sentence needs no compiling.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages.catalog import Catalog

ENGLISH, CHINESE = "en", "zh"
LOCALES = {ENGLISH: "en", CHINESE: "zh_CN"}

_language = ENGLISH
_noted: list[str] | None = None


def use_language(language: str) -> None:
    """From now on, give hints, diagnoses and messages in "en" or "zh"."""
    global _language
    if language not in LOCALES:
        raise ValueError(f"Unknown language {language!r}. Choose 'en' or 'zh'.")
    _language = language


def current_language() -> str:
    return _language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    before = _language
    use_language(language)
    try:
        yield
    finally:
        use_language(before)


@contextmanager
def noting() -> Iterator[list[str]]:
    """Collect the messages that are asked for, to put them in the catalogs."""
    global _noted
    noted: list[str] = []
    _noted = noted
    try:
        yield noted
    finally:
        _noted = None


def _(message: str) -> str:
    """`message` in the language in use. Fill its {placeholders} afterwards."""
    if _noted is not None:
        _noted.append(message)
    return translations(_language).get(message, message)


def wordings(message: str) -> set[str]:
    """`message` in every language, for reading an answer that was typed in any."""
    return {translations(language).get(message, message) for language in LOCALES}


def catalog_folder(language: str) -> Path:
    return Path(__file__).with_name(LOCALES[language])


def read_catalog(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po  # English needs none

    try:
        with path.open(encoding="utf-8-sig") as file:
            return read_po(file, abort_invalid=True)
    except (PoFileError, UnicodeError) as error:
        raise ValueError(f"{path} is not a PO file in UTF-8: {error}") from error


@cache
def translations(language: str) -> dict[str, str]:
    """Each English message with its translation. A fuzzy one is out of date."""
    return {
        str(entry.id): str(entry.string)
        for path in sorted(catalog_folder(language).glob("*.po"))
        for entry in read_catalog(path)
        if entry.id and entry.string and not entry.fuzzy
    }
