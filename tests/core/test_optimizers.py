"""Each optimizer and schedule against its textbook formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melonnet import core
from melonnet.core.optimizers import OPTIMIZERS


def textbook_steps(name, gradients, lr):
    m = s = velocity = previous = 0.0
    size = lr
    for t, g in enumerate(gradients, 1):
        if name == "sgd":
            yield -lr * g
        elif name == "momentum":
            yield (velocity := 0.9 * velocity - lr * g)
        elif name == "rmsprop":
            s = 0.9 * s + 0.1 * g**2
            yield -lr * g / (s**0.5 + 1e-8)
        elif name == "rprop":
            if g * previous > 0:
                size = min(size * 1.2, 50)
            elif g * previous < 0:
                size, g = max(size * 0.5, 1e-6), 0
            previous = g
            yield -size * np.sign(g)
        else:
            m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
            ahead = 0.9 * m + 0.1 * g if name == "nadam" else m
            yield -lr * ahead / (1 - 0.9**t) / ((s / (1 - 0.999**t)) ** 0.5 + 1e-8)


@pytest.mark.parametrize("name", OPTIMIZERS)
@given(st.integers(0, 2**32 - 1), st.floats(1e-4, 1), st.sampled_from([1e-8, 1, 1e4]))
def test_formula(name, seed, lr, scale):
    gradients = scale * np.random.default_rng(seed).normal(0.5, 1, (140, 2, 1))
    optimizer, params = OPTIMIZERS[name]([lr, 2 * lr]), np.zeros((2, 1))
    optimizer.start(params)
    for gradient in gradients:
        optimizer.step(params, gradient.copy(), optimizer.lr)
    expected = [
        sum(textbook_steps(name, gradients[:, r, 0], lr * (r + 1))) for r in (0, 1)
    ]
    np.testing.assert_allclose(params[:, 0], expected, rtol=1e-8)


@pytest.mark.parametrize("lr", [0, -1, np.nan, np.inf, "fast", None, [0.1, 0], [[0.1]]])
def test_a_bad_rate_is_refused(lr):
    with pytest.raises(ValueError, match="lr must be positive"):
        core.SGD(lr)


def test_schedules():
    assert core.exponential_decay(0.5)(3, 10) == 0.125
    assert core.inverse_decay(4)(12, 20) == 0.25
    ramp = [core.warmup_decay(0.2)(t, 10) for t in (0, 1, 2, 6, 10)]
    assert ramp == pytest.approx([0, 0.5, 1, 0.5, 0])


def test_weight_decay_shrinks_the_parameters_whatever_the_gradient():
    optimizer, params = core.Adam(0.1, weight_decay=0.5), np.array([2.0, 2.0])
    optimizer.start(params)
    optimizer.step(params, np.array([0.0, 7.0]), 0.1)
    assert params == pytest.approx([1.9, 1.8])
