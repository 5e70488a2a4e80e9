"""Every layer and loss against finite differences, on random shapes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melonnet import core
from melonnet.core import Dense, Network, SquaredError, gradient_error, mlp

sizes = st.integers(1, 4)
seeds = st.integers(0, 2**32 - 1)
replicas = st.sampled_from([None, 1, 2])
activations = st.sampled_from(["sigmoid", "tanh", "relu", "identity"])


def assert_right(layers, sample, outputs, n, seed, replicas):
    rng = np.random.default_rng(seed)
    net = Network(
        layers, SquaredError("tanh"), init="centred", seed=rng, replicas=replicas
    )
    x, y = rng.normal(size=(n, *sample)), rng.random((n, *outputs))
    assert gradient_error(net, x, y) < 1e-5


@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
@given(st.lists(sizes, min_size=2, max_size=4), activations, sizes, seeds, replicas)
def test_dense(loss, widths, activation, n, seed, replicas):
    rng = np.random.default_rng(seed)
    net = mlp(widths, activation, loss, init="centred", seed=rng, replicas=replicas)
    y = rng.dirichlet(np.ones(max(2, widths[-1])), n)[:, : widths[-1]]
    assert gradient_error(net, rng.normal(size=(n, widths[0])), y) < 1e-5


@given(sizes, sizes, sizes, st.booleans(), seeds, replicas)
def test_rbf(d, q, n, bias, seed, replicas):
    layers = [Dense(3, d), core.RBF(d, q), Dense(q, 2, bias)]
    assert_right(layers, (3,), (2,), n, seed, replicas)


@given(sizes, sizes, sizes, sizes, activations, st.booleans(), seeds, replicas)
def test_elman(d, q, steps, n, activation, every_step, seed, replicas):
    layers = [
        core.Elman(d, 3, every_step=True),
        core.Elman(3, q, activation, every_step=every_step),
        (core.PerStep if every_step else Dense)(q, 2),
    ]
    assert_right(layers, (steps, d), (steps, 2)[not every_step :], n, seed, replicas)


@given(
    st.integers(1, 3), st.integers(1, 3), sizes, sizes, st.booleans(), seeds, replicas
)
def test_convolution_and_pooling(size, pool, spare, n, fused, seed, replicas):
    h, w = size + pool + 1, size + pool + spare
    area = ((h + 1 - size + 1) // pool) * ((w + 1 - size + 1) // pool)
    second = (
        [core.Conv(2, 3, size, pool)]
        if fused
        else [core.Conv(2, 3, size), core.MaxPool(pool)]
    )
    layers = [
        core.Images(h, w, pad=1),
        core.Conv(1, 2, 2),
        core.Tanh(),
        *second,
        core.Flatten(),
        Dense(3 * area, 2),
    ]
    assert_right(layers, (h, w), (2,), n, seed, replicas)


@given(sizes, sizes, seeds)
def test_batch_normalisation(channels, n, seed):
    maps = [core.Images(4, 3), core.Conv(1, channels, 2), core.BatchNorm(channels)]
    layers = [*maps, core.Tanh(), core.Flatten(), Dense(6 * channels, 2)]
    assert_right(layers, (4, 3), (2,), n, seed, None)


def test_a_tie_in_pooling_passes_the_gradient_on_once():
    layers = [core.Images(6, 6), core.Conv(1, 2, 2), core.Conv(2, 2, 2, pool=2)]
    net = Network(
        [*layers, core.Flatten(), Dense(8, 1)], SquaredError(), init="book", seed=0
    )
    net.params -= 0.5
    assert gradient_error(net, np.ones((2, 6, 6)), [0, 1]) < 1e-6


def test_truncation_treats_the_context_as_an_input():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(5, 4, 2)), rng.random(5)
    layer = core.Elman(2, 3, truncated=True)
    net = Network([layer, Dense(3, 1)], SquaredError(), init="centred", seed=0)
    gradient = net.gradient(x, y)
    last_step = np.hstack([x[:, -1], layer.forward(x[:, :-1])])
    same_weights = mlp([5, 3, 1]).with_params(net.params)
    np.testing.assert_allclose(gradient, same_weights.gradient(last_step, y))


def test_the_checker_notices_a_wrong_gradient():
    class Careless(core.Sigmoid):
        def slope(self, y):
            return y

    net = Network([Dense(2, 3), Careless(), Dense(3, 1)], SquaredError(), seed=0)
    assert gradient_error(net, [[1.0, 2.0]], [1.0]) > 0.05
