"""What a notebook uses besides the networks: claims, figures, widgets and practice."""

from melonnet.study.claims import claim
from melonnet.study.figures import COLOURS, figure, literal, show
from melonnet.study.frontend import place_progress_bars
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

place_progress_bars()
