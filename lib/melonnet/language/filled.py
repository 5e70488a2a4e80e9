"""Translating a message whose {places} have already been filled."""

import re
from functools import cache

from melonnet.language import current_language, translations

PLACE = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}")


def translate_filled(text: str) -> str:
    """The translation of the message that `text` came from, or else `text`."""
    language = current_language()
    if known := translations(language).get(text):
        return known
    for longest, english, translated in _templates(language):
        if longest in text and (match := pattern(english).fullmatch(text)):
            values = dict(zip(PLACE.findall(english), match.groups(), strict=True))
            return _filled(translated, values)
    return text


def _filled(message: str, values: dict[str, str]) -> str:
    return PLACE.sub(lambda place: values.get(place[0], place[0]), message)


@cache
def _templates(language: str) -> list[tuple[str, str, str]]:
    """Each message that has places, after its longest fixed part; longest first."""
    found = [
        (max(PLACE.split(english), key=len), english, translated)
        for english, translated in translations(language).items()
        if PLACE.search(english) and "$" not in english
    ]
    return sorted(found, key=lambda row: -len(PLACE.sub("", row[1])))


def pattern(english: str) -> re.Pattern[str]:
    return re.compile("(.*?)".join(map(re.escape, PLACE.split(english))))
