"""What the checker says about an answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from melonnet.language import _

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNTRIED, WRONG, RIGHT = "○", "✗", "✓"

# Draws a figure, and returns it with its description. Only `check` calls it, so
# marking a class spends no time on figures.
Drawing = Callable[[], tuple["Figure", str]]


@dataclass(frozen=True)
class Verdict:
    state: str
    message: str  # in the reader's language
    mistake: str = ""  # the diagnosis in English, if it is one of the task's `mistakes`
    draw: Drawing | None = None


class Decided(Exception):
    """Ends the marking of an answer early, from however deep in a judge."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict


def right(message: str, draw: Drawing | None = None) -> Verdict:
    return Verdict(RIGHT, message, draw=draw)


def wrong(message: str, draw: Drawing | None = None) -> Verdict:
    return Verdict(WRONG, message, draw=draw)


def mistake(diagnosis: str, detail: str = "", draw: Drawing | None = None) -> Verdict:
    """A named mistake. `detail` is a further line, about this answer's own figures."""
    return Verdict(WRONG, f"{_(diagnosis)}\n{detail}".strip(), diagnosis, draw)


def not_tried() -> Verdict:
    message = _("Not tried yet. Replace the ... and run this cell again.")
    return Verdict(UNTRIED, message)


def unfinished(where: str = "") -> Verdict:
    message = _("Not finished yet. Replace each ... that is left.")
    return Verdict(UNTRIED, f"{message}\n{where}".strip())
