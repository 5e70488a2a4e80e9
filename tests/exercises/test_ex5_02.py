"""Exercise 5.2's tasks, on answers that the common tests do not try."""

import numpy as np
import pytest
from scipy.special import expit

from melonnet.core import Adam, mlp, train
from melonnet.data.datasets import watermelon_alpha
from melonnet.exercises.ex5_02 import your_turn
from melonnet.study.practice import find, mark

STEPS = {"5.2q": "squared", "5.2r": "cross_entropy"}
each_step = pytest.mark.parametrize("name", STEPS)


def descent(name, eta=3, epochs=4000, threshold=1):
    def fit(x, y):
        w, theta = np.zeros(2), 0
        for _ in range(epochs):
            y_hat = expit(x @ w - theta)
            slope = (y_hat - y) * (4 * y_hat * (1 - y_hat) if name == "5.2q" else 1)
            w -= eta * slope @ x / len(x)
            theta += eta * slope.mean() * threshold
        return w, theta

    return fit


def test_the_new_output_is_the_one_found_by_hand_to_three_decimals():
    assert find("5.2a").outcome() == pytest.approx(9 / 13)
    states = [mark("5.2a", value).state for value in (0.692, 9 / 13, 0.686, 0.693)]
    assert states == ["✓", "✓", "✗", "✗"]


def test_the_comparison_is_with_the_published_logistic_regression():
    message = mark("5.2q", your_turn.my_squared_fit).message
    assert "Logistic regression has w = (3.2, 12.5) and b = -4.4" in message


@each_step
def test_the_library_may_do_the_training(name):
    def fit(x, y):
        net = mlp([2, 1], loss=STEPS[name], seed=0)
        train(net, x, y, Adam(0.1), epochs=1000)
        layer = net.layers[0]
        return layer.params["w"], layer.params["theta"]  # shapes (2, 1) and (1, 1)

    assert mark(name, fit).state == "✓"


@each_step
def test_an_update_after_each_melon_passes(name):
    def fit(x, y):
        rng, w, theta = np.random.default_rng(0), np.zeros(2), 0
        for _ in range(1500):
            for k in rng.permutation(len(x)):
                y_hat = expit(x[k] @ w - theta)
                g = (y[k] - y_hat) * (4 * y_hat * (1 - y_hat) if name == "5.2q" else 1)
                w, theta = w + 0.1 * g * x[k], theta - 0.1 * g
        return w, theta

    assert mark(name, fit).state == "✓"


@each_step
@pytest.mark.parametrize(
    ("fault", "diagnosis"),
    [
        ({"eta": 0.1}, your_turn.UNFINISHED),
        ({"epochs": 100}, your_turn.UNFINISHED),
        ({"threshold": 0}, your_turn.UNFINISHED),
        ({"threshold": -1}, your_turn.UPHILL),
        ({"epochs": 0}, your_turn.UPHILL),
    ],
)
def test_a_faulty_descent_is_diagnosed(name, fault, diagnosis):
    assert mark(name, descent(name, **fault)).mistake == diagnosis


def test_a_lower_error_than_the_usual_minimum_passes_and_is_not_called_a_minimum():
    def fit(x, y):
        melons = watermelon_alpha()[0]
        scores = melons @ [-180, 560] + 5  # 15 melons are right
        u = np.linalg.lstsq(np.column_stack([x, -np.ones(17)]), scores)[0]
        return u[:2], u[2]

    verdict = mark("5.2q", fit)
    assert verdict.state == "✓"
    assert (
        "Your error is 0.0609. Small steps from zero stop at 0.0872" in verdict.message
    )


def test_each_step_refuses_the_solution_of_the_other():
    assert mark("5.2q", your_turn.my_entropy_fit).mistake == your_turn.OTHER_LOSS
    assert mark("5.2r", your_turn.my_squared_fit).mistake == your_turn.OTHER_LOSS
