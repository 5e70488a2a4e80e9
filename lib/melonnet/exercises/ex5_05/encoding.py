"""The first step of exercise 5.5: any coding that keeps the melons' attributes."""

from typing import Any

import numpy as np
import pandas as pd

from melonnet.core.layer import Array
from melonnet.data.datasets import watermelon_table
from melonnet.language import _
from melonnet.study.practice import (
    Experiment,
    Verdict,
    call,
    mistake,
    numbers,
    right,
    same,
    several,
)

LABEL = "好瓜"
TARGETS = (
    "y should be 1 for a good melon and 0 for a bad one, in the order of the rows."
)
LEAK = "The column 好瓜 is among your inputs, so the network is given the answer."
NUMBERED = (
    "The melon's number is among your inputs. Melons 1 to 8 are the good ones, so it "
    "gives the answer away."
)
LOST = "Different values of an attribute get the same inputs, so it is lost."


def my_encode(table: pd.DataFrame) -> tuple[Array, Array]:
    attributes = table.drop(columns="好瓜")
    x = pd.get_dummies(attributes).to_numpy(float)  # words become one-hot; numbers stay
    y = (table[["好瓜"]] == "是").to_numpy(float)
    return x, y


def _numbered_words(table: pd.DataFrame) -> tuple[Array, Array]:
    words = [pd.factorize(table[name])[0] for name in table.columns[:6]]
    return np.column_stack([*words, table.iloc[:, 6:8]]), my_encode(table)[1][:, 0]


def _with_input(table: pd.DataFrame, column: Any) -> tuple[Array, Array]:
    x, y = my_encode(table)
    return np.column_stack([x, column]), y


def _judge(answer: Any, rng: np.random.Generator) -> Verdict:
    table = watermelon_table().sample(frac=1, random_state=rng)

    def coded(table: pd.DataFrame) -> tuple[Array, Array]:
        x, y = several(call(answer, table), "x", "y")
        return numbers(x, "x", (len(table), None)), numbers(y, "y")

    x, y = coded(table)
    if not same(y.ravel(), (table[LABEL] == "是").to_numpy(float)):
        return mistake(TARGETS)
    if not same(coded(table.assign(**{LABEL: np.roll(table[LABEL], 1)}))[0], x):
        return mistake(LEAK)
    if not same(coded(table.set_axis(table.index[::-1]))[0], x):
        return mistake(NUMBERED)
    for name in table.columns.drop(LABEL):
        values, seen = sorted(set(table[name])), set()
        values = values if len(values) <= 3 else [values[0], values[-1]]
        for value in values:  # give the last melon each value in turn
            changed = table.copy()
            changed.loc[table.index[-1], name] = value
            seen.add(tuple(coded(changed)[0][-1]))
        if len(seen) < len(values):
            return mistake(LOST, _("Look at the column {name}.").format(name=name))
    message = _("Correct: {count} inputs, which keep all eight attributes.")
    if x.shape[1] < 13:  # two inputs are the fewest that leave three words unordered
        message = _(
            "This works: {count} inputs, which keep all eight attributes. But "
            "numbering the words puts one between the others. One-hot coding does not."
        )
    return right(message.format(count=x.shape[1]))


ENCODING = Experiment(
    judge=_judge,
    solution=my_encode,
    hints=[
        "Give each word an input of its own, which is 1 if the melon has that word "
        "and 0 if not. Density and sugar are numbers already.",
        "`pd.get_dummies` does that for every column of words. Take 好瓜 out first.",
    ],
    also_right=[_numbered_words],
    mistakes={
        TARGETS: lambda table: (my_encode(table)[0], 1 - my_encode(table)[1]),
        LEAK: lambda table: _with_input(table, table[LABEL] == "是"),
        NUMBERED: lambda table: _with_input(table, table.index),
        LOST: lambda table: my_encode(table.iloc[:, 6:]),
    },
)
