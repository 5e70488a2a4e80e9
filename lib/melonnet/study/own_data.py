"""A notebook reads your own table, picture or images, or refuses with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from IPython.display import display

import melonnet
from melonnet.core.layer import Array
from melonnet.data.idx import read_idx_folder
from melonnet.language import _
from melonnet.study.refusals import Refused, require

if TYPE_CHECKING:
    from sklearn.utils import Bunch

SHOWN_COLUMNS = 12


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refused(str(error)) from None


def read_table(
    data: str,
    target: str | int = "",
    drop: str | int = "",
    keep: str | int = "",
    missing: str = "fill",
    header: str | int = "",
) -> "Bunch":
    """`load_table` on a notebook's parameters. Shows the summary and the first rows."""
    words = {"": None, "none": None, "yes": True, "true": True, "no": False}
    words |= {"false": False, "是": True, "否": False}
    word = str(header).strip().lower()
    message = _("header must be yes, no or a row's number, from 1.")
    require(word in words or word.isdecimal(), message)
    row = words[word] if word in words else int(word)
    with _refusing():
        table = melonnet.load_table(  # type: ignore[operator]
            data, target, drop=drop, keep=keep, missing=missing, header=row
        )
    print(table.summary)
    rows = table.frame.head()  # not for show_table, which would translate its words
    display(rows.drop(columns=rows.columns[SHOWN_COLUMNS - 1 : -1]))
    return table


def read_picture(path: str) -> Array:
    """`read_digit` on a notebook's parameter."""
    with _refusing():
        return melonnet.read_digit(path)  # type: ignore[operator]


def read_images(folder: str) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    """The training and test images of a folder of IDX files, each with its labels."""
    with _refusing():
        train, test = read_idx_folder(folder, "train"), read_idx_folder(folder, "test")
    message = _("The training images and the test images must be of one size.")
    require(train[0].shape[1:] == test[0].shape[1:], message)
    return train, test
