"""Exercise 5.3: the solutions against calculus, and answers as learners write them."""

import numpy as np
import pytest
import sympy

from melonnet.exercises.ex5_03 import your_turn
from melonnet.exercises.ex5_03.your_turn import NOTATION
from melonnet.study.notation import Formula
from melonnet.study.practice import mark
from melonnet.workbook import editions


def test_every_factor_is_the_derivative_that_it_claims_to_be():
    net = NOTATION.complete(NOTATION.draw(np.random.default_rng(5)))
    z = sympy.Symbol("z")

    def f(value):
        return 1 / (1 + sympy.exp(-value))

    def slope(expression, at):
        return float(expression.diff(z).subs(z, at))

    def first(array):  # the array, with z in its first place
        return np.array([z, *array.ravel()[1:]]).reshape(array.shape)

    def error(b):
        outputs = [f(s) for s in b @ net["w"] - net["theta"]]
        return np.sum((outputs - net["y"]) ** 2) / 2

    v, alpha = net["v"][0, 0], net["x"] @ first(net["v"])
    gradient = slope(error(np.array([f(s) for s in alpha - net["gamma"]])), v)
    expected = {
        "OUTPUT_ERROR": slope((z - net["y"][0]) ** 2 / 2, net["y_hat"][0]),
        "OUTPUT_SLOPE": slope(f(z - net["theta"][0]), net["beta"][0]),
        "OUTPUT_WEIGHT": slope((first(net["b"]) @ net["w"])[0], 0),
        "HIDDEN_ERROR": slope(error(first(net["b"])), net["b"][0]),
        "HIDDEN_SLOPE": slope(f(z - net["gamma"][0]), net["alpha"][0]),
        "INPUT": slope(alpha[0], v),
        "GRADIENT": gradient,
        "UPDATE": -net["eta"] * gradient,
    }
    for name, value in expected.items():
        factor = getattr(your_turn, name)
        formula = Formula(NOTATION, NOTATION.parse(factor.solution))
        assert formula.table(net, factor.indices).flat[0] == pytest.approx(value)


def test_the_steps_can_be_built_from_each_other():
    j, l, eta = map(NOTATION.parse, ["j", "l", "eta"])
    texts = ["y_hat[j] - y[j]", "y_hat[j] - y_hat[j]**2", "w[h, j]", "b[h] - b[h]**2"]
    a, b, c, d, e = map(NOTATION.parse, [*texts, "x[i]"])
    paths = sympy.Sum(a * b * c, (j, 1, l))
    gradient = paths * d * e
    steps = {
        "p": [a, b],
        "q": [c, paths],
        "r": [d, e],
        "s": [gradient, -eta * gradient],
    }
    for letter, answer in steps.items():
        assert mark("5.3" + letter, answer).state == "✓"


def test_the_notebooks_own_symbols_and_f_can_be_differentiated():
    names = {"np": np, **vars(sympy)}
    for cell in editions.source("5.3").cells:
        if cell.cell_type == "code" and "background" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    slope = eval("f(alpha[h] - gamma[h]).diff(alpha[h])", names)
    for form in (slope, names["example"] * (1 - names["example"])):
        assert mark("5.3r", [form, eval("x[i]", names)]).state == "✓"


def test_a_loop_that_forgets_to_add_is_told_of_the_sum():
    def hidden_terms(b, w, y_hat, y):
        g = y_hat * (1 - y_hat) * (y - y_hat)
        for j in range(y.shape[1]):
            e = b * (1 - b) * np.outer(g[:, j], w[:, j])
        return e

    assert "sum over j is missing" in mark("5.3b", hidden_terms).message


def test_from_zero_only_w_moves():
    assert mark("5.3a", "only w").state == "✓"
