import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import correlate

from melonnet import core
from melonnet.core import Conv, Dense, Flatten, Images, MaxPool, Network, SquaredError
from melonnet.core.images.windows import Windows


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


@pytest.mark.parametrize("filters", [1, 8, 9])
@pytest.mark.parametrize("spare", [(0, 0), (0, 2), (1, 0), (2, 1), (5, 3)])
@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 5), st.booleans())
def test_the_three_products_of_a_convolution(filters, spare, channels, k, n, replicas):
    rng, outer = np.random.default_rng(0), (2,) * replicas
    x = rng.normal(size=(k + spare[0], channels, k + spare[1], n))
    w = rng.normal(size=(*outer, filters, channels, k, k))
    views, windows = sliding_window_view(x, (k, k), (0, 2)), Windows(x, k, filters)
    z = np.einsum("...fcij,rcsnij->...rfsn", w, views)
    grad, back = rng.normal(size=z.shape), np.zeros((*outer, *x.shape))
    for i, j in np.ndindex(k, k):
        under = back[..., i : i + spare[0] + 1, :, j : j + spare[1] + 1, :]
        under += np.einsum("...fc,...rfsn->...rcsn", w[..., i, j], grad)
    for found, expected in [
        (windows.product(w), z),
        (
            windows.weight_gradient(grad),
            np.einsum("...rfsn,rcsnij->...fcij", grad, views),
        ),
        (windows.input_gradient(w, grad), back),
    ]:
        np.testing.assert_allclose(found, expected, atol=1e-12, strict=True)


@given(st.integers(1, 4), st.integers(0, 99))
def test_pooling_gives_the_gradient_to_the_first_largest_value(k, seed):
    x = np.random.default_rng(seed).integers(3, size=(9, 1, 8, 1)).astype(float)
    pool, expected = MaxPool(k), np.zeros((9, 8))
    for r, s in np.ndindex(9 // k, 8 // k):
        block = x[r * k : (r + 1) * k, 0, s * k : (s + 1) * k, 0]
        column, row = np.unravel_index(block.T.argmax(), (k, k))
        expected[r * k + row, s * k + column] = 1
    found = pool.backward(np.ones_like(pool.forward(x)))
    np.testing.assert_equal(found[:, 0, :, 0], expected)


@pytest.mark.parametrize(("pool", "times"), [(1, 1), (2, 1), (2, 2)])
@pytest.mark.parametrize("gains", [[2, 0.5], [2, -0.5], [0, 1]])
def test_prediction_keeps_to_batch_normalisation_for_any_gain(pool, times, gains):
    x = np.random.default_rng(0).normal(3, 2, size=(200, 6, 6))
    norms = [core.BatchNorm(2) for _ in range(times)]
    layers = [Images(6, 6), Conv(1, 2, 3, pool), *norms, Flatten()]
    net = Network(layers, SquaredError(), init="centred", seed=0)
    for norm in norms:
        norm.params["gain"][:, 0], norm.params["theta"][:, 0] = gains, [0.3, -1]
    net.settle(x)
    before = net.params.copy()
    np.testing.assert_allclose(net.scores(x), net.forward(x), atol=1e-10)
    np.testing.assert_equal(net.params, before)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_divergence_on_two_threads_is_reported_once():
    x = np.random.default_rng(0).normal(size=(640, 7, 6))
    with pytest.raises(core.Diverged):
        core.train(small_cnn(), x, x[:, 0, 0], core.SGD(1e200), epochs=2, batch_size=32)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (Conv(2, 2, 3), "2 channels, not 1"),
        (MaxPool(5), "too small"),
        (Conv(1, 2, 5), "too small"),
    ],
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
