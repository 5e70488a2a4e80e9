"""Prepare a photo or a drawing of one digit as MNIST's digits were prepared."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from melonnet.core.layer import Array
from melonnet.data.files import UsersPath, reading
from melonnet.data.ink import SIZE, find_digit, stroke_width
from melonnet.language import _

STROKE = 0.11  # a thinner line is widened to this part of the digit's size, as in MNIST

Picture = UsersPath | Image.Image


def read_digit(path: Picture) -> Array:
    """A picture of one digit as (28, 28) float32, with paper 0 and ink up to 1.

    The digit fills a box of 20 pixels and has its centre of mass in the middle.
    A blank picture, or a file that is no picture, raises ValueError.
    """
    digit = find_digit(np.asarray(open_grey(path), np.float32))
    if digit is None:
        message = _(
            "{name}: the picture is blank, or no single digit stands out in it. "
            "Write one large digit in strong ink, away from the edges."
        )
        name = "Image" if isinstance(path, Image.Image) else Path(path).name
        raise ValueError(message.format(name=name))
    return _centre(_shrink(_widen(digit)))


def open_grey(path: Picture) -> Image.Image:
    """The picture upright, in shades of grey, with a longer side of `SIZE`."""
    picture = path if isinstance(path, Image.Image) else _open(path)
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):  # more than 8 bits
        values = np.asarray(picture, np.float32)
        picture = Image.fromarray(values * (255 / (values.max() or 1)))
    elif picture.has_transparency_data:
        picture = _on_paper(picture.convert("RGBA"))
    return _resize(picture.convert("L"), SIZE, Image.Resampling.BICUBIC)


def _open(path: UsersPath) -> Image.Image:
    with reading(path) as file, file.open("rb") as source, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about large pictures and damaged tags
        try:
            picture = Image.open(source)
            picture.draft("L", (SIZE, SIZE))  # a JPEG is decoded at a smaller size
            picture.load()
        except Image.DecompressionBombError:
            raise ValueError(_("the picture has too many pixels. Crop it.")) from None
        except OSError:
            message = _("this is no picture, or it is damaged. Save it as PNG or JPEG.")
            raise ValueError(message) from None
    return picture


def _resize(picture: Image.Image, longer: int, how: Image.Resampling) -> Image.Image:
    width, height = (
        max(1, round(n * longer / max(picture.size))) for n in picture.size
    )
    return picture.resize((width, height), how, reducing_gap=3)


def _on_paper(picture: Image.Image) -> Image.Image:
    """Continue a sheet in its own shade; put a drawing on the opposite shade."""
    grey, alpha = picture.convert("L"), picture.getchannel("A")
    shades = np.array(grey.histogram(alpha))
    light = shades[128:].sum() > shades[:128].sum()
    is_sheet = shades.sum() > 0.7 * grey.width * grey.height
    paper = Image.new("L", picture.size, 255 if light == is_sheet else 0)
    paper.paste(grey, mask=alpha)
    return paper


def _widen(digit: Array) -> Array:
    extra = round((STROKE * max(digit.shape) - stroke_width(digit)) / (1 - STROKE) / 2)
    if extra < 1:
        return digit
    return ndimage.distance_transform_edt(~np.pad(digit, extra)) <= extra


def _shrink(digit: Array) -> Array:
    """Fit the digit into 20 pixels. Averaging gives it MNIST's grey edges."""
    picture = Image.fromarray(digit.astype(np.float32))
    small = np.asarray(_resize(picture, 20, Image.Resampling.BOX))
    return small / small.max()


def _centre(digit: Array) -> Array:
    """Place the digit in 28 by 28 pixels, with its centre of mass at (14, 14)."""
    corner = np.round(14 - np.array(ndimage.center_of_mass(digit))).astype(int)
    top, left = np.clip(corner, 0, 28 - np.array(digit.shape))
    image = np.zeros((28, 28), np.float32)
    image[top : top + digit.shape[0], left : left + digit.shape[1]] = digit
    return image
