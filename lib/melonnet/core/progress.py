"""A progress bar that appears only once a loop has proved slow."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

OPTIONS: dict[str, object] = {"delay": 2.0, "leave": False}  # passed to tqdm


def bar(items: Iterable[T], unit: str, show: bool = True) -> Iterable[T]:
    return tqdm(items, unit=unit, **OPTIONS) if show else items
