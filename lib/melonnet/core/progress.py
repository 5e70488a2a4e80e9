"""A progress bar that appears only once a loop has proved slow."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

from melonnet.language import _

T = TypeVar("T")

OPTIONS: dict[str, object] = {"delay": 2.0, "leave": False}  # passed to tqdm


def bar(items: Iterable[T], unit: str, show: bool = True) -> Iterable[T]:
    return tqdm(items, unit=unit, **OPTIONS) if show else items


@contextmanager
def meter(epochs: int, name: bool | str) -> Iterator[Callable[[float], object]]:
    """Gives `move_to(epochs done)`, which takes fractions. False shows nothing."""
    if not name:
        yield lambda done: None
        return
    title = _(name) if isinstance(name, str) else None
    layout = "{l_bar}{bar}| epoch {n:.1f}/{total} [{elapsed}<{remaining}]"
    with tqdm(total=epochs, desc=title, bar_format=layout, **OPTIONS) as shown:
        yield lambda done: shown.update(done - shown.n)
