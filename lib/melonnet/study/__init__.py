"""What a notebook uses besides the networks: claims, figures, widgets and practice."""

from melonnet.core import progress
from melonnet.study.claims import claim
from melonnet.study.figures import COLOURS, figure, literal, show
from melonnet.study.frontend import is_live
from melonnet.study.practice import answers, check
from melonnet.study.widgets import explore

__all__ = [
    "COLOURS",
    "answers",
    "check",
    "claim",
    "explore",
    "figure",
    "literal",
    "show",
]

# A bar that comes and goes with the machine's speed has no place in stored output.
if not is_live():
    progress.OPTIONS["disable"] = True
