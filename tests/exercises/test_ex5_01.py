"""Exercise 5.1's tasks, on answers that the common tests do not try."""

import numpy as np
import pytest

from melonnet.core import Adam, mlp, train
from melonnet.exercises.ex5_01 import your_turn
from melonnet.exercises.ex5_01.tasks import parity_network
from melonnet.study.practice import find, mark
from melonnet.workbook import editions


def test_the_fourth_output_is_the_one_found_by_hand():
    assert find("5.1a").outcome() == pytest.approx(0.2 + 2 * 0.7 + 3 * 0.4, abs=1e-5)
    assert mark("5.1a", 2.8).state == "✓"
    assert [mark("5.1a", near).state for near in (2.78, 2.81)] == ["✗", "✗"]


def test_the_homework_does_not_state_the_answer():
    homework = editions.derive(editions.source("5.1"), editions.HOMEWORK, "en")
    text = str(homework.cells).casefold()
    assert "5.1b" in text
    for phrase in ["collapse", "single layer", "one_layer", "regression", "will fail"]:
        assert phrase not in text


def test_a_forward_pass_may_work_one_sample_at_a_time():
    def forward(x, layers, f):
        for sample in x:
            for w, theta in layers:
                scores = w.T @ sample - theta
                sample = f(scores)
            yield scores

    assert mark("5.1p", forward).state == "✓"


def test_a_forward_pass_must_handle_every_depth():
    def two_layers(x, layers, f):
        (v, gamma), (w, theta) = layers[:2]
        return f(x @ v - gamma) @ w - theta

    assert mark("5.1p", two_layers).state == "✗"


def test_a_classifier_may_be_written_without_the_library():
    def by_hand(x, y, activation, x_new):
        f = np.tanh if activation == "tanh" else np.positive
        rng = np.random.default_rng(3)
        v, gamma, w, theta = rng.normal(size=(2, 6)), rng.normal(size=6), np.zeros(6), 0
        for _ in range(1500):
            b = f(x @ v - gamma)
            g = (y - 1 / (1 + np.exp(theta - b @ w))) / len(x)
            e = np.outer(g, w) * (1 - b**2 if activation == "tanh" else 1)
            v, gamma = v + 0.5 * x.T @ e, gamma - 0.5 * e.sum(axis=0)
            w, theta = w + 0.5 * g @ b, theta - 0.5 * g.sum()
        return 1 / (1 + np.exp(theta - f(x_new @ v - gamma) @ w))

    assert mark("5.1q", by_hand).state == "✓"


def test_a_network_with_no_hidden_layer_is_told_to_add_one():
    def one_neuron(x, y, activation, x_new):
        net = mlp([2, 1], activation, "cross_entropy", seed=0)
        train(net, x, y, Adam(0.1), epochs=200)
        return net.predict(x_new)

    assert mark("5.1q", one_neuron).mistake == your_turn.IGNORED


def test_outputs_must_be_for_the_new_points():
    def on_the_old_points(x, y, activation, x_new):
        return your_turn.my_classifier(x, y, activation, x)

    assert "shape" in mark("5.1q", on_the_old_points).message


def test_parity_may_count_zeros_instead_of_ones():
    def backwards(d):
        v, gamma, w = parity_network(d)
        sign = (-1) ** d
        v, gamma = np.column_stack([-v, np.zeros(d)]), np.append(gamma - d, -1)
        return v, gamma, np.append(sign * w, d % 2)

    assert mark("5.1c", backwards).state == "✓"


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"w": lambda d: np.resize([1, -2], d)}, "+1 where the number of ones is 2"),
        ({"w": lambda d: (-2.0) ** np.arange(d)}, "-2 where the number of ones is 2"),
        ({"gamma": lambda d: np.arange(d) + 0.5}, "+0.5 where the number of ones is 0"),
        ({"gamma": lambda d: np.arange(d) - 1}, "negative threshold"),
        ({"v": np.eye}, "equal weights"),
    ],
)
def test_any_wrong_parity_network_is_told_what_to_change(change, advice):
    def answer(d):
        parts = zip(["v", "gamma", "w"], parity_network(d), strict=True)
        return [change[name](d) if name in change else part for name, part in parts]

    verdict = mark("5.1c", answer)
    assert verdict.state == "✗"
    assert advice in verdict.message
