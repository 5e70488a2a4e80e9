"""Into feature maps, and out again."""

import numpy as np

from melonnet.core.checks import count
from melonnet.core.layer import Array, Layer


class Images(Layer):
    """The way in: (..., n, height, width) to one channel, with a border of zeros."""

    def __init__(self, height: int, width: int, pad: int = 0) -> None:
        self.input_shape = (count("height", height), count("width", width))
        self.pad = pad and count("pad", pad)

    def forward(self, x: Array) -> Array:
        (*outer, n, h, w), p = x.shape, self.pad
        maps = np.zeros((*outer, h + 2 * p, 1, w + 2 * p, n), x.dtype)
        maps[..., p : p + h, 0, p : p + w, :] = x.swapaxes(-3, -2).mT
        return maps

    def backward(self, grad: Array) -> Array:
        (h, _, w, _), p = grad.shape[-4:], self.pad
        return grad[..., p : h - p, 0, p : w - p, :].mT.swapaxes(-3, -2)


class Flatten(Layer):
    """The way out: maps to (..., n, channels · height · width), for `Dense`."""

    def forward(self, x: Array) -> Array:
        maps = x.swapaxes(-4, -3)
        self._shape = maps.shape
        return maps.reshape(*x.shape[:-4], -1, x.shape[-1]).mT

    def backward(self, grad: Array) -> Array:
        maps = grad.mT.reshape(*grad.shape[:-2], *self._shape[-4:])
        return np.ascontiguousarray(maps.swapaxes(-4, -3))
