import gzip
import hashlib
import re
import shutil

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from melonnet import paths
from melonnet.data import datasets


def test_watermelon_loads_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = datasets.watermelon()
    assert (x.shape, x.dtype, y.sum()) == ((17, 19), float, 8)
    assert (x[:, :17].sum(axis=1) == 6).all()


def test_alpha_gives_the_known_logistic_regression():
    model = LogisticRegression(C=np.inf, tol=1e-10).fit(*datasets.watermelon_alpha())
    found = [*model.coef_[0], *model.intercept_]
    assert found == pytest.approx([3.1583, 12.5212, -4.4289], abs=1e-3)


def test_mnist_is_the_published_data():
    readme = (paths.DATA / "README.md").read_text(encoding="utf-8")
    published = re.findall(r"`(\S+-ubyte)` \| `(\w{32})`", readme)
    assert len(published) == 4
    for name, md5 in published:
        content = gzip.decompress((paths.DATA / "mnist" / f"{name}.gz").read_bytes())
        assert hashlib.md5(content).hexdigest() == md5
    x, y = datasets.mnist("test")
    assert (x.shape, x.dtype, x.max()) == ((10000, 28, 28), np.float32, 1)
    assert list(y[:5]) == [7, 2, 1, 0, 4]


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("watermelon_3.0.csv", datasets.watermelon),
        ("mnist/t10k-labels-idx1-ubyte.gz", lambda: datasets.mnist("test")),
    ],
)
def test_a_damaged_or_missing_file_is_named(name, load, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "DATA", shutil.copytree(paths.DATA, tmp_path / "data"))
    path = paths.DATA / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{path.name} is damaged"):
        load()
    path.unlink()
    with pytest.raises(FileNotFoundError, match=f"{path.name} is missing"):
        load()
