"""Racing training methods to a goal, from the same starts on the same splits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import ceil
from timeit import repeat
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from melonnet.core import Network, Optimizer, epochs_to, mlp, train
from melonnet.core.layer import Array
from melonnet.language import _
from melonnet.study.quartiles import median, spread
from melonnet.study.rules import OneRuleEach, WatchedError
from melonnet.study.splits import Problem

BOOK_RATE = 0.1


@dataclass(frozen=True)
class Race:
    """One method's runs. Arrays end in (rates, splits), or (splits,) for one rate."""

    rate: Any
    errors: Array  # on the training rows, after each epoch
    accuracies: Array  # on the test rows, after each epoch
    goal: float

    @property
    def epochs(self) -> Array:
        """To reach the goal; infinite if the run never did."""
        return epochs_to(self.errors, self.goal)

    @property
    def accuracy(self) -> Array:
        """On the test rows, on reaching the goal or else after the last epoch."""
        last = np.minimum(self.epochs, len(self.errors)).astype(int) - 1
        return np.take_along_axis(self.accuracies, last[None], axis=0)[0]

    def at(self, i: int) -> Self:
        """The runs at rate number i."""
        errors, accuracies = self.errors[:, i], self.accuracies[:, i]
        return replace(self, rate=self.rate[i], errors=errors, accuracies=accuracies)

    def at_best_rate(self) -> Self:
        """The runs at the rate with the fewest median epochs. No test row has a say.

        Ties go to the rate with more finishers, then to the lower training error.
        """
        stalled = np.isinf(self.epochs).sum(axis=-1)
        lowest = median(self.errors.min(axis=0))
        return self.at(np.lexsort([lowest, stalled, median(self.epochs)])[0])


class Track:
    """A problem's splits, with one starting network for each."""

    def __init__(self, problem: Problem, hidden: int, runs: int, seed: int) -> None:
        self.name, self.goal, self.seed = problem.name, problem.goal, seed
        self.splits = problem.holdout(runs, seed)
        sizes = [problem.x.shape[1], hidden, problem.classes]
        self.starts = mlp(
            sizes, loss=WatchedError(), init="centred", seed=seed, replicas=runs
        )

    @property
    def rows(self) -> int:
        """In each training set."""
        return self.splits.x.shape[1]

    def race(
        self,
        rule: Callable[..., Any],
        rates: ArrayLike | None = None,
        *,
        batch_size: int | None,
        epochs: int,
    ) -> Race:
        """Train from every start at each rate, until all the runs reach the goal.

        `rule` is a subclass of `Optimizer`, or else makes a `Rule` for one network.
        It is given the rate, if there is one.
        """
        each = np.array(rates)
        net, sets = self.starts.repeat(each.size), self.splits.repeat(each.size)
        accuracies = []
        history = train(
            net,
            sets.x,
            sets.y,
            _optimizer(rule, each.repeat(len(self.splits)), net),
            epochs=epochs,
            batch_size=batch_size,
            monitor=(sets.x, sets.y),
            target=self.goal,
            callback=lambda net: accuracies.append(sets.accuracy(sets.outputs(net))),
            seed=self.seed,
        )
        shape = (-1, *each.shape, len(self.splits))
        errors = history.monitored.reshape(shape)
        return Race(rates, errors, np.reshape(accuracies, shape), self.goal)


def _optimizer(rule: Any, rates: Array, net: Any) -> Optimizer:
    takes_all_replicas = isinstance(rule, type) and issubclass(rule, Optimizer)
    if takes_all_replicas:
        return rule(rates)
    rules = [rule() if rate is None else rule(rate) for rate in rates]
    return OneRuleEach(rules, net.loss)


def results(races: Mapping[str, Race]) -> pd.DataFrame:
    """A row for each method: its rate, its median epochs and its mean accuracy."""
    rows = [
        {
            "η": "—" if race.rate is None else f"{race.rate:g}",
            _("epochs to the goal"): spread(race.epochs),
            _("epochs trained"): f"{len(race.errors):,}",
            _("held-out accuracy"): f"{race.accuracy.mean():.0%}",
        }
        for race in races.values()
    ]
    return pd.DataFrame(rows, index=list(races))


def seconds_per_epoch(
    starts: Network,
    x: Array,
    y: Array,
    rule: Callable[..., Any],
    rate: float | None,
    batch_size: int,
) -> float:
    """What an epoch costs one network trained alone: the best of three trials."""
    epochs = ceil(100 / ceil(len(x) / batch_size))

    def trial() -> None:
        net = starts.select([0])
        optimizer = _optimizer(rule, np.array([rate]), net)
        train(net, x, y, optimizer, epochs=epochs, batch_size=batch_size, seed=0)

    return min(repeat(trial, number=1, repeat=3)) / epochs
