"""Exercise 5.5's steps, with answers that the tasks do not list themselves."""

import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder, scale

from melonnet.core import SGD, mlp, train
from melonnet.data.datasets import watermelon
from melonnet.exercises.ex5_05 import judging, solution
from melonnet.exercises.ex5_05.weights import unpacked
from melonnet.study.practice import mark


def with_the_library(size, rows=slice(None), **options):
    def answer(x, y, q, eta, epochs, rng):
        net, history = mlp([x.shape[1], q, y.shape[1]], seed=rng), []

        def note(net):
            history.append([p.copy() for p in unpacked(net)])

        note(net)
        how = {"batch_size": size, "callback": note, "seed": rng, **options}
        train(net, x[rows], y[rows], SGD(eta), epochs=epochs, **how)
        return history

    return answer


def test_another_sound_coding_passes():
    def encode(table):
        coder = OneHotEncoder(drop="first", sparse_output=False)
        x = [coder.fit_transform(table.iloc[:, :6]), scale(table.iloc[:, 6:8])]
        return np.hstack(x).tolist(), table["好瓜"].map({"是": 1, "否": 0})

    assert mark("5.5p", encode).message.startswith("Correct: 13 inputs")


def test_a_coding_that_ignores_the_table_fails():
    assert mark("5.5p", lambda table: watermelon()).state == "✗"


def test_drawing_with_replacement_is_standard_bp_too():
    verdict = mark("5.5s", with_the_library(1, sampling="replacement"))
    assert verdict.state == "✓"
    figure, _ = verdict.draw()
    ours, yours, _ = (line.get_ydata() for line in figure.axes[0].lines)
    assert ours[-1] < 0.01 and yours[-1] < 0.01 < yours[0]


def test_accumulated_bp_is_drawn_exactly_over_ours():
    figure, _ = mark("5.5t", with_the_library(None)).draw()
    ours, yours, _ = (line.get_ydata() for line in figure.axes[0].lines)
    assert np.allclose(ours, yours)


def test_training_on_some_of_the_melons_fails():
    verdict = mark("5.5s", with_the_library(1, rows=slice(8)))
    assert verdict.state == "✗" and "Is every sample used" in verdict.message


@pytest.mark.parametrize("task", ["5.5s", "5.5t"])
def test_fixed_weights_fail(task):
    def answer(x, y, q, eta, epochs, rng):
        return [unpacked(mlp([x.shape[1], q, y.shape[1]], seed=0))] * (epochs + 1)

    assert mark(task, answer).mistake == judging.FROZEN


def test_the_last_weights_alone_are_not_a_history():
    verdict = mark("5.5s", lambda *given: solution.my_standard_bp(*given)[-1])
    assert "epochs + 1 entries" in verdict.message


def test_doubling_the_rows_changes_nothing():
    assert mark("5.5a", "the same").state == "✓"
