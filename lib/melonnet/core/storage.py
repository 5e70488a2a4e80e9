"""A network in a NumPy .npz file, which holds arrays and no pickle.

Format 1 has `format`, `design` (a line of text for each layer and for the loss),
`params`, and each layer's public arrays, such as `2.mean`.
"""

import io
import os
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from melonnet.core.layer import Array, Layer
from melonnet.core.prediction import refuse_diverged, refuse_unsettled
from melonnet.files import write

if TYPE_CHECKING:
    from melonnet.core.flat import FlatParameters

FORMAT = 1


def _public(thing: object) -> dict[str, Any]:
    skipped = ("params", "grads")
    return {k: v for k, v in vars(thing).items() if k[0] != "_" and k not in skipped}


def _described(thing: object) -> str:
    """A layer or a loss, with its settings."""
    settings = [
        f"{name}={_described(value) if isinstance(value, Layer) else _plain(value)}"
        for name, value in sorted(_public(thing).items())
        if isinstance(value, Layer | int | float | str | tuple | dict | np.number)
    ]
    return f"{type(thing).__name__}({', '.join(settings)})"


def _plain(value: object) -> str:
    with np.printoptions(legacy="1.25"):  # np.int64(3) and 3 are the same size
        return repr(value)


def _design(net: "FlatParameters") -> list[str]:
    numbers = f"{net.params.dtype} parameters of shape {net.params.shape}"
    return [*map(_described, [*net.layers, net.loss]), numbers]


def _arrays(net: "FlatParameters") -> dict[str, Array]:
    return {
        f"{i}.{name}": value
        for i, layer in enumerate(net.layers)
        for name, value in _public(layer).items()
        if isinstance(value, np.ndarray)
    }


def save(net: "FlatParameters", path: str | os.PathLike[str]) -> None:
    refuse_diverged(net)
    refuse_unsettled(net)
    content = io.BytesIO()
    entries = {"format": FORMAT, "design": _design(net), "params": net.params}
    np.savez(content, allow_pickle=False, **entries, **_arrays(net))  # type: ignore[arg-type]
    write(Path(path).expanduser(), content.getvalue())


def load(net: "FlatParameters", path: str | os.PathLike[str]) -> None:
    file = Path(path).expanduser()
    damaged = ValueError(f"{file} is damaged, or is not a saved network.")
    with file.open("rb") as stream:
        try:
            saved = dict(np.load(stream, allow_pickle=False))
            version = int(saved.pop("format"))
        except Exception as error:  # zipfile, zlib and NumPy each have their own
            raise damaged from error
    if version != FORMAT:
        raise ValueError(f"{file} has format {version}. Upgrade melonnet to read it.")
    if not {"design", "params"} <= saved.keys():
        raise damaged
    saved.pop("allow_pickle", None)  # NumPy 2.1 stored this keyword as an array
    design, params = saved.pop("design").ravel(), saved.pop("params")
    for theirs, ours in zip_longest(design, _design(net), fillvalue="nothing"):
        if theirs != ours:
            raise ValueError(
                f"{file} is for another design. It has {theirs} where this network "
                f"has {ours}."
            )
    places = {f"{i}": layer for i, layer in enumerate(net.layers)}
    if not (
        (params.shape, params.dtype) == (net.params.shape, net.params.dtype)
        and np.isfinite(params).all()
        and _arrays(net).keys() <= saved.keys()
        and all(key.partition(".")[0] in places for key in saved)
    ):
        raise damaged
    net.params[...], net.settled_at = params, params
    for key, value in saved.items():
        place, _, name = key.partition(".")
        setattr(places[place], name, value)
