"""What a notebook uses besides the networks: claims, figures, widgets and practice."""

from melonnet.study.claims import claim
from melonnet.study.figures import COLOURS, figure, literal, show
from melonnet.study.frontend import place_progress_bars
from melonnet.study.names import remember_names, restore_names
from melonnet.study.practice import answers, check, hints
from melonnet.study.refusals import require
from melonnet.study.tables import show_table
from melonnet.study.widgets import explore

__all__ = [
    "COLOURS",
    "answers",
    "check",
    "claim",
    "explore",
    "figure",
    "hints",
    "literal",
    "remember_names",
    "require",
    "restore_names",
    "show",
    "show_table",
]

place_progress_bars()
