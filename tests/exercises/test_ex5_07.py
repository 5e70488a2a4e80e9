"""Exercise 5.7: networks as learners build them, and the slider's weights."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melonnet.data.datasets import xor
from melonnet.exercises.ex5_07.margin import margin, widest_margin
from melonnet.study.practice import mark

X, Y = xor()


def rho(c, beta):
    return np.exp(-beta * ((X[:, None] - np.array(c)) ** 2).sum(axis=-1))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(0.02, 10))
def test_two_centres_classify_for_every_beta(beta):
    hidden, r = rho(X[1:3], beta), np.exp(-beta)
    w = widest_margin(hidden, Y)
    assert w == pytest.approx([1 / (1 + r) ** 2] * 2)
    assert margin(hidden @ w, Y) == pytest.approx(np.tanh(beta / 2) ** 2 / 2, rel=1e-4)
    assert mark("5.7q", lambda: (X[1:3], [beta, beta], w)).state == "✓"


@pytest.mark.parametrize("second", [(0, 1), (0.5, 0.5)])
def test_some_pairs_of_centres_cannot_classify(second):
    hidden = rho([(0, 1), second], 2)
    assert margin(hidden @ widest_margin(hidden, Y), Y) < 1e-9


def test_random_centres_with_least_squares_are_exact():
    def network(beta):
        c = np.random.default_rng(1).random((7, 2))
        return c, np.linalg.lstsq(rho(c, beta), Y)[0]

    verdict = mark("5.7r", network)
    assert verdict.state == "✓"
    assert "are 0, 1, 1, 0." in verdict.message
    assert len(verdict.draw()[0].axes) == 2


def test_weights_copied_for_one_beta_are_named():
    verdict = mark("5.7r", lambda beta: (X, [-0.9841, 1.5185, 1.5185, -0.9841]))
    assert "not for the given β" in verdict.message


@pytest.mark.parametrize(
    ("network", "says"),
    [
        (([[0, 1], [1, 1]], [3, 3], [1, 1]), "second and third"),
        (([[0, 1], [1, 0]], [3, 3], [1, 1, 0]), "shape of `w`"),
        (([[0, 1], [1, 0]], [3, 0], [1, 1]), "above 0"),
        (([[0, 1], [1, 0]], [3, 3], [0, 0]), "same side"),
    ],
)
def test_a_wrong_network_is_told_why(network, says):
    verdict = mark("5.7q", lambda: network)
    assert verdict.state == "✗" and says in verdict.message


def test_three_values_may_be_one_array():
    def xor_with_bias(beta1, beta2):
        hidden = rho([(0, 0), (1, 1)], np.array([beta1, beta2]))
        return np.linalg.lstsq(np.column_stack([hidden, np.ones(4)]), Y)[0]

    assert mark("5.7b", xor_with_bias).state == "✓"


def test_doubling_the_square_divides_beta_by_four():
    assert [mark("5.7a", beta).state for beta in (1 / 4, 0.24, 0.26)] == list("✓✗✗")
