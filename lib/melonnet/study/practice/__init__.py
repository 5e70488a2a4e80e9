"""Tasks: `check` marks an answer, and `answers` offers hints and the solution."""

from melonnet.study.practice.cells import answers, check, hints
from melonnet.study.practice.experiment import Experiment
from melonnet.study.practice.kind import Kind, Written, exercises, find, tasks
from melonnet.study.practice.marking import mark
from melonnet.study.practice.prediction import Prediction
from melonnet.study.practice.results import call, numbers, same, several
from melonnet.study.practice.task import Task
from melonnet.study.practice.verdict import (
    RIGHT,
    UNTRIED,
    WRONG,
    Decided,
    Verdict,
    mistake,
    right,
    unfinished,
    wrong,
)

__all__ = [
    "RIGHT",
    "UNTRIED",
    "WRONG",
    "Decided",
    "Experiment",
    "Kind",
    "Prediction",
    "Task",
    "Verdict",
    "Written",
    "answers",
    "call",
    "check",
    "exercises",
    "find",
    "hints",
    "mark",
    "mistake",
    "numbers",
    "right",
    "same",
    "several",
    "tasks",
    "unfinished",
    "wrong",
]
