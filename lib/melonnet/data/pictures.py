"""Prepare a photo or a drawing of one digit as MNIST's digits were prepared."""

import os
import warnings

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from melonnet.core.layer import Array
from melonnet.data.files import reading
from melonnet.language import _

WORKING_SIZE = 480  # the longer side of the picture while the ink is looked for
STROKE = 2.4  # a thin line is widened to this many of the 28 pixels, as in MNIST


def read_digit(path: str | os.PathLike[str]) -> Array:
    """A picture of one digit as (28, 28) float32, with paper 0 and ink up to 1.

    The digit fills a box of 20 pixels and has its centre of mass in the middle.
    A blank picture, or a file that is no picture, raises ValueError.
    """
    picture = open_grey(path)
    with reading(path):
        return _centre(_shrink(_find_digit(picture)))


def open_grey(path: str | os.PathLike[str]) -> Image.Image:
    """The picture upright, in shades of grey, and no larger than is needed."""
    with reading(path) as file, file.open("rb") as source, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about large pictures and damaged tags
        try:
            opened = Image.open(source)
            opened.draft("L", (WORKING_SIZE, WORKING_SIZE))  # JPEG decodes it smaller
            ImageOps.exif_transpose(opened, in_place=True)
        except Image.DecompressionBombError:
            raise ValueError(_("the picture has too many pixels. Crop it.")) from None
        except (OSError, SyntaxError, ValueError):
            message = _("this is no picture, or it is damaged. Save it as PNG or JPEG.")
            raise ValueError(message) from None
    picture: Image.Image = opened
    if picture.mode.startswith(("I", "F")):  # more than 8 bits
        values = np.asarray(picture, np.float32)
        picture = Image.fromarray(values * (255 / max(values.max(), 1e-9)))
    elif picture.has_transparency_data:
        picture = _on_paper(picture.convert("LA"))
    picture = picture.convert("L")
    picture.thumbnail((2 * WORKING_SIZE, 2 * WORKING_SIZE), Image.Resampling.BOX)
    return picture


def _on_paper(picture: Image.Image) -> Image.Image:
    """Put a transparent drawing on the shade that contrasts with its ink."""
    grey, alpha = picture.split()
    shades = np.array(grey.histogram(alpha))
    light = shades[128:].sum() > shades[:128].sum()
    is_sheet = sum(alpha.histogram()[128:]) > grey.width * grey.height / 2
    paper = Image.new("L", picture.size, 255 if light == is_sheet else 0)
    paper.paste(grey, mask=alpha)
    return paper


def _find_digit(picture: Image.Image) -> Array:
    """Which pixels are the digit's, cropped to it."""
    size = (WORKING_SIZE, WORKING_SIZE)
    grey = np.asarray(ImageOps.contain(picture, size, Image.Resampling.BILINEAR), float)
    grey = ndimage.gaussian_filter(grey, 1)
    window = max(grey.shape) // 3
    # The paper is what remains when everything narrower than the window is removed.
    dark = ndimage.grey_closing(grey, window, mode="nearest") - grey
    light = grey - ndimage.grey_opening(grey, window, mode="nearest")
    ink = dark if dark.mean() < light.mean() else light
    ink -= np.median(ink)
    if ink.max() < 15:
        raise ValueError(_("the picture is blank. Write one digit in strong ink."))
    mask = ink > ink.max() / 2
    return mask[ndimage.find_objects(mask.astype(int))[0]]


def _shrink(mask: Array) -> Array:
    """Fit the digit into 20 pixels. Averaging gives it MNIST's grey edges."""
    picture = Image.fromarray(mask.astype(np.float32))
    small = np.asarray(ImageOps.contain(picture, (20, 20), Image.Resampling.BOX))
    return small / small.max()


def _centre(digit: Array) -> Array:
    """Place the digit in 28 by 28 pixels, with its centre of mass at (14, 14)."""
    corner = np.round(14 - np.array(ndimage.center_of_mass(digit))).astype(int)
    top, left = np.clip(corner, 0, 28 - np.array(digit.shape))
    image = np.zeros((28, 28), np.float32)
    image[top : top + digit.shape[0], left : left + digit.shape[1]] = digit
    return image
