from itertools import cycle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from sklearn.neighbors import KNeighborsClassifier

from melonnet import read_digit
from melonnet.data.datasets import mnist

WIDTH, HEIGHT = 400, 300
ACROSS, DOWN = np.meshgrid(np.linspace(-1, 1, WIDTH), np.linspace(-1, 1, HEIGHT))
PAPERS = {
    "plain": np.full((HEIGHT, WIDTH), 230.0),
    "uneven light": 170 + 50 * ACROSS + 30 * DOWN,
    "shadow": np.where(ACROSS + DOWN / 2 > 0.1, 130.0, 230),
    "flash": 90 + 160 * np.exp(-2 * (ACROSS**2 + DOWN**2)),
    "a hand's shadow": np.where(5 * ACROSS**2 + (DOWN - 1) ** 2 < 1, 130.0, 230),
    "ruled": np.where((DOWN + ACROSS / 20) % 0.25 < 0.015, 160.0, 230),
    "on a desk": np.where((abs(ACROSS + DOWN / 9) < 0.8) & (abs(DOWN) < 0.9), 230, 70),
}


def four(width=12):
    """How much ink covers each pixel. No flip or turn maps this 4 on to itself."""
    picture = Image.new("L", (WIDTH, HEIGHT))
    pen = ImageDraw.Draw(picture)
    pen.line([(190, 80), (150, 165), (250, 165)], 255, width, joint="curve")
    pen.line([(215, 110), (210, 220)], 255, width)
    return np.asarray(picture) / 255


def photo(cover, paper=PAPERS["plain"], ink=0.2):
    grey = paper * (1 - cover + ink * cover)
    noise = np.random.default_rng(0).normal(0, 4, grey.shape)
    return Image.fromarray((grey + noise).clip(0, 255).astype(np.uint8))


def assert_is_the_four(digit):
    assert np.corrcoef(digit.ravel(), FOUR.ravel())[0, 1] > 0.8


FOUR = read_digit(photo(four()))


def test_the_digit_is_prepared_as_mnist_was():
    assert (FOUR.shape, FOUR.dtype) == ((28, 28), np.float32)
    assert (FOUR.min(), FOUR.max()) == (0, 1)
    assert FOUR.any(axis=1).sum() == 20
    centre = [np.average(np.arange(28), weights=FOUR.sum(axis)) for axis in (0, 1)]
    assert centre == pytest.approx([14, 14], abs=0.5)


def test_photos_of_mnist_are_recognised_as_well_as_mnist_itself():
    x, y = mnist("test")
    model = KNeighborsClassifier(1).fit(x[100:].reshape(-1, 784), y[100:])
    read = []
    for digit, paper in zip(x[:21], cycle(PAPERS.values())):
        cover = Image.new("F", (WIDTH, HEIGHT))
        cover.paste(Image.fromarray(digit).resize((170, 170)), (100, 60))
        read.append(read_digit(photo(np.asarray(cover).clip(0, 1), paper)).ravel())
    clean = model.score(x[:21].reshape(-1, 784), y[:21])
    assert model.score(read, y[:21]) >= clean - 2 / 21


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize("width", [2, 12])
def test_paper_light_and_pen_do_not_matter(paper, width):
    assert_is_the_four(read_digit(photo(four(width), PAPERS[paper])))


def test_light_ink_and_specks():
    cover = four()
    cover[20:23, 30:33] = cover[250:253, 350:353] = 1
    assert_is_the_four(read_digit(ImageOps.invert(photo(cover))))


@pytest.mark.parametrize("size", [(60, 45), (4000, 3000)])
def test_any_size(tmp_path, size):
    photo(four()).resize(size).save(tmp_path / "我的 4.jpg")
    assert_is_the_four(read_digit(tmp_path / "我的 4.jpg"))


def test_a_picture_cropped_to_the_digit():
    box = Image.fromarray(four() > 0).getbbox()
    assert_is_the_four(read_digit(photo(four()).crop(box)))


@pytest.mark.parametrize("colour", ["black", "white", "red"])
def test_a_transparent_background(tmp_path, colour):
    drawing = Image.new("RGBA", (WIDTH, HEIGHT), colour)
    drawing.putalpha(Image.fromarray((255 * four()).astype(np.uint8)))
    drawing.save(tmp_path / "4.png")
    assert_is_the_four(read_digit(tmp_path / "4.png"))


@pytest.mark.parametrize("mode", ["1", "P", "CMYK", "I;16"])
def test_other_kinds_of_pixel(tmp_path, mode):
    picture = Image.fromarray((255 - 255 * four()).astype(np.uint8)).convert(mode)
    if mode == "I;16":
        picture = Image.fromarray((60_000 - 40_000 * four()).astype(np.uint16))
    picture.save(tmp_path / "4.tiff")
    assert_is_the_four(read_digit(tmp_path / "4.tiff"))


@pytest.mark.parametrize(("tag", "angle"), [(3, 180), (6, 90), (8, 270)])
def test_a_phones_rotation_tag(tmp_path, tag, angle):
    tags = Image.Exif()
    tags[0x0112] = tag
    photo(four()).rotate(angle, expand=True).save(tmp_path / "4.jpg", exif=tags)
    assert_is_the_four(read_digit(tmp_path / "4.jpg"))


@pytest.mark.parametrize(
    "picture",
    [
        *(photo(0 * four(), paper) for paper in PAPERS.values()),
        Image.new("L", (1, 1)),
        Image.new("RGB", (900, 2), "white"),
        Image.new("RGBA", (50, 50)),
    ],
)
def test_a_blank_picture_is_refused(tmp_path, picture):
    picture.save(tmp_path / "a.png")
    with pytest.raises(ValueError, match=r"^a\.png: the picture is blank"):
        read_digit(tmp_path / "a.png")


def test_files_that_are_no_pictures(tmp_path):
    path = tmp_path / "a.png"
    with pytest.raises(ValueError, match="no such file"):
        read_digit(path)
    photo(four()).save(path)
    for content in (path.read_bytes()[:999], b"", b"x,y\n1,2\n"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"^a\.png: this is no picture"):
            read_digit(path)
