"""Derivations: equivalent forms, wrong factors, and answers that mean nothing."""

import ast

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from melonnet.exercises.ex5_03.your_turn import GRADIENT, NOTATION
from melonnet.study import check, symbolic
from melonnet.study.practice import find, mark, tasks
from melonnet.study.practice.derivation import Derivation
from melonnet.workbook import editions

parse = NOTATION.parse
UPDATE = "eta * e[h] * x[i]"


def last_step(update, seed=0):
    return mark("5.3s", [parse(GRADIENT.solution), update], seed)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.permutations(["e", "g", "y_hat", "b"]), st.integers(0, 4), st.integers(0, 99))
def test_any_symbols_may_be_replaced_by_their_definitions(order, count, seed):
    definitions = {
        "e": ("e[h]", "(b[h] * (1 - b[h]) * Sum(w[h, j] * g[j], (j, 1, l)))"),
        "g": ("g[j]", "(y_hat[j] * (1 - y_hat[j]) * (y[j] - y_hat[j]))"),
        "y_hat": ("y_hat[j]", "f(beta[j] - theta[j])"),
        "b": ("b[h]", "f(Sum(v[i, h] * x[i], (i, 1, d)) - gamma[h])"),
    }
    text = UPDATE
    for name in ["e", *order[:count]]:
        text = text.replace(*definitions[name])
    assert last_step(parse(text), seed).state == "✓"
    assert last_step(parse(f"1.001 * {text}"), seed).state == "✗"


def test_a_sum_may_use_any_letter_and_f_may_be_the_learners_own():
    n, f = sympy.Symbol("n", integer=True), sympy.Function("f")
    term = parse("w[h, j] * g[j]").subs(parse("j"), n)
    b = f(parse("alpha[h] - gamma[h]"))
    update = parse("eta * x[i]") * (b - b**2) * sympy.Sum(term, (n, 1, parse("l")))
    assert last_step(update).state == "✓"


@pytest.mark.parametrize(
    ("update", "says"),
    [
        ("eta * e[h] ** 2", "open a hint"),
        ("eta * g[j] * x[i]", "depends on the index j"),
        ("eta * x[i] * Sum(w[j, h] * g[j], (j, 1, l))", "does not exist"),
        ("eta * x[i] * Sum(w[h, j] * g[j], (j, 0, l - 1))", "g[0]"),
        ("eta * e[h, i]", "e[1, 1]"),
        ("eta * e * x[i]", "no numerical value"),
        ("eta * rate * x[i]", "rate is not one of"),
        ("Derivative(b[h], b[h])", "still contains a derivative"),
        ("x[i] / 0", "open a hint"),
        ("Eq(x[i], 1)", "one expression"),
        ("Matrix([x[i]])", "one expression"),
    ],
)
def test_a_wrong_factor_is_named_with_the_cause(update, says):
    verdict = last_step(parse(update))
    assert verdict.state == "✗"
    assert "`my_delta_v`" in verdict.message and "my_dE_dv" not in verdict.message
    assert says in verdict.message


@pytest.mark.parametrize("value", [UPDATE, None, np.ones(3), print])
def test_only_an_expression_is_an_answer(value):
    assert "one expression" in last_step(value).message


def test_a_half_done_step_says_what_is_right_and_what_is_left():
    verdict = last_step(...)
    assert verdict.state == "○"
    assert "far: my_dE_dv" in verdict.message and "write: my_delta_v" in verdict.message
    assert mark("5.3s", [0, ...]).state == "✗"


def typed(shell, formula):
    """The last step's own stub, run as a cell with `formula` in its second gap."""
    shell.user_ns.update(NOTATION.symbols(), np=np, check=check)
    stub = editions.stubs("5.3")["5.3s"].source
    cell = stub.replace("...", GRADIENT.solution, 1).replace("...", formula)
    assert shell.run_cell(cell, store_history=True).success
    return mark("5.3s", [shell.user_ns["my_dE_dv"], shell.user_ns["my_delta_v"]])


@pytest.mark.parametrize(
    ("formula", "state", "says"),
    [
        ("-eta * my_dE_dv()", "✓", "Correct"),
        ("...", "○", "Right so far: my_dE_dv"),
        ("eta * ...", "○", "return eta * ..."),
        ("b[h] * (1 - ...)", "○", "Not finished"),
        ("Sum(..., (j, 1, l))", "○", "Not finished"),
        ("b[h](1 - b[h])", "✗", "return b[h](1 - b[h])"),
        ("w[h][j]", "✗", "w[h, j]"),
        ("np.exp(b[h])", "✗", "np.e**z"),
        ("-eta * my_dE_dv", "✗", "with ()"),
        ("my_delta_v()", "✗", "RecursionError"),
        ("b[h] - b[h] ^ 2", "✗", "not with ^"),
    ],
)
def test_a_half_typed_or_mistyped_formula_never_stops_its_cell(
    shell, formula, state, says
):
    verdict = typed(shell, formula)
    assert verdict.state == state and says in verdict.message


def test_a_step_cannot_be_answered_with_its_own_result():
    circular = parse("-e[h] / (b[h] * (1 - b[h]))")
    assert "do not use it" in mark("5.3q", [parse("w[h, j]"), circular]).message
    copied = [parse("-e[h] * x[i]"), parse(UPDATE)]
    assert "do not use it" in mark("5.3s", copied).message


@pytest.mark.parametrize("update", [UPDATE, f"-{UPDATE}", "exp(900 * v[i, h] ** 2)"])
def test_the_figure_follows_gradient_descent_only_for_the_right_update(update):
    verdict = last_step(parse(update))
    if verdict.draw:
        true, yours = (line.get_ydata() for line in verdict.draw()[0].axes[1].lines)
        assert true[-1] < true[0]
        agrees = len(true) == len(yours) and np.allclose(true, yours)
        assert agrees == (update == UPDATE)
    else:
        assert verdict.state == "✗" and update != f"-{UPDATE}"


@pytest.mark.parametrize("exercise", ["5.3", "5.9"])
def test_no_diagnosis_or_hint_holds_a_solution(exercise):
    for task in tasks(exercise).values():
        for factor in task.factors if isinstance(task, Derivation) else []:
            assert factor.solution not in "".join([*factor.mistakes, *task.hints])


@pytest.mark.parametrize("exercise", ["5.3", "5.9"])
def test_the_symbols_still_work_after_run_all(exercise):
    """So the lesson must not give any of their names to something else."""
    names = find(exercise + "p").notation.symbols().keys()
    assigned = set()
    for cell in editions.source(exercise).cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code" and not {"setup", "background"} & set(tags):
            assigned |= global_names(ast.parse(cell.source))
    assert "cases" in assigned or "results" in assigned
    assert not assigned & names


def global_names(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.comprehension):
        return set()
    return set().union(*map(global_names, ast.iter_child_nodes(node)))


def test_the_symbolic_check_leaves_something_over_for_a_wrong_update():
    x, v = symbolic.arrays(x=2, v=2)
    b = symbolic.sigmoid(x @ v)
    assert not any(symbolic.left_over(b, [v], [-b * (1 - b) * x]))
    assert all(symbolic.left_over(b, [v], [-b * x]))
