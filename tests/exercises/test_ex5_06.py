"""Exercise 5.6's steps, with answers that the tasks do not list themselves."""

import numpy as np
import pytest

from melonnet.exercises.ex5_06 import your_turn
from melonnet.study.practice import mark


class Rprop:
    batch_size = None
    size, previous = 0.1, 0

    def step(self, w, grad, error):
        self.size = self.size * np.where(grad * self.previous < 0, 0.5, 1.2)
        self.previous = grad
        w -= np.minimum(self.size, 1) * np.sign(grad)  # in place
        return w


class AdaGrad:
    batch_size = 4
    total = 1e-12

    def step(self, w, grad, error):
        self.total = self.total + grad**2
        return list(w - 0.5 * grad / np.sqrt(self.total))


def rule(step, batch_size=16):
    return type("Rule", (), {"batch_size": batch_size, "step": staticmethod(step)})


@pytest.mark.parametrize("answer", [Rprop, AdaGrad])
def test_well_known_rules_win(answer):
    verdict = mark("5.6q", answer)
    assert verdict.state == "✓"
    assert verdict.message.count("held-out accuracy") == 4


def test_a_rule_that_blows_up_loses():
    verdict = mark("5.6q", rule(lambda w, grad, error: w - grad * np.exp(w @ w)))
    assert verdict.mistake == your_turn.SLOW


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Rprop(), "Pass the class itself"),
        (rule(lambda w, grad, error: w - grad, batch_size=0), "batch_size must be"),
        (rule(lambda w, grad, error: None), "returned None"),
        (rule(lambda w, grad, error: error), "The shape of"),
    ],
)
def test_a_malformed_rule_is_told_why(answer, words):
    verdict = mark("5.6q", answer)
    assert verdict.state == "✗" and words in verdict.message


def test_the_deviation_may_divide_by_m_less_one():
    def standardise(x_train, x_test):
        mean, deviation = x_train.mean(0), x_train.std(0, ddof=1)
        return [(x - mean) / deviation for x in (x_train, x_test)]

    assert mark("5.6p", standardise).state == "✓"


def test_adams_steps_do_not_depend_on_the_scale_of_the_error():
    assert mark("5.6a", 1).state == "✓"
    assert mark("5.6a", 1.01).state == "✗"
