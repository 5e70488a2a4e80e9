"""Exercise 5.10: its judge, its saved networks, and users' folders of images."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.signal import correlate2d

from melonnet import core
from melonnet.core import Conv, Dense, Flatten, Images, ReLU
from melonnet.exercises.ex5_10 import image_sets, networks, photos, plots, saved, stages
from melonnet.exercises.ex5_10 import your_turn as turn
from melonnet.study.figures import png
from melonnet.study.practice import mark
from melonnet.study.refusals import Refused

IMAGES = np.random.default_rng(0).random((8, 28, 28))


def test_lenet_has_the_sizes_of_figure_5_15():
    labels = [
        text.get_text() for text in stages.diagram(networks.lenet()).axes[0].texts
    ]
    maps = ["1@32×32", "6@28×28", "6@14×14", "16@10×10", "16@5×5"]
    assert labels[:8] == [*maps, "120", "84", "10"]
    assert stages.parameters(networks.lenet()) == 61_706


def test_the_improved_network_is_as_deep_as_lenet():
    for layers in (networks.lenet(), networks.improved()):
        assert sum(isinstance(layer, Conv | Dense) for layer in layers) == 5


def test_the_prediction_has_one_right_answer():
    assert mark("5.10a", 12 * (8 * 3 * 3 + 1)).state == "✓"
    assert mark("5.10a", 877).state == "✗"


def test_a_convolution_for_one_size_of_kernel_fails():
    def two_by_three(x, w, theta, t):
        return correlate2d(x, np.resize(w, (2, 3)), "valid")[::t, ::t] - theta

    assert mark("5.10b", two_by_three).state == "✗"


@pytest.mark.parametrize(
    ("layers", "place"),
    [
        ([Conv(2, 4, 5)], "Layer 2, Conv, receives values of shape (1, 28, 28)"),
        ([Conv(1, 4, 29)], "Layer 2, Conv"),
        ([Conv(1, 4, 5), ReLU(), Dense(2, 10)], "Layer 4, Dense"),
        ([Conv(1, 4, 5), Flatten(), Dense(9, 10)], "values of shape (2304,)"),
        ([Flatten(), Conv(1, 4, 5)], "Layer 3, Conv"),
        ([Conv(1, 4, 5), core.BatchNorm(3)], "Layer 3, BatchNorm"),
    ],
)
def test_the_layer_that_does_not_fit_is_named(layers, place):
    verdict = mark("5.10p", lambda: [Images(28, 28), *layers])
    assert verdict.mistake == turn.MISFIT
    assert place in verdict.message


def test_the_same_layers_can_be_checked_twice():
    layers = turn.my_layers()
    assert [mark("5.10p", lambda: layers).state for _ in range(2)] == ["✓", "✓"]


@pytest.mark.parametrize(
    ("layers", "options", "words"),
    [
        (networks.improved, {"epochs": 30}, "too long"),
        (networks.lenet, {"batch_size": 1, "epochs": 5}, "too long"),
        (lambda: networks.improved(10_000), {}, "too large"),
        (networks.dense, {}, "not a CNN"),
        (networks.lenet, {"batch_size": None}, "batch_size must"),
        (networks.lenet, {"epochs": 2.5}, "epochs must"),
        (networks.lenet, {"optimizer": core.Adam}, "such as core.Adam(0.01)"),
        (networks.lenet, {"eta": 0.1}, "options must"),
        (lambda: [Images(28, 28), ReLU], {}, "brackets"),
    ],
)
def test_a_refusal_comes_before_any_training(layers, options, words, monkeypatch):
    monkeypatch.delattr(core, "train")
    usual = turn.my_training()[1]
    verdict = mark("5.10q", lambda: (layers(), usual | options))
    assert verdict.state == "✗"
    assert words in verdict.message


@pytest.fixture
def trained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def network(width):
        net = networks.network(networks.improved(width), seed=width)
        core.train(net, IMAGES, np.eye(10)[:8], core.Adam(0.01), epochs=1)
        return net

    return network


def test_the_best_saved_network_is_kept_and_used(trained, capsys):
    first, better = trained(2), trained(3)
    saved.keep(first, 2, 0.995)
    saved.keep(trained(1), 1, 0.97)
    assert "Not saved, because saved/improved_width2_99.50" in capsys.readouterr().out
    assert_array_equal(saved.load().predict(IMAGES), first.predict(IMAGES))
    saved.keep(better, 3, 1.0)
    assert_array_equal(saved.load().predict(IMAGES), better.predict(IMAGES))


def test_a_missing_or_damaged_network_is_explained(trained):
    with pytest.raises(Refused, match="no saved network"):
        saved.load()
    saved.keep(trained(1), 1, 0.9)
    saved.best().path.write_bytes(b"PK")
    with pytest.raises(Refused, match=r"90\.00\.npz is damaged.* Delete that file"):
        saved.load()


def test_a_folder_that_cannot_be_written_does_not_stop_the_lesson(trained, capsys):
    saved.FOLDER.write_text("a file, not a folder")
    saved.keep(trained(1), 1, 0.9)
    assert "could not be saved" in capsys.readouterr().out


def write_idx(folder, labels, shape):
    """Each image is filled with its label."""
    labels = np.array(labels, np.uint8)
    images = labels[:, None, None] * np.ones(shape, np.uint8)
    for split in ("train", "t10k"):
        for kind, array in [("images-idx3", images), ("labels-idx1", labels)]:
            header = struct.pack(f">I{array.ndim}I", 0x800 + array.ndim, *array.shape)
            (folder / f"{split}-{kind}-ubyte").write_bytes(header + array.tobytes())


@pytest.mark.parametrize("shape", [(28, 28), (8, 8), (40, 20)])
def test_images_of_any_size_and_labels_keep_their_classes(tmp_path, shape):
    write_idx(tmp_path, [3, 200, 41] * 10, shape)
    *parts, labels = image_sets.own_images(str(tmp_path), most=20, seed=0)
    assert [part.x.shape for part in parts] == [(n, 28, 28) for n in (20, 3, 30)]
    for x, y in parts:
        assert_array_equal((255 * x[:, 14, 14]).round(), labels[y])


@pytest.mark.parametrize(
    ("labels", "words"), [([1, 2] * 4, "at least 10"), ([7] * 20, "one class")]
)
def test_a_folder_with_nothing_to_learn_is_refused(tmp_path, labels, words):
    write_idx(tmp_path, labels, (8, 8))
    with pytest.raises(Refused, match=words):
        image_sets.own_images(str(tmp_path), most=100, seed=0)


def test_no_image_is_in_both_training_and_validation():
    train, valid = image_sets.split(np.arange(200), np.arange(200), 500, seed=1)
    assert sorted([*train.x, *valid.x]) == list(range(200))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_a_perfect_result_can_be_drawn():
    y, curve = np.arange(8), (np.ones(1), np.zeros(1))
    curves = plots.learning_curves(dict.fromkeys("abc", curve))
    for fig in (curves, plots.mistakes(IMAGES, y, y), plots.confusion(y, y, y + 5)):
        assert png(fig, 0.5).startswith(b"\x89PNG")


def test_a_refused_photo_does_not_stop_the_lesson():
    blank = photos.simulate(np.zeros((28, 28), np.float32), np.random.default_rng(0))
    assert np.array_equal(photos.prepare(blank), np.zeros((28, 28)))
