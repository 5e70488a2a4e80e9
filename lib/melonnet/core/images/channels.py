"""Between feature maps and one number for each channel, held as (..., channels, 1)."""

import numpy as np

from melonnet.core.layer import Array


def each_pixel(values: Array, maps: Array) -> Array:
    """The values as one row of the maps. NumPy broadcasts whole rows fastest."""
    *_, width, n = maps.shape
    return values.repeat(width * n, -1).reshape(*values.shape[:-2], 1, -1, width, n)


def channel_sums(a: Array, b: Array | None = None) -> Array:
    """Each channel's sum of a, or of a · b."""
    a = a.reshape(*a.shape[:-2], -1)
    b = np.ones(a.shape[-1], a.dtype) if b is None else b.reshape(a.shape)
    return np.add.reduce(np.vecdot(a, b), axis=-2)[..., None]
