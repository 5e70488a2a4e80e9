"""The checker itself, on a small task of its own."""

import io
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from IPython.utils.capture import capture_output

from melonnet.study import answers, check, claim, hints
from melonnet.study.practice import (
    Experiment,
    Prediction,
    Task,
    call,
    find,
    mark,
    numbers,
    right,
    several,
    wrong,
)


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


def half_written(a, b):
    scale = ...
    return scale * a[..., :] @ b


def uses_half_written(a, b):
    return half_written(a, b)


def leaves_a_gap_unused(a, b):
    ...
    return a @ b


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
        (lambda a, b: sp.Matrix(a) * sp.Matrix(b), "✓", "Correct"),
        (lambda a, b: sp.Symbol("x") * sp.Matrix(a @ b), "✗", "Expected numbers"),
        (lambda a, b: (row @ b for row in a), "✓", "Correct"),
        (lambda a, b: (1 / 0 for row in a), "✗", "ZeroDivisionError"),
        (lambda a, b: count(), "✗", "without end"),
        (lambda a, b: (a @ b, ...), "○", "Not finished"),
        (half_written, "○", "scale = ..."),
        (uses_half_written, "○", "In half_written"),
        (leaves_a_gap_unused, "✓", "Correct"),
    ],
)
def test_verdicts(answer, state, message):
    verdict = mark(TASK, answer)
    assert verdict.state == state
    assert message in verdict.message


def test_arguments_may_change_unless_the_task_forbids_it():
    task = replace(TASK, keeps_arguments=False)
    assert mark(task, changes_its_argument).state == "✓"


@pytest.mark.parametrize("pack", [tuple, list, np.array, iter, sp.Matrix])
def test_several_values_come_in_any_container(pack):
    def ends(a, b):
        return a.min(), b.max()

    task = Task(inputs, ends, [], {}, reference=ends, outputs=("low", "high"))
    assert mark(task, lambda a, b: pack(ends(a, b))).state == "✓"
    assert "Return 2 values" in mark(task, lambda a, b: pack([1, 2, 3])).message


def test_a_judge_keeps_its_inputs_and_they_follow_the_seed():
    def judge(answer, rng):
        x = rng.random(3)
        (total,) = several(call(answer, x), "total")
        verdict = right if numbers(total, "total", ()) == x.sum() else wrong
        return verdict(str(x))

    def sums_and_wipes(x):
        total, x[:] = x.sum(), 0
        return [total]

    task = Experiment(judge, sums_and_wipes, [], [], {})
    first, again, other = (mark(task, sums_and_wipes, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.state == other.state == "✓"
    assert "shape of `total`" in mark(task, lambda x: [x]).message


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


@pytest.mark.parametrize(
    ("answer", "state"),
    [(0.692, "✓"), (0.69237, "✓"), (sp.Rational(173, 250), "✓"), (0.693, "✗")],
)
def test_a_prediction_is_held_to_its_decimals(answer, state):
    assert mark(Prediction(lambda: 0.6922, "", [], decimals=3), answer).state == state


def test_a_prediction_may_be_in_either_language(monkeypatch):
    words = {"en": {}, "zh": {"up": "上升", "down": "下降"}}
    monkeypatch.setattr("melonnet.language.translations", words.get)
    task = Prediction(lambda: "up", "", [], {"down": "Not down."})
    assert mark(task, "上升").state == mark(task, "up").state == "✓"
    assert mark(task, "下降").mistake == "Not down."


def test_check_and_claim_work_where_the_output_is_gbk(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "gbk", write_through=True)
    monkeypatch.setattr("sys.stdout", stream)
    check("5.3a", "only w")
    check("5.3a", "neither")
    claim("西瓜 ŷ", True)
    lines = stream.buffer.getvalue().decode("gbk").splitlines()
    assert [line.split()[0] for line in lines] == ["[OK]", "[X]", "[OK]"]
    assert lines[-1] == "[OK] 西瓜 y_hat"


def test_in_a_notebook_a_check_prints_nothing_that_looks_like_a_claim(shell):
    with capture_output() as captured:
        check("5.3a", "both")
    assert not captured.stdout
    assert captured.outputs[0].data["text/plain"].startswith("✗")


def test_a_figure_that_fails_does_not_stop_the_notebook(shell, monkeypatch):
    verdict = wrong("No.", lambda: 1 / 0)
    monkeypatch.setattr("melonnet.study.practice.cells.mark", lambda *_: verdict)
    with capture_output() as captured:
        check("5.3b", None)
    assert "could not be drawn" in captured.outputs[1].data["text/plain"]


def test_hints_show_no_solution_or_marking_point(capsys):
    hints("5.3b")
    hints("5.1w")
    shown = capsys.readouterr().out
    assert find("5.3b").hints[0] in shown
    assert "def " not in shown and find("5.1w").points[0] not in shown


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
