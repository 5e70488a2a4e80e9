"""Checking update formulas exactly, with SymPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy

from melonnet.core.layer import Array


class Sigmoid(sympy.Function):
    """A function about which SymPy knows only (5.9). This keeps expressions short."""

    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)


sigmoid = np.frompyfunc(Sigmoid, 1, 1)  # for arrays of expressions


def arrays(**shapes: int | tuple[int, ...]) -> list[Array]:
    """An array of symbols for each name."""
    return [sympy.symarray(name, shape) for name, shape in shapes.items()]


def left_over(error: Any, params: Sequence[Array], steps: Sequence[Array]) -> list[Any]:
    """Δv + ∂error/∂v for each parameter v, multiplied out. With η = 1 it should be 0.

    Each value of the sigmoid counts as a new symbol, so every term is a polynomial.
    """
    plain = {value: sympy.Dummy() for value in error.atoms(Sigmoid)}
    polynomial = sympy.QQ[*plain.values(), *error.free_symbols].from_sympy
    flat = (np.concatenate(each, axis=None) for each in (params, steps))
    return [
        polynomial((step + error.diff(v)).xreplace(plain))
        for v, step in zip(*flat, strict=True)
    ]
