"""Tell a digit's ink from paper, shadows, ruled lines, specks and the desk."""

import numpy as np
from PIL import Image
from scipy import ndimage

from melonnet.core.layer import Array

SIZE = 640  # the longer side of the pictures that this module is given
FAINTEST = 12  # the least contrast between ink and paper, in 255 shades of grey
WIDTHS = (24, 72, 216)  # of a fine pen, a marker, and a line that fills the picture
TOUCHING = np.ones((3, 3))  # pixels that meet at a corner are connected


def find_digit(grey: Array) -> Array | None:
    """Which pixels are the digit's, cropped to it, or None if there is no digit."""
    grey = ndimage.gaussian_filter(grey, 1)
    paper = _paper(grey, *_pen(grey))
    light = (paper + 50) / (np.median(paper) + 50)  # in shadow, all contrast is lower
    ink = abs(grey - paper) / light
    ink -= np.median(ink)
    ink = _away_from_edges(ink)
    if ink.max() < FAINTEST:
        return _filling_the_picture(grey)
    mask = _main_shape(ink)
    digit = _crop(mask)
    size, stroke = max(digit.shape), stroke_width(digit)
    alone = (ink[mask] ** 2).sum() > 0.5 * (ink**2).sum()
    outline = mask & ~ndimage.binary_erosion(mask)
    sharp = np.percentile(ndimage.morphological_gradient(grey, 9)[outline], 20)
    # Not a speck, a solid patch, a shadow or one of many marks.
    if size < SIZE / 25 or stroke > 0.3 * size or sharp < FAINTEST or not alone:
        return _filling_the_picture(grey)
    # A weak, solid or very large shape may be a part of a digit that reaches the edges.
    weak, solid = ink.max() < np.ptp(grey) / 3, stroke > size / 5
    whole = _filling_the_picture(grey) if weak or solid or size > 0.6 * SIZE else None
    return digit if whole is None else whole


def _filling_the_picture(grey: Array) -> Array | None:
    """The digit's pixels, if the picture is cropped to a bold line on plain paper."""
    ink = abs(grey - np.median(_edges(grey)))
    marked = ink > ink.max() / 5
    if ink.max() < 4 * FAINTEST or _edges(ink > ink.max() / 2).mean() > 1 / 3:
        return None
    mask = _main_shape(ink)
    digit = _crop(mask)
    fills = _edges(marked).any() and min(np.divide(digit.shape, grey.shape)) > 0.6
    # A shadow or a sheet on a desk is wide, is not central, or has marks of its own.
    line = SIZE / 40 < stroke_width(digit) < SIZE / 4 and _centrality(mask) > 0.15
    alone = np.mean(marked & ~ndimage.maximum_filter(mask, SIZE // 20)) < 0.02
    even = ink[mask].mean() > 0.65 * ink.max()
    return digit if fills and line and alone and even else None


def _pen(grey: Array) -> tuple[bool, int]:
    """Whether the ink is dark, and a width that its line does not exceed.

    The right pen explains the picture's sharp edges. Light and shadow have few.
    """
    half = grey[::2, ::2]
    explained = {}
    for width in WIDTHS:
        step = width // 8
        coarse = ndimage.median_filter(half[::step, ::step], 9)
        usual = np.asarray(Image.fromarray(coarse).resize(half.shape[::-1]))
        for dark in (True, False):
            # The hole of a 0 is narrow too, but only ink differs from the usual shade.
            unusual = usual - half if dark else half - usual
            ink = np.minimum(abs(half - _paper(half, dark, width // 2)), unusual).clip(
                0
            )
            slope = ndimage.morphological_gradient(_away_from_edges(ink), 3)
            # A wide pen explains all that a fine one does, so it must explain more.
            explained[dark, width] = _centrality(slope**3) / width**0.4
    dark, width = max(explained, key=explained.__getitem__)
    return dark, min(2 * width, WIDTHS[-1])


def _paper(grey: Array, dark: bool, width: int) -> Array:
    """The picture without its dark, or its light, lines of up to this width."""
    return (ndimage.grey_closing if dark else ndimage.grey_opening)(grey, width)


def _centrality(values: Array) -> float:
    """The mean, weighted towards the middle of the picture."""
    rows, columns = (np.hanning(n + 2)[1:-1] for n in values.shape)
    return rows @ values @ columns / (rows.sum() * columns.sum())


def _edges(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _box(mask: Array) -> tuple[slice, slice]:
    return ndimage.find_objects(mask.astype(np.uint8))[0]


def _crop(mask: Array) -> Array:
    return mask[_box(mask)]


def _away_from_edges(ink: Array) -> Array:
    """The ink without what reaches an edge, such as ruled lines and the desk."""
    levels = np.linspace(0, 1, 17)[1:] ** 1.5 * ink.max()
    inner = np.zeros_like(ink)
    for level, step in zip(levels, np.diff(levels, prepend=0), strict=True):
        parts, count = ndimage.label(ink >= level, TOUCHING)
        inside = np.arange(count + 1) > 0
        inside[_edges(parts)] = False
        inner += step * inside[parts]
    return inner


def _main_shape(ink: Array) -> Array:
    """The heaviest patch of ink and the pieces near it, without specks."""
    parts, count = ndimage.label(ink > ink.max() / 4, TOUCHING)
    main = parts == np.bincount(parts.ravel(), (ink**2 * (parts > 0)).ravel()).argmax()
    parts, count = ndimage.label(ink > 0.45 * np.percentile(ink[main], 95), TOUCHING)
    areas = np.bincount(parts.ravel())
    areas[0] = 0
    chosen = np.arange(count + 1) == np.bincount(parts[main & (parts > 0)]).argmax()
    large = areas > areas[chosen] / 20
    for _round in range(3):
        box = _box(chosen[parts])
        reach = max(side.stop - side.start for side in box) // 3
        near = tuple(slice(max(0, s.start - reach), s.stop + reach) for s in box)
        chosen[np.unique(parts[near])] = True
        chosen &= large
    return chosen[parts]


def stroke_width(digit: Array) -> float:
    """The width of the line, whose mean depth from the edge is a quarter of it."""
    depth = ndimage.distance_transform_edt(np.pad(digit, 1))
    return 4 * (depth[depth > 0].mean() - 0.5)
