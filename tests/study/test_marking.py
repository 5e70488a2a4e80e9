"""The checker itself, on a small task of its own."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melonnet.study import answers, check, claim
from melonnet.study.practice import Prediction, Task, mark


def product(a, b):
    return a @ b


def inputs(rng, size):
    return rng.normal(size=(size + 1, size)), rng.normal(size=(size, size + 2))


TASK = Task(
    inputs,
    product,
    [],
    {"Doubled.": lambda a, b: 2 * a @ b},
    reference=np.dot,
    keeps_arguments=True,
)


def changes_its_argument(a, b):
    a *= 2
    return a @ b / 2


def crashes(a, b):
    wrong_way_round = np.linalg.inv(b)
    return wrong_way_round


@pytest.mark.parametrize(
    ("answer", "state", "message"),
    [
        (lambda a, b: ..., "○", "Not tried"),
        (lambda a, b: np.einsum("ij,jk", a, b).tolist(), "✓", "Correct"),
        (lambda a, b: (a @ b).astype(np.float32), "✓", "Correct"),
        (lambda a, b: a @ b * 2, "✗", "Doubled."),
        (lambda a, b: -a @ b, "✗", "sign of the result is flipped"),
        (lambda a, b: (a @ b).T, "✗", "transposed"),
        (lambda a, b: (a @ b)[None], "✗", "(1, 2, 3), not (2, 3)"),
        (lambda a, b: None, "✗", "`return` missing"),
        (lambda a, b: a @ b * np.nan, "✗", "NaN"),
        (lambda a, b: "a b", "✗", "Expected numbers"),
        (lambda a, b: [[1], [1, 2]], "✗", "Expected numbers"),
        (lambda a: a, "✗", "TypeError"),
        (changes_its_argument, "✗", "changed its argument `a`"),
        (crashes, "✗", "wrong_way_round = np.linalg.inv(b)"),
        (np.ones(3), "✗", "the function itself"),
    ],
)
def test_verdicts(answer, state, message):
    verdict = mark(TASK, answer)
    assert verdict.state == state
    assert message in verdict.message


def test_an_unknown_mistake_shows_the_smallest_input_that_fails():
    verdict = mark(TASK, lambda a, b: a[:, :1] @ b[:1])  # right for size 1 only
    assert all(
        word in verdict.message for word in ("expected =", "yours =", "a =", "b =")
    )
    assert verdict.message.split("b =")[1].count("[") == 3  # two rows: size 2


@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text(max_size=3),
        lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
        max_leaves=6,
    )
)
def test_no_result_raises_or_passes(result):
    assert mark(TASK, lambda a, b: result).state == "✗"


@pytest.mark.parametrize(
    ("right", "answer", "state", "message"),
    [
        ("up", " UP ", "✓", "Correct"),
        ("up", "down", "✗", "Not down."),
        ("up", 3, "✗", "one of 'down', 'up'"),
        (0.25, 1 / 4, "✓", "Correct"),
        (0.25, 0.5, "✗", "Not half."),
        (0.25, 9, "✗", "too large"),
        (0.25, "0.25", "✗", "a number"),
        (0.25, float("nan"), "✗", "a number"),
        (0.25, ..., "○", "Not tried"),
    ],
)
def test_predictions(right, answer, state, message):
    mistakes = {"down": "Not down."} if right == "up" else {0.5: "Not half."}
    verdict = mark(Prediction(lambda: right, "", [], mistakes), answer)
    assert verdict.state == state
    assert message in verdict.message


@pytest.mark.parametrize("name", ["5.3z", "5.99a", "", "hello"])
def test_an_unknown_task_is_named(name):
    with pytest.raises(ValueError, match="no practice task"):
        check(name, ...)


def test_each_hint_is_folded_inside_the_one_before(capsys):
    answers("5.3b")
    shown = capsys.readouterr().out
    assert shown.index("Hint 2") < shown.index("</details>") < shown.index("Worked")
    assert "<details open" not in shown


def test_claims(capsys):
    claim("One is\n  less than two.", np.less(1, 2))
    claim("One is more.", False)
    assert capsys.readouterr().out == "✓ One is less than two.\n✗ One is more.\n"
    with pytest.raises(TypeError, match="True or False"):
        claim("A number is always true.", 0.3)
