"""Races on a user's table: cut to a workable size, with their findings in sentences.

Work is counted, not timed, so that the results do not depend on the machine.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

from melonnet.core import SGD
from melonnet.core.layer import Array
from melonnet.language import _
from melonnet.language.filled import translate_filled
from melonnet.study.quartiles import median
from melonnet.study.races import Race, Track
from melonnet.study.splits import Problem

MOST_ROWS, MOST_CELLS = 10_000, 2_000_000  # the rest is left out
WORK = 7e9  # for each race. A unit is roughly a nanosecond
FEWEST_RUNS, FEWEST_EPOCHS = 3, 6


class OwnTrack(Track):
    """A track on `load_table`'s result, whose races get only so much work each."""

    def __init__(
        self,
        name: str,
        table: Bunch,
        goal: float,
        hidden: int,
        runs: int,
        seed: int,
        effort: float,
    ) -> None:
        x, labels = table.unfilled, table.target
        most = min(MOST_ROWS, MOST_CELLS // x.shape[1])
        if len(x) > most:
            rows = _sample(labels, most, np.random.default_rng(seed))
            x, labels = x[rows], labels[rows]
            note = _("To keep the run short, {rows} rows were drawn at random.")
            print(note.format(rows=f"{most:,}"))
        runs = min(runs, max(FEWEST_RUNS, 500_000 // (x.size + 10 * len(x))))
        super().__init__(Problem(name, x, labels, goal), hidden, runs, seed)
        self.work = WORK * effort

    def race(
        self,
        rule: Callable[..., Any],
        rates: ArrayLike | None = None,
        *,
        batch_size: int | None,
        epochs: int,
    ) -> Race:
        """As on any track, but with fewer epochs if these would take too long."""
        networks = np.array(rates).size * len(self.splits)
        weights = self.starts.params.shape[-1]
        update = 40_000 + networks * (500 + 4 * weights)
        row = networks * (500 + weights)
        updates = ceil(self.rows / (batch_size or self.rows))
        epoch = 150_000 + updates * update + self.rows * row
        epochs = int(min(epochs, max(FEWEST_EPOCHS, self.work / epoch)))
        return super().race(rule, rates, batch_size=batch_size, epochs=epochs)

    def baseline(self, rate: float, epochs: int) -> Race:
        """Race standard BP. If most runs miss the goal, set one that they reach."""
        race = self.race(SGD, rate, batch_size=1, epochs=epochs)
        if np.isinf(median(race.epochs)):
            early = race.errors[: ceil(len(race.errors) / 2)]
            self.goal = float(f"{1.02 * median(early.min(axis=0)):.3g}")
            note = _(
                "Standard BP did not reach the goal of {old} (epochs allowed: "
                "{epochs}). The goal is now {new}, which most of its runs reached "
                "in the first half of those epochs."
            )
            print(note.format(old=race.goal, epochs=len(race.errors), new=self.goal))
        return replace(race, goal=self.goal)

    def findings(self, races: Mapping[str, Race], method: str) -> None:
        """Print how one method did against each of the others, and accuracies."""
        for other in races:
            if other != method:
                print(_against(method, other, races))
        accuracies = [race.accuracy.mean() for race in races.values()]
        commonest = self.splits.y[0].mean(axis=0).argmax()
        guess = self.splits.y_test[..., commonest].mean()
        sentence = _(
            "Held-out accuracy is between {low:.1%} and {high:.1%}. Always guessing "
            "the commonest class gives {guess:.1%}."
        )
        print(sentence.format(low=min(accuracies), high=max(accuracies), guess=guess))


def _against(one: str, other: str, races: Mapping[str, Race]) -> str:
    """Which of two methods needed fewer epochs, by the median."""
    first, second = sorted([one, other], key=lambda name: median(races[name].epochs))
    fewer, more = median(races[first].epochs), median(races[second].epochs)
    if np.isinf(fewer):
        sentence = _('Neither "{first}" nor "{second}" reached the goal in most runs.')
    elif np.isinf(more):
        sentence = _(
            '"{first}" reached the goal in most runs, and "{second}" did not within '
            "the epochs that it was allowed."
        )
    elif fewer == more:
        sentence = _('"{first}" and "{second}" needed equally many epochs: {fewer}.')
    else:
        sentence = _(
            '"{first}" needed fewer epochs than "{second}": {fewer} against {more}.'
        )
    return sentence.format(
        first=translate_filled(first),
        second=translate_filled(second),
        fewer=f"{fewer:,.0f}",
        more=f"{more:,.0f}",
    )


def _sample(labels: Array, n: int, rng: np.random.Generator) -> Array:
    """n random rows, among them at least two of each class."""
    lots = rng.random(len(labels))
    for label in np.unique(labels):
        lots[rng.choice(np.flatnonzero(labels == label), 2, replace=False)] = -1
    return np.sort(np.argsort(lots)[:n])
