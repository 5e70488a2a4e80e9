"""The lesson's names, whatever the learner's cells do."""

import pytest

PARAMETERS = "seed = 0\neta = 0.5  # the learning rate"
IMPORTS = """
import numpy as np
import pandas as pd
from melonnet import core
from melonnet.study import (
    figure,
    remember_names,
    restore_names,
)
"""
BACKGROUND = """
rng = np.random.default_rng(seed)
x = rng.random((4, 2))
table = pd.DataFrame(x, columns=["a", "b"])
rows = [[1, 2], [3, 4]]
net = core.mlp([2, 3, 1], seed=seed)
fig, axes = figure(1, 2)
total = sum(rows[0])
def twice(v): return 2 * v
"""
LESSON = """
core.train(net, x, [0, 1, 1, 0], core.SGD(eta), epochs=3, seed=0, progress=False)
result = [twice(total), max(rows[1]), table.a.sum(), rng.random(), net.predict(x).sum()]
"""


def run(shell, *cells):
    for cell in cells:
        shell.run_cell(cell, store_history=True).raise_error()
    return shell.user_ns


def run_all(shell, your_turn="", practice=""):
    first = [PARAMETERS, IMPORTS, BACKGROUND, "remember_names()"]
    return run(shell, *first, your_turn, "restore_names()", LESSON, practice)


@pytest.mark.parametrize(
    "cell",
    [
        "x = None; eta = 9; seed = 4",
        "eta = 9",
        "x *= 0; rows[1].append(99); table['a'] = 0; rng.random(5)",
        "net.params[:] = 0",
        "sum = max = 3",
        "np = core = twice = None",
        "del x, total",
    ],
)
def test_the_lesson_computes_the_same(shell, cell):
    expected = run_all(shell)["result"]
    assert run_all(shell, cell)["result"] == expected
    assert run(shell, cell, "restore_names()", LESSON)["result"] == expected


def test_a_second_run_all_forgets_what_the_practice_hid(shell):
    expected = run_all(shell, practice="sum = 0; x += 1")["result"]
    assert run_all(shell)["result"] == expected


def test_the_learners_newest_names_survive(shell):
    run_all(shell, "helper = 1; my_answer = [1]")
    run(shell, "helper = 2", "remember_names()", "restore_names()")
    names = run_all(shell, "helper = 3; my_answer = [3]")
    assert (names["helper"], names["my_answer"]) == (3, [3])


def test_running_the_parameters_again_changes_them(shell):
    run_all(shell)
    assert run(shell, PARAMETERS.replace("0.5", "2"), "restore_names()")["eta"] == 2


def test_restoring_before_remembering_changes_nothing(shell):
    assert run(shell, IMPORTS, "x = 1", "restore_names()")["x"] == 1
