import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from melonnet import core
from melonnet.core import Conv, Dense, Flatten, Images, MaxPool, Network, SquaredError


def small_cnn():
    layers = [Images(7, 6), Conv(1, 2, 3, pool=2), core.ReLU(), Flatten(), Dense(8, 1)]
    return Network(layers, SquaredError("identity"), seed=0)


@given(*[st.integers(1, 3)] * 4, st.booleans())
def test_forward_against_scipy(channels, filters, size, pool, fused):
    x = np.random.default_rng(0).normal(size=(7, channels, 8, 2))
    conv = Conv(channels, filters, size, pool if fused else 1)
    Network([Images(7, 8), conv], SquaredError(), init="centred", seed=0)
    found = conv.forward(x) if fused else MaxPool(pool).forward(conv.forward(x))
    full = [
        correlate(x.swapaxes(0, 1), w[..., None], "valid")[0] for w in conv.params["w"]
    ]
    for f, r, s, n in np.ndindex(filters, (8 - size) // pool, (9 - size) // pool, 2):
        block = full[f][r * pool : (r + 1) * pool, s * pool : (s + 1) * pool, n]
        assert found[r, f, s, n] == pytest.approx(
            block.max() - conv.params["theta"][f, 0]
        )
    assert found.shape == (r + 1, f + 1, s + 1, 2)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_divergence_on_two_threads_is_reported_once():
    x = np.random.default_rng(0).normal(size=(640, 7, 6))
    with pytest.raises(core.Diverged):
        core.train(small_cnn(), x, x[:, 0, 0], core.SGD(1e200), epochs=2, batch_size=32)


@pytest.mark.parametrize(
    ("layer", "message"),
    [(Conv(2, 2, 3), "2 channels, not 1"), (MaxPool(5), "too small")],
)
def test_layers_that_do_not_fit(layer, message):
    with pytest.raises(ValueError, match=message):
        Network([Images(4, 4), layer], SquaredError()).predict(np.ones((1, 4, 4)))


@given(st.integers(8, 12), st.integers(8, 12))
def test_distortion_moves_each_image_a_little_and_by_itself(height, width):
    rng = np.random.default_rng(0)
    x = np.arange(3.0 * height * width).reshape(3, height, width)
    assert np.array_equal(core.Distortion(height, width, 0)(x, rng), x)
    moved = core.Distortion(height, width, 0.4)(x, rng)
    shift = np.subtract(
        np.unravel_index(moved.astype(int), x.shape), np.indices(x.shape)
    )
    assert not shift[0].any()
    assert 0 < np.abs(shift).max() <= 4
    assert not np.array_equal(shift[:, 0], shift[:, 1])


def test_batch_normalisation_predicts_from_the_training_sets_statistics():
    rng = np.random.default_rng(0)
    x, y = rng.normal(3, 2, size=(300, 3, 3)), rng.random(300)
    layers = [Images(3, 3), Conv(1, 2, 2), core.BatchNorm(2), Flatten(), Dense(8, 1)]
    net = Network(layers, SquaredError("identity"), seed=0)
    core.train(net, x, y, core.SGD(0.01), epochs=2, batch_size=20, seed=0)
    as_one_batch = net.forward(x)
    net.gradient(x[:9] + 5, y[:9])
    np.testing.assert_allclose(net.predict(x), as_one_batch)
    np.testing.assert_allclose(net.copy().predict(x[:1]), as_one_batch[:1])
    with pytest.raises(ValueError, match="no replicas"):
        net.repeat(2).predict(x)
