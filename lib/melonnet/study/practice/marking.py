"""Marking an answer of any kind. `check` and `melonnet mark` both come here."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from melonnet.language import _
from melonnet.study.practice import code
from melonnet.study.practice.kind import Kind, Written, find
from melonnet.study.practice.results import Unusable, parts
from melonnet.study.practice.verdict import (
    RIGHT,
    UNTRIED,
    Decided,
    Verdict,
    not_tried,
    unfinished,
    wrong,
)


@contextmanager
def quietly() -> Iterator[None]:
    """A diagnosis says more than NumPy's warnings do."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


def mark(task: Kind | str, answer: Any, seed: int = 0) -> Verdict:
    """Judge an answer to a task, or to the task of that name, on inputs from `seed`."""
    found = find(task) if isinstance(task, str) else task
    if isinstance(found, Written):
        return Verdict(UNTRIED, _("Write this answer in words. A person marks it."))
    written = code.definitions(answer)
    stub = code.stub(task) if isinstance(task, str) and written else ""
    blank = {part is ... for part in parts(answer)} == {True}
    if blank or code.is_untouched(written, stub):
        return not_tried()

    gap = code.first_gap(written)
    try:
        with quietly():
            verdict = found.assess(answer, np.random.default_rng(seed))
    except Unusable as stop:
        return unfinished(gap) if gap else stop.verdict
    except Decided as stop:
        verdict = stop.verdict
    except (Exception, SystemExit) as error:
        return unfinished(gap) if gap else wrong(code.crash(error, answer))

    if verdict.state == RIGHT or not gap:
        return verdict
    if verdict.state == UNTRIED:
        return unfinished(gap)
    note = _("There is also a ... left in your code.")
    return replace(verdict, message=f"{verdict.message}\n{note}\n{gap}")
