import gzip

import numpy as np
import pytest

from melonnet.data import idx

IMAGES = np.random.default_rng(0).integers(0, 256, (5, 4, 6), np.uint8)
LABELS = np.array([3, 0, 25, 1, 3], np.uint8)


def packed(array):
    shape = np.array(array.shape, ">u4").tobytes()
    return bytes([0, 0, 8, array.ndim]) + shape + array.tobytes()


def write(folder, name="train-{kind}-idx{axes}-ubyte", pack=bytes):
    for kind, array in {"images": IMAGES, "labels": LABELS}.items():
        path = folder / name.format(kind=kind, axes=array.ndim)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pack(packed(array)))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("split", "name"),
    [
        ("train", "train-{kind}-idx{axes}-ubyte"),
        ("train", "train-{kind}.idx{axes}-ubyte"),
        ("train", "train_{kind}_idx{axes}_ubyte.gz"),
        ("train", "FashionMNIST/raw/train-{kind}-idx{axes}-ubyte.gz"),
        ("train", "train-{kind}-idx{axes}-ubyte/train-{kind}-idx{axes}-ubyte"),
        ("test", "T10K-{kind}-idx{axes}-ubyte.gz"),
        ("test", "emnist-letters-test-{kind}-idx{axes}-ubyte.gz"),
    ],
)
def test_the_usual_names_packed_or_not(tmp_path, split, name, pack):
    write(tmp_path, name, pack)
    x, y = idx.read_idx_folder(tmp_path, split)
    assert x.dtype == np.float32
    np.testing.assert_allclose(x, IMAGES / 255, rtol=1e-6)
    assert y.tolist() == [3, 0, 25, 1, 3]


def test_a_file_beside_its_archive_is_one_set_but_two_sets_are_refused(tmp_path):
    write(tmp_path)
    write(tmp_path, "train-{kind}-idx{axes}-ubyte.gz", gzip.compress)
    assert len(idx.read_idx_folder(tmp_path, "train")[0]) == 5
    write(tmp_path, "emnist-train-{kind}-idx{axes}-ubyte")
    with pytest.raises(ValueError, match=r"several data sets.*emnist-train-images"):
        idx.read_idx_folder(tmp_path, "train")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (packed(IMAGES)[:-1], "ubyte: the file is empty or incomplete"),
        (packed(IMAGES[:0]), "ubyte: the file is empty or incomplete"),
        (gzip.compress(packed(IMAGES))[:-20], "ubyte: the file is damaged"),
        (packed(LABELS), "ubyte: this is not an IDX file"),
        (b"<html>Not found</html>", "ubyte: this is not an IDX file"),
        (packed(IMAGES[:4]), "4 images but 5 labels"),
        (gzip.compress(bytes(10**6 + 1)), "limit of 1 MB"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_wrong_file_is_named(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(idx, "MAX_MEGABYTES", 1)
    write(tmp_path)
    (tmp_path / "train-images-idx3-ubyte").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        idx.read_idx_folder(tmp_path, "train")


def test_a_wrong_folder_is_named(tmp_path):
    write(tmp_path)
    with pytest.raises(ValueError, match="no file like t10k-images-idx3-ubyte"):
        idx.read_idx_folder(tmp_path, "test")
    with pytest.raises(ValueError, match="give the folder"):
        idx.read_idx_folder(tmp_path / "train-images-idx3-ubyte", "train")
    with pytest.raises(ValueError, match="no such file or folder"):
        idx.read_idx_folder(tmp_path / "fashion", "train")
