"""Simulated photos of handwriting, and two ways to make an input of one."""

import numpy as np
from PIL import Image, ImageOps

from melonnet.core.layer import Array
from melonnet.data.pictures import read_digit

WIDTH, HEIGHT = 160, 120


def simulate(digit: Array, rng: np.random.Generator) -> Image.Image:
    """An MNIST image as dark ink on unevenly lit paper, at a random size and place."""
    side = int(rng.uniform(0.4, 0.9) * HEIGHT)
    large = Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC)
    ink = np.zeros((HEIGHT, WIDTH))
    top, left = rng.integers([HEIGHT - side, WIDTH - side])
    ink[top : top + side, left : left + side] = np.asarray(large).clip(0, 1)

    down, across = np.indices(ink.shape) / WIDTH
    slope = rng.uniform(-50, 50, 2)
    light = 180 + slope[0] * (down - down.mean()) + slope[1] * (across - across.mean())
    grey = light * (1 - rng.uniform(0.6, 0.85) * ink) + rng.normal(0, 3, ink.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def resize(photo: Image.Image) -> Array:
    """The whole photo in 28×28 pixels, from 0 at its lightest to 1 at its darkest."""
    small = photo.resize((28, 28), Image.Resampling.BOX)
    return 1 - np.asarray(ImageOps.autocontrast(small), np.float32) / 255


def prepare(photo: Image.Image) -> Array:
    """`read_digit`. A photo that it refuses stays in the experiment, as a blank."""
    try:
        return read_digit(photo)
    except ValueError:
        return np.zeros((28, 28), np.float32)
