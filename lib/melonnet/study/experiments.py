"""What exercises 5.5 and 5.6 share: their data, fair splits and a race to a goal.

Splits are stacked along the replica axis, so one call of `train` runs them all.
"""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, inf
from timeit import repeat
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from melonnet.core import SGD, History, Network, Optimizer, mlp, train
from melonnet.core.layer import Array
from melonnet.data.datasets import watermelon
from melonnet.study.quartiles import median

BOOK_RATE = 0.1
MOST_ROWS, MOST_CELLS = 10_000, 2_000_000  # of a user's table; the rest is left out
LEAVE_ONE_OUT_ROWS, FOLDS = 40, 5
# A user's table gets this much work for each experiment. Work is counted, not timed,
# so that results do not depend on the machine. The unit is one sample through one
# input's weights, and the other two numbers are what an update costs on top of that.
WORK, PER_UPDATE, PER_WEIGHT = 8e8, 4000, 4
FEWEST_EPOCHS = 4


@dataclass(frozen=True)
class Splits:
    """Training and test sets, each of shape (splits, rows, ...).

    Sets of unequal size are padded by repeating rows. `tested` is False on padding.
    """

    x: Array
    y: Array
    labels: Array
    x_test: Array
    labels_test: Array
    tested: Array

    def __len__(self) -> int:
        return len(self.x)

    def repeat(self, times: int) -> Self:
        """All the splits `times` over, in the order of `Network.repeat`."""
        return type(self)(*(np.concatenate([a] * times) for a in vars(self).values()))

    def hits(self, guesses: Array) -> Array:
        """How many test rows of each split these classes get right."""
        return np.sum((guesses == self.labels_test) & self.tested, axis=-1)

    def hits_of(self, model: Any) -> Array:
        """The same for a scikit-learn classifier, fitted afresh to each split."""
        sets = zip(self.x, self.labels, self.x_test, strict=True)
        return self.hits(np.array([model.fit(x, y).predict(new) for x, y, new in sets]))


@dataclass(frozen=True)
class Problem:
    """A classification table, and how much training it can be given."""

    name: str
    raw: Array  # the inputs, unscaled
    labels: Array
    y: Array  # the targets
    goal: float  # the training error to reach
    standardise: bool = True
    work: float = inf
    summary: str = ""

    @property
    def x(self) -> Array:
        """All the inputs, for an experiment that holds nothing out."""
        return self._scaler().fit_transform(self.raw)

    def with_input(self, column: Array) -> Self:
        return replace(self, raw=np.column_stack([self.raw, column]))

    def sizes(self, hidden: int) -> list[int]:
        return [self.raw.shape[1], hidden, self.y.shape[1]]

    def runs(self, wanted: int) -> int:
        """`wanted`, or fewer on a large table of the user's."""
        fit = max(3, 500_000 // (len(self.raw) * self._width))
        return wanted if self.work == inf else min(wanted, fit)

    def batch(self, wanted: int) -> int:
        """`wanted`, or more on a large table of the user's."""
        return wanted if self.work == inf else max(wanted, len(self.raw) // 40)

    def epochs(self, wanted: int, networks: int, batch_size: int = 1) -> int:
        """`wanted`, or fewer if so many networks would take too long."""
        m, size = len(self.raw), networks * self._width
        cost = m * size + ceil(m / batch_size) * (PER_UPDATE + PER_WEIGHT * size)
        return int(min(wanted, max(FEWEST_EPOCHS, self.work / cost)))

    def holdout(self, runs: int, seed: int) -> Splits:
        """Random splits of 70% to 30% that keep the classes in proportion."""
        test = max(ceil(0.3 * len(self.raw)), int(self.labels.max()) + 1)
        splitter = StratifiedShuffleSplit(runs, test_size=test, random_state=seed)
        return self._stack(splitter.split(self.raw, self.labels))

    def folds(self, seed: int) -> Splits:
        """Splits that test each row once: leave-one-out, or k-fold on many rows."""
        if len(self.raw) <= LEAVE_ONE_OUT_ROWS:
            return self._stack(LeaveOneOut().split(self.raw))
        k = min(FOLDS, int(np.bincount(self.labels).max()))
        splitter = StratifiedKFold(k, shuffle=True, random_state=seed)
        with warnings.catch_warnings():  # a rare class is missing from some test sets
            warnings.filterwarnings("ignore", "The least populated class")
            return self._stack(splitter.split(self.raw, self.labels))

    @property
    def _width(self) -> int:
        return self.raw.shape[1] + self.y.shape[1] + 10  # the hidden units cost too

    def _scaler(self) -> StandardScaler:
        return StandardScaler(with_mean=self.standardise, with_std=self.standardise)

    def _stack(self, pairs: Iterable[tuple[Array, Array]]) -> Splits:
        trains, tests = zip(*pairs, strict=True)
        m, n = max(map(len, trains)), max(map(len, tests))
        parts = []
        for seen, unseen in zip(trains, tests, strict=True):
            x = self._scaler().fit(self.raw[seen]).transform(self.raw)
            a, b = np.resize(seen, m), np.resize(unseen, n)
            tested = np.arange(n) < len(unseen)
            parts.append(
                (x[a], self.y[a], self.labels[a], x[b], self.labels[b], tested)
            )
        return Splits(*map(np.array, zip(*parts, strict=True)))


def _one_hot(labels: Array) -> Array:
    return np.eye(labels.max() + 1)[labels]


def melons(goal: float) -> Problem:
    """Watermelon 3.0 with one output. Its inputs already lie between 0 and 1."""
    x, labels = watermelon()
    summary = f"watermelon 3.0: {len(x)} rows, {x.shape[1]} inputs"
    y = labels[:, None].astype(float)
    return Problem("watermelon 3.0", x, labels, y, goal, False, summary=summary)


def uci(name: str, goal: float) -> Problem:
    """Iris, Wine or Breast Cancer, as scikit-learn ships it, with one-hot targets."""
    from sklearn import datasets

    load = getattr(datasets, "load_" + name.lower().replace(" ", "_"))
    x, labels = load(return_X_y=True)
    summary = f"{name}: {len(x)} rows, {x.shape[1]} inputs, {labels.max() + 1} classes"
    return Problem(name, x, labels, _one_hot(labels), goal, summary=summary)


def own_table(
    path: str,
    target: str | int,
    goal: float,
    epochs: int,
    seed: int,
    effort: float = 1.0,
) -> Problem:
    """A user's table, cut to a workable size, with a goal that `epochs` can reach."""
    from melonnet.data.tables import load_table

    if not effort > 0:
        raise ValueError(f"effort must be positive, not {effort!r}.")
    table = load_table(path, target)
    x, labels, notes = table.data, table.target, [table.summary]
    most = min(MOST_ROWS, MOST_CELLS // x.shape[1])
    if len(x) > most:
        rows = _sample(labels, most, np.random.default_rng(seed))
        x, labels = x[rows], labels[rows]
        notes.append(f"Used: {most:,} rows drawn at random, to keep the run short")
    y = _one_hot(labels) if labels.max() > 1 else labels[:, None].astype(float)
    problem = Problem("your table", x, labels, y, goal, work=WORK * effort)
    if (reached := _pilot(problem, epochs, seed)) > goal:
        notes.append(
            f"Goal: raised from {goal:g} to {reached:g}, about what standard BP "
            "reached in a short trial"
        )
    return replace(problem, goal=max(goal, reached), summary="\n".join(notes))


def _sample(labels: Array, n: int, rng: np.random.Generator) -> Array:
    """n random rows, among them at least two of each class."""
    lots = rng.random(len(labels))
    for label in np.unique(labels):
        lots[rng.choice(np.flatnonzero(labels == label), 2, replace=False)] = -1
    return np.sort(np.argsort(lots)[:n])


def _pilot(problem: Problem, epochs: int, seed: int) -> float:
    """A training error that standard BP gets below with epochs to spare."""
    x, y = problem.x, problem.y
    net = mlp(problem.sizes(10), init="centred", seed=seed, replicas=3)
    epochs = ceil(problem.epochs(epochs, networks=problem.runs(30)) / 2)
    options: Any = {"batch_size": 1, "monitor": (x, y), "target": problem.goal / 1.1}
    history = train(net, x, y, SGD(BOOK_RATE), epochs=epochs, seed=seed, **options)
    return float(f"{1.05 * np.median(history.monitored.min(axis=0)):.2g}")


def epochs_to(errors: Array, goal: float) -> Array:
    """The first epoch, from 1, with an error below the goal; infinite if none."""
    return History(errors, errors, np.isinf(errors[-1])).epochs_to(goal)


def classes(net: Network, x: Array) -> Array:
    """The class that each replica gives each of its rows; −1 if it has diverged."""
    with np.errstate(all="ignore"):
        z = net.scores(x)
    guesses = z.argmax(axis=-1) if z.shape[-1] > 1 else z[..., 0] > 0
    return np.where(net.diverged[:, None], -1, guesses)


@dataclass(frozen=True)
class Race:
    """One method's runs. Arrays end in (rates, splits), or (splits,) for one rate."""

    rate: Any
    errors: Array  # training error after each epoch
    epochs: Array  # to reach the goal; infinite if the run never did
    accuracy: Array  # on the test set, on reaching the goal or else at the end
    time_an_epoch: Callable[[], float]

    def at_best_rate(self) -> Self:
        """The runs at the rate with the fewest median epochs. No test row has a say.

        Ties go to the rate with more finishers, then to the lower training error.
        """
        stalled = np.isinf(self.epochs).sum(axis=-1)
        i = np.lexsort([median(self.errors.min(axis=0)), stalled, median(self.epochs)])[
            0
        ]
        return replace(
            self,
            rate=self.rate[i],
            errors=self.errors[:, i],
            epochs=self.epochs[i],
            accuracy=self.accuracy[i],
        )

    def seconds(self) -> Array:
        """The time that each run would take to reach the goal, if trained alone."""
        return self.epochs * self.time_an_epoch()


def race(
    starts: Network,
    splits: Splits,
    rule: Callable[[Any], Optimizer],
    rates: ArrayLike,
    goal: float,
    **options: Any,
) -> Race:
    """Train each start on its split at each rate, until all reach the goal.

    A run is tested as it was on reaching the goal, however long the others take.
    `options` go to `train`.
    """
    shape, n = (*np.shape(rates), len(splits)), np.size(rates)
    net, sets, snapshots = starts.repeat(n), splits.repeat(n), []
    history = train(
        net,
        sets.x,
        sets.y,
        rule(np.repeat(rates, len(splits))),
        monitor=(sets.x, sets.y),
        target=goal,
        callback=lambda net: snapshots.append(net.params.copy()),
        **options,
    )
    epochs = history.epochs_to(goal)
    last = np.minimum(epochs, len(snapshots)).astype(int) - 1
    stopped = net.with_params([snapshots[t][i] for i, t in enumerate(last)])
    accuracy = sets.hits(classes(stopped, sets.x_test)) / sets.tested.sum(axis=-1)
    alone = starts, splits.x[0].copy(), splits.y[0].copy(), rule(BOOK_RATE)
    return Race(
        rates,
        history.monitored.reshape(-1, *shape),
        epochs.reshape(shape),
        accuracy.reshape(shape),
        partial(seconds_per_epoch, *alone, options.get("batch_size")),
    )


def seconds_per_epoch(
    net: Network, x: Array, y: Array, optimizer: Optimizer, batch_size: int | None
) -> float:
    """What an epoch costs one network trained alone: the best of three trials."""
    epochs = ceil(200 / ceil(len(x) / (batch_size or len(x))))

    def trial() -> None:
        one = net.select(0)
        train(one, x, y, optimizer, epochs=epochs, batch_size=batch_size, seed=0)

    return min(repeat(trial, number=1, repeat=3)) / epochs


def table(
    results: Mapping[str, Mapping[str, Race]],
    columns: Mapping[str, Callable[[Race], str]],
) -> pd.DataFrame:
    """A row for each data set and method."""
    rows = {
        (name, method): {title: cell(result) for title, cell in columns.items()}
        for name, by_method in results.items()
        for method, result in by_method.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")
