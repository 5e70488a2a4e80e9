"""Exercise 5.4's tasks, on answers that the common tests do not try."""

import numpy as np
import pytest

from melonnet.core import SGD, SquaredError, mlp, train
from melonnet.exercises.ex5_04 import your_turn
from melonnet.study.practice import find, mark


def test_the_new_limit_is_the_one_found_by_hand():
    assert find("5.4a").outcome() == pytest.approx(0.8 / 10**2, rel=1e-4)
    assert [mark("5.4a", value).state for value in (0.008, 0.00805)] == ["✓", "✗"]


def test_the_library_may_train_the_neuron():
    def descent(x, y, eta, epochs):
        net = mlp([x.shape[1], 1], loss=SquaredError("identity"))
        net.params[:] = 0
        for _ in range(epochs):
            train(net, x, y, SGD(eta), epochs=1)
            yield net.params.copy()

    verdict = mark("5.4p", descent)
    assert verdict.state == "✓"
    assert "η = 0.5 ends with the lowest error" in verdict.message


def test_an_update_after_each_sample_is_not_accumulated_bp():
    def descent(x, y, eta, epochs):
        rows, u = np.column_stack([x, -np.ones(len(x))]), np.zeros(x.shape[1] + 1)
        for _ in range(epochs):
            for row, label in zip(rows, y, strict=True):
                u = u - eta * (row @ u - label) * row / len(x)
            yield u

    assert mark("5.4p", descent).state == "✗"


def test_a_network_may_be_trained_by_standard_bp_in_the_library():
    def outputs(x, y, eta):
        net = mlp([2, 4, 1], seed=2)
        train(net, x, y, SGD(eta), epochs=100, batch_size=1, seed=0)
        return net.predict(x)

    assert mark("5.4q", outputs).state == "✓"


@pytest.mark.parametrize(
    "outputs",
    [
        lambda x, y, eta: your_turn.my_outputs(x, y, 10),
        lambda x, y, eta: mlp([2, 5, 1], seed=0).predict(x),
        lambda x, y, eta: 0.05 + 0.9 * y,
    ],
    ids=["a fixed rate", "no training", "the labels"],
)
def test_the_rate_must_matter(outputs):
    assert mark("5.4q", outputs).mistake == your_turn.SAME


def test_line_search_may_change_its_argument():
    def in_place(hessian, w, steps):
        for _ in range(steps):
            grad = hessian @ w
            yield (eta := grad @ grad / (grad @ hessian @ grad))
            w -= eta * grad

    assert mark("5.4c", in_place).state == "✓"
