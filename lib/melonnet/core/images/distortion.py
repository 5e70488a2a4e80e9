"""Random distortions of images, which make a training set act like a larger one."""

import numpy as np

from melonnet.core.layer import Array


class Distortion:
    """For `train(augment=...)`: shifts, turns, stretches and bends each image anew.

    The output pixel at (u, v) is read from a place that differs from (u, v) by a
    random quadratic in u and v. Each coefficient is up to about 2 × `strength` pixels.
    """

    def __init__(self, height: int, width: int, strength: float = 1.0) -> None:
        place = np.indices((height, width), np.float32).reshape(2, -1)
        self.place, self.last = place + 0.5, place[:, -1:]  # + 0.5 rounds to nearest
        u, v = 2 * place / self.last - 1
        bends = [u * u - 1 / 3, u * v, v * v - 1 / 3]
        terms = np.array(
            [2.2 * u, 2.2 * v, np.full_like(u, 1.7), *np.multiply(1.2, bends)]
        )
        self.terms = (strength * terms).astype(np.float32)

    def __call__(self, x: Array, rng: np.random.Generator) -> Array:
        images, width = x.size // self.place.shape[1], x.shape[-1]
        amounts = 2 * rng.random((2 * images, len(self.terms)), np.float32) - 1
        source = (amounts @ self.terms).reshape(images, 2, -1) + self.place
        row, column = source.clip(0, self.last).astype(np.int32).swapaxes(0, 1)
        starts = np.arange(0, x.size, row.shape[1])[:, None]
        return x.take(starts + (row * width + column)).reshape(x.shape)
