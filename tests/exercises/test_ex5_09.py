"""Exercise 5.9: the solutions against finite differences, and other forms of them."""

import numpy as np
import pytest

from melonnet.core import numerical_gradient
from melonnet.exercises.ex5_09 import your_turn
from melonnet.exercises.ex5_09.your_turn import NOTATION, NOW, SLOPE, STEPS
from melonnet.study.notation import Formula
from melonnet.study.practice import mark

NET = NOTATION.complete(NOTATION.draw(np.random.default_rng(3)))


def table(factor):
    formula = Formula(NOTATION, NOTATION.parse(factor.solution))
    return formula.table(NET, factor.indices)


@pytest.mark.parametrize("factor", [*STEPS["s"].factors, *STEPS["t"].factors])
def test_each_update_is_gradient_descent(factor):
    slopes = numerical_gradient(
        lambda: NOTATION.complete(NET)["error"], NET[factor.updates]
    )
    assert table(factor) == pytest.approx(-NET["eta"] * slopes, abs=1e-8)


def test_the_error_terms_are_those_that_the_updates_use():
    e, b = NET["e"][:, :-1], NET["b"][:, 1:]
    assert table(your_turn.OUTPUT_TERM) == pytest.approx(NET["g"])
    assert table(your_turn.HIDDEN_TERM) == pytest.approx(e)
    assert table(your_turn.STATE_ERROR) == pytest.approx(-e / (b * (1 - b)))


@pytest.mark.parametrize(
    ("later", "state"),
    [
        ("Piecewise((Sum(u[h, n] * e[n, t + 1], (n, 1, q)), t < T), (0, True))", "✓"),
        ("Sum(u[h, p] * e[p, t - 1], (p, 1, q))", "✗"),
        ("u[h, h] * e[h, t + 1]", "✗"),
        ("u[h, p] * e[p, t + 1]", "✗"),
    ],
)
def test_the_term_from_the_next_step(later, state):
    texts = f"-{NOW} - {later}", f"{SLOPE} * ({NOW} + {later})"
    assert mark("5.9r", list(map(NOTATION.parse, texts))).state == state


@pytest.mark.parametrize(("first", "state"), [(1, "✓"), (2, "✓"), (3, "✗"), (0, "✗")])
def test_the_first_step_adds_nothing_to_delta_u(first, state):
    delta_u = NOTATION.parse(f"eta * Sum(e[h, t] * b[p, t - 1], (t, {first}, T))")
    assert mark("5.9t", [*STEPS["t"].right_answers()[0][:2], delta_u]).state == state


def test_the_ratio_needs_its_three_decimals():
    answers = (8 * 0.9 * 0.1) ** 5, 0.193, 0.194, 0.19
    assert [mark("5.9a", answer).state for answer in answers] == list("✓✓✗✗")
