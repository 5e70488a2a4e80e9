"""Read images and labels in IDX, the file format of MNIST and Fashion-MNIST."""

import gzip
import math
import re
from pathlib import Path

import numpy as np

from melonnet.core.checks import choose
from melonnet.core.layer import Array
from melonnet.data.files import UsersPath, reading
from melonnet.language import _

MAX_MEGABYTES = 250  # of one file, unpacked


def read_idx_folder(folder: UsersPath, split: str) -> tuple[Array, Array]:
    """The "train" or "test" images, (n, h, w) float32 in [0, 1], and their labels."""
    words = choose("split", split, {"train": "train", "test": "t10k|test"})
    with reading(folder) as path:
        if not path.is_dir():
            raise ValueError(_("give the folder that holds the four IDX files."))
        images = _read(_find(path, words, "images"), axes=3)
        labels = _read(_find(path, words, "labels"), axes=1)
        if len(images) != len(labels):
            message = _("{split} has {images:,} images but {labels:,} labels.")
            counts = {"images": len(images), "labels": len(labels)}
            raise ValueError(message.format(split=split, **counts))
    return images / np.float32(255), labels.astype(int)


def unpack(content: bytes, axes: int) -> Array:
    """The array of bytes in an IDX file: 1 axis for labels, 3 for images."""
    start = 4 + 4 * axes
    if content[:4] != bytes([0, 0, 8, axes]) or len(content) < start:
        message = _("this is not an IDX file of bytes with {axes} axes.")
        raise ValueError(message.format(axes=axes))
    shape = np.frombuffer(content, ">u4", axes, offset=4).tolist()
    if not 0 < math.prod(shape) == len(content) - start:
        raise ValueError(_("the file is empty or incomplete. Download it again."))
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _find(folder: Path, words: str, kind: str) -> Path:
    """The one file of this kind, which unzipping or torchvision may have put deeper."""
    pattern = rf"(?i)(?!\.).*({words})[-_. ]{kind}([-_. ](idx\d?|ubyte|gz))*"
    for depth in ("*", "*/*", "*/*/*"):
        found = sorted(
            path
            for path in folder.glob(depth)
            if re.fullmatch(pattern, path.name) and path.is_file()
        )
        # A file beside its own .gz is one data set, but EMNIST's folder holds six.
        sets = {(p.parent, re.split(words, p.name.lower())[0]) for p in found}
        if len(sets) > 1:
            message = _("there are several data sets here. Keep one of: {names}")
            names = ", ".join(str(path.relative_to(folder)) for path in found)
            raise ValueError(message.format(names=names))
        if found:
            return found[0]
    name = f"{words.split('|')[0]}-{kind}-idx{3 if kind == 'images' else 1}-ubyte"
    raise ValueError(_("there is no file like {name} or {name}.gz.").format(name=name))


def _read(path: Path, axes: int) -> Array:
    with reading(path), path.open("rb") as file:
        # Browsers may unpack a download and leave its name, so the name is no guide.
        source = gzip.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file  # noqa: SIM115
        content = source.read(MAX_MEGABYTES * 10**6 + 1)
        if len(content) > MAX_MEGABYTES * 10**6:
            message = _("the file is over the limit of {limit} MB.")
            raise ValueError(message.format(limit=MAX_MEGABYTES))
        return unpack(content, axes)
