"""A network's symbols, and the value of a SymPy expression written in them.

Every symbol has the value that it has in one real network. So two expressions that
agree only through the definitions, such as g_j and its formula, still agree.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

from melonnet.core.layer import Array
from melonnet.language import _

Values = dict[str, Any]


class Meaningless(ValueError):
    """An expression has no value in the network."""


@dataclass(frozen=True)
class Notation:
    """The symbols of one exercise.

    limits    each index, with the name of its last value. Indices start at 1
    draw      `draw(rng)` gives a network: its sizes, inputs, targets and parameters
    complete  adds the values that follow from those, and "error"
    starts    the first indices of any array that does not start at 1
    """

    limits: Mapping[str, str]
    draw: Callable[[np.random.Generator], Values]
    complete: Callable[[Values], Values]
    starts: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    def symbols(self) -> dict[str, Any]:
        """The names that the notebook gives the learner."""
        from sympy import IndexedBase, Sum, Symbol, exp

        example = self.complete(self.draw(np.random.default_rng(0)))
        del example["error"]
        kinds = {k: IndexedBase if np.ndim(v) else Symbol for k, v in example.items()}
        kinds |= dict.fromkeys(self.limits, Symbol)
        named = {name: kind(name) for name, kind in kinds.items()}
        return named | {"Sum": Sum, "f": lambda z: 1 / (1 + exp(-z))}

    def parse(self, text: str) -> Any:
        from sympy import sympify

        return sympify(text, self.symbols())


class Formula:
    """An expression, ready to be evaluated."""

    def __init__(self, notation: Notation, expression: Any) -> None:
        from sympy import Indexed, Symbol, lambdify

        free = {str(s) for s in expression.free_symbols if not isinstance(s, Indexed)}
        if unknown := sorted(free - notation.symbols().keys()):
            message = _("{name} is not one of this exercise's symbols.")
            raise Meaningless(message.format(name=unknown[0]))
        self.notation = notation
        self.indices = [index for index in notation.limits if index in free]
        self._names = sorted(free - set(self.indices))
        arguments = [Symbol(name) for name in self._names + self.indices]
        functions = [{"f": expit}, "math"]
        self._function = lambdify(arguments, expression, functions, docstring_limit=0)

    def table(self, values: Values, indices: str) -> Array:
        """The value for each choice of `indices`, with one axis for each of them."""
        sizes = {index: values[self.notation.limits[index]] for index in indices}
        known = [self._numbered(name, values) for name in self._names]
        shape = [n if index in self.indices else 1 for index, n in sizes.items()]
        table = np.empty(shape)
        for place in product(*map(range, shape)):
            chosen = [place[indices.index(index)] + 1 for index in self.indices]
            try:
                table[place] = self._function(*known, *chosen)
            except Missing as missing:
                raise Meaningless(self._no_such(missing, values)) from None
            except (TypeError, ValueError, NameError, ArithmeticError):
                message = _(
                    "It has no numerical value. Give each symbol its indices in "
                    "square brackets, and use only arithmetic, f and Sum."
                )
                raise Meaningless(message) from None
        return np.broadcast_to(table, list(sizes.values()))

    def _numbered(self, name: str, values: Values) -> Any:
        if not np.ndim(values[name]):
            return values[name]
        return Numbered(name, values[name], self.notation.starts.get(name, 1))

    def _no_such(self, missing: "Missing", values: Values) -> str:
        names = dict.fromkeys(self.notation.limits.values())
        message = _(
            "It uses {entry}, which does not exist when {sizes}. Check the number "
            "and order of the indices, and the limits of each sum. Indices start at 1."
        )
        sizes = ", ".join(f"{name} = {values[name]}" for name in names)
        return message.format(entry=missing, sizes=sizes)


class Missing(LookupError):
    """An entry outside an array."""


class Numbered:
    """An array that is indexed as in the book, where w[1, 1] is the first entry."""

    def __init__(self, name: str, array: Array, start: int | tuple[int, ...]) -> None:
        places = np.argwhere(np.ones_like(array)) + start
        self.name = name
        self.entries = dict(zip(map(tuple, places.tolist()), array.flat, strict=True))

    def __getitem__(self, index: int | tuple[int, ...]) -> float:
        place = index if isinstance(index, tuple) else (index,)
        if place not in self.entries:
            raise Missing(f"{self.name}{list(place)}")
        return self.entries[place]
