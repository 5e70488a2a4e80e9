"""The language of everything that a student or a teacher reads."""


def _(message: str) -> str:
    """`message` in the language in use. Fill its {placeholders} afterwards."""
    return message


def wordings(message: str) -> set[str]:
    """`message` in every language, for reading an answer that was typed in any."""
    return {message}
