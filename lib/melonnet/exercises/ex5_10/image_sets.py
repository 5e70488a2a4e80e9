"""Labelled images, divided and scaled for the networks of exercise 5.10."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from melonnet.core.layer import Array
from melonnet.language import _
from melonnet.study.own_data import read_images
from melonnet.study.refusals import require


class Examples(NamedTuple):
    x: Array  # (n, 28, 28), from 0 to 1
    y: Array  # classes, numbered from 0


def split(x: Array, y: Array, most: int, seed: int) -> tuple[Examples, Examples]:
    """Up to `most` training images, and a tenth (up to 5,000) for validation.

    The arrays are read-only, so that no cell can change them by accident.
    """
    order = np.random.RandomState(seed).permutation(len(x))
    held_out = min(len(x) // 10, 5000)
    train, valid = (
        Examples(x[rows], y[rows])
        for rows in (order[held_out : held_out + most], order[:held_out])
    )
    for array in (*train, *valid):
        array.flags.writeable = False
    return train, valid


def own_images(
    folder: str, most: int, seed: int
) -> tuple[Examples, Examples, Examples, Array]:
    """A folder's training, validation and test images, and each class's label."""
    (x, y), (x_test, y_test) = read_images(folder)
    labels = np.union1d(y, y_test)
    require(len(x) >= 10, _("data must hold at least 10 training images."))
    require(np.ptp(y) > 0, _("The training images in data are all of one class."))
    train, valid = split(_to_28(x), labels.searchsorted(y), most, seed)
    return train, valid, Examples(_to_28(x_test), labels.searchsorted(y_test)), labels


def _to_28(images: Array) -> Array:
    """Scale images to fit 28×28 pixels, without changing their proportions."""
    if images.shape[1:] == (28, 28):
        return images
    pictures = map(Image.fromarray, images)
    smooth = Image.Resampling.BILINEAR
    return np.array([ImageOps.pad(p, (28, 28), smooth, color=0) for p in pictures])
