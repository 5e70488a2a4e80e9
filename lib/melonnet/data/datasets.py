"""The data that the exercises use. Nothing is downloaded."""

import gzip
import hashlib
import io
from typing import TYPE_CHECKING

import numpy as np

from melonnet import paths
from melonnet.core.checks import choose
from melonnet.core.layer import Array
from melonnet.data.idx import unpack
from melonnet.language import _

if TYPE_CHECKING:
    from pandas import DataFrame

# pandas is imported where it is used: a notebook that needs no table starts sooner.


def _read(name: str) -> bytes:
    """The bytes of a bundled file, once they have matched their checksum."""
    path = paths.DATA / name
    remedy = _("Restore it with `git checkout -- data`, or reinstall melonnet.")
    try:
        content = path.read_bytes()
        sums = (paths.DATA / "SHA256SUMS").read_text(encoding="utf-8").splitlines()
    except FileNotFoundError as error:
        message = _("{path} is missing. {remedy}")
        missing = message.format(path=error.filename, remedy=remedy)
        raise FileNotFoundError(missing) from None
    if f"{hashlib.sha256(content).hexdigest()}  {name}" not in sums:
        message = _("{path} is damaged: its checksum is wrong. {remedy}")
        raise ValueError(message.format(path=path, remedy=remedy))
    return content


def watermelon_table() -> "DataFrame":
    """Watermelon 3.0 as the book prints it in table 4.3, indexed by melon number."""
    import pandas as pd

    content = io.BytesIO(_read("watermelon_3.0.csv"))
    return pd.read_csv(content, index_col=0, encoding="utf-8")


def watermelon() -> tuple[Array, Array]:
    """Watermelon 3.0: X (17, 19), one-hot then density and sugar; y is 1 if good."""
    import pandas as pd

    table = watermelon_table()
    coded = pd.get_dummies(table.iloc[:, :6], dtype=float).join(table.iloc[:, 6:8])
    return coded.to_numpy(copy=True), np.array(table["好瓜"] == "是", int)


def watermelon_alpha() -> tuple[Array, Array]:
    """Watermelon 3.0α: X (17, 2) is density and sugar; y is 1 for a good melon."""
    x, y = watermelon()
    return x[:, -2:].copy(), y


def xor() -> tuple[Array, Array]:
    """The four corners of the unit square, and their exclusive or."""
    return np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])


def mnist(split: str) -> tuple[Array, Array]:
    """The "train" or "test" images, (n, 28, 28) float32 in [0, 1], and their digits."""
    prefix = "mnist/" + choose("split", split, {"train": "train", "test": "t10k"})

    def idx(name: str, axes: int) -> Array:
        return unpack(
            gzip.decompress(_read(f"{prefix}-{name}-idx{axes}-ubyte.gz")), axes
        )

    return idx("images", 3) / np.float32(255), idx("labels", 1).astype(int)
