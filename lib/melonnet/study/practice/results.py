"""Calling a learner's function, and reading what it returns."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from textwrap import indent
from typing import Any

import numpy as np

from melonnet.language import _
from melonnet.study.practice.verdict import Decided, not_tried, unfinished, wrong

LONGEST = 100_000  # values taken from a generator, which may never end


class Unusable(Decided):
    """The result is not even of the kind that was asked for."""

    def __init__(self, message: str) -> None:
        super().__init__(wrong(message))


def call(answer: Any, *arguments: Any, **options: Any) -> Any:
    """Call a learner's function on copies of its arrays, so that it may change them."""
    copies = [_own(argument) for argument in arguments]
    return result_of(answer, *copies, **{k: _own(v) for k, v in options.items()})


def _own(argument: Any) -> Any:
    if type(argument) in (list, tuple):
        return type(argument)(map(_own, argument))
    is_data = isinstance(argument, dict) or hasattr(argument, "__array__")
    return copy.deepcopy(argument) if is_data else argument


def result_of(answer: Any, *arguments: Any, **options: Any) -> Any:
    if not callable(answer):
        raise Unusable(_("Pass the function itself to check, without calling it."))
    result = _listed(answer(*arguments, **options))
    if type(result) in (list, tuple):
        result = type(result)(map(_listed, result))
    if any(blank := [part is ... for part in parts(result)]):
        raise Decided(not_tried() if all(blank) else unfinished())
    if result is None:
        raise Unusable(_("Your function returned None. Is a `return` missing?"))
    return result


def _listed(value: Any) -> Any:
    if not isinstance(value, Iterator):
        return value
    if len(values := list(islice(value, LONGEST + 1))) > LONGEST:
        raise Unusable(_("Your function yields values without end. Return the result."))
    return values


def parts(value: Any) -> list[Any]:
    """All that is inside nested lists, tuples and dictionaries."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, tuple | list):
        return [part for item in value for part in parts(item)]
    return [value]


def several(result: Any, *names: str) -> list[Any]:
    """The values of a result that should hold one for each name."""
    if not is_sequence(result) or len(result) != len(names):
        message = _("Return {count} values: {names}.")
        raise Unusable(message.format(count=len(names), names=", ".join(names)))
    return list(result)


def is_sequence(value: Any) -> bool:
    is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    return is_list or bool(getattr(value, "shape", ()))


def numbers(
    value: Any,
    name: str = "",
    shape: tuple[int | None, ...] | None = None,
    finite: bool = True,
) -> np.ndarray:
    """A learner's value as an array of floats. In `shape`, None is any length."""
    array = as_floats(value)
    if array is None:
        message = _("Expected numbers for {name}, but got {value}.")
        raise Unusable(message.format(name=label(name), value=f"{value!r:.80}"))
    if finite and not np.isfinite(array).all():
        message = _(
            "There is NaN or infinity in {name}. Look for a division by zero, "
            "the log of zero, or an overflow in exp."
        )
        raise Unusable(message.format(name=label(name)))
    if shape is not None and (fault := shape_fault(name, array.shape, shape)):
        raise Unusable(fault)
    return array


def shape_fault(name: str, actual: tuple, wanted: tuple) -> str:
    pairs = zip(actual, wanted, strict=False)
    if len(actual) == len(wanted) and all(w in (a, None) for a, w in pairs):
        return ""
    message = _("The shape of {name} is {actual}, not {wanted}.")
    if actual == wanted[::-1]:
        message = _("The shape of {name} is {actual}, not {wanted}. It is transposed.")
    shape = str(wanted).replace("None", "n")
    return message.format(name=label(name), actual=actual, wanted=shape)


def label(name: str) -> str:
    return f"`{name}`" if name else _("the result")


def as_floats(value: Any) -> np.ndarray | None:
    """None unless every entry is a real number: Python's, NumPy's or SymPy's."""
    with suppress(ValueError, TypeError, OverflowError):
        array = np.asarray(value)
        if array.dtype.kind in "biuf" or (
            array.dtype == object and all(hasattr(v, "__float__") for v in array.flat)
        ):
            return array.astype(float)
    return None


def same(actual: Any, expected: Any, tolerance: float = 1e-5) -> bool:
    """Equal in shape and value. Nothing is broadcast, since that hides shape errors."""
    if isinstance(expected, tuple | list):
        return (
            is_sequence(actual)
            and len(actual) == len(expected)
            and all(
                same(a, e, tolerance) for a, e in zip(actual, expected, strict=True)
            )
        )
    a, e = as_floats(actual), as_floats(expected)
    if a is None or e is None or a.shape != e.shape:
        return False
    scale = np.abs(e[np.isfinite(e)]).max(initial=0)
    return np.allclose(a, e, 0, tolerance * (scale + 1e-4), equal_nan=True)


def shown(name: str, value: Any) -> str:
    """An indented `name = value`, for a message."""
    with np.printoptions(precision=5, suppress=True, threshold=60, legacy="1.25"):
        text = f"{value:.5g}" if isinstance(value, float) else str(value)
    if "\n" in text and not name.isascii():  # no number of spaces is as wide as Chinese
        return f"  {name} =\n{indent(text, '    ')}"
    return f"  {name} = " + text.replace("\n", "\n" + " " * (len(name) + 5))
