"""A step of a derivation, in which the learner writes SymPy expressions."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from melonnet.language import _
from melonnet.study.notation import Formula, Meaningless, Notation, Values
from melonnet.study.practice import code
from melonnet.study.practice.kind import Kind
from melonnet.study.practice.results import same, several
from melonnet.study.practice.verdict import (
    Decided,
    Drawing,
    Verdict,
    mistake,
    not_tried,
    right,
    unfinished,
    wrong,
)

NETWORKS = 3
TOLERANCE = 1e-8


@dataclass(frozen=True)
class Factor:
    """One expression to derive. Each formula is text, as the learner would type it.

    name      the learner's function, which returns the expression
    symbol    what it stands for, such as "∂E/∂b_h"
    indices   the indices of that quantity
    solution  the worked solution, and `also` the same in another form
    mistakes  each diagnosis, with a wrong formula. None may state the solution
    without   an entry that is being derived, so that an answer may not use it
    updates   the parameter, if the factor is its update. The check then draws it
    """

    name: str
    symbol: str
    indices: str
    solution: str
    also: str
    mistakes: Mapping[str, str] = field(default_factory=dict)
    without: str = ""
    updates: str = ""


@dataclass(frozen=True)
class Derivation(Kind):
    """The answer is a list of expressions, or of functions that return them.

    Each must have the solution's value in several random networks, for every index.
    Stubs are functions, so that a half-typed expression fails here and not in its cell.
    """

    notation: Notation
    factors: Sequence[Factor]
    hints: Sequence[str]

    @property
    def source(self) -> str:
        return "\n\n".join(
            f"def {each.name}():\n    return {each.solution}\n" for each in self.factors
        )

    def right_answers(self) -> list[Any]:
        forms = zip(*[(each.solution, each.also) for each in self.factors], strict=True)
        return [list(map(self.notation.parse, texts)) for texts in forms]

    def wrong_answers(self) -> list[tuple[str, Any]]:
        good = self.right_answers()[0]
        return [
            (diagnosis, [*good[:n], self.notation.parse(text), *good[n + 1 :]])
            for n, factor in enumerate(self.factors)
            for diagnosis, text in factor.mistakes.items()
        ]

    def assess(self, answer: Any, rng: np.random.Generator) -> Verdict:
        given = several(answer, *(factor.name for factor in self.factors))
        notation = self.notation
        networks = [notation.complete(notation.draw(rng)) for _n in range(NETWORKS)]
        formulas: dict[str, Formula] = {}
        draw = partial(self._drawing, formulas, networks[0])
        for factor, written in zip(self.factors, given, strict=True):
            try:
                if (value := _expression(written)) is ...:
                    continue
                formulas[factor.name] = formula = self._read(factor, value)
                if not _agree(formula, _known(notation, factor.solution), networks):
                    return self._diagnose(factor, formula, networks, draw())
            except Meaningless as error:
                return wrong(f"{_is_wrong(factor)}\n{error}")
        if not formulas:
            return not_tried()
        if left := [each.name for each in self.factors if each.name not in formulas]:
            message = _("Right so far: {done}. Still to write: {left}.")
            done = ", ".join(formulas)
            return unfinished(message.format(done=done, left=", ".join(left)))
        symbols = ", ".join(factor.symbol for factor in self.factors)
        return right(_("Correct: {symbols}.").format(symbols=symbols), draw())

    def _read(self, factor: Factor, value: Any) -> Formula:
        from sympy import Derivative, Expr, Indexed, SympifyError, sympify

        try:
            expression = sympify(value, strict=True)
        except SympifyError:
            expression = None
        if not isinstance(expression, Expr) or expression.is_Matrix:
            message = _(
                "Return one expression in the symbols, with no quotation marks. If you "
                "have used a symbol's name for something else, run the cell that "
                "defines the symbols again."
            )
            raise Meaningless(message)
        if expression.has(Derivative):
            raise Meaningless(_("It still contains a derivative. Calculate it."))
        if factor.without in map(str, expression.atoms(Indexed)):
            message = _("{entry} is what this step leads to, so do not use it here.")
            raise Meaningless(message.format(entry=factor.without))
        return Formula(self.notation, expression)

    def _diagnose(
        self,
        factor: Factor,
        formula: Formula,
        networks: list[Values],
        draw: Drawing | None,
    ) -> Verdict:
        for diagnosis, text in factor.mistakes.items():
            if _agree(formula, _known(self.notation, text), networks):
                return mistake(diagnosis, _is_wrong(factor), draw)
        advice = _("Check each factor and the limits of each sum, or open a hint.")
        if extra := [index for index in formula.indices if index not in factor.indices]:
            advice = _(
                "Your expression depends on the index {index}, and {symbol} does not. "
                "Is a sum missing, or is it the wrong index?"
            ).format(index=extra[0], symbol=factor.symbol)
        elif _agree(formula, _known(self.notation, f"-({factor.solution})"), networks):
            advice = _("Its sign is flipped.")
        return wrong(f"{_is_wrong(factor)}\n{advice}", draw)

    def _drawing(self, formulas: dict[str, Formula], network: Values) -> Drawing | None:
        """The learner's updates at work, if there are any that fit their parameters."""
        rules = {
            factor.updates: partial(formula.table, indices=factor.indices)
            for factor in self.factors
            if factor.updates and (formula := formulas.get(factor.name))
            if set(formula.indices) <= set(factor.indices)
        }

        def draw() -> tuple[Any, str]:
            from melonnet.study.plots.updates import updates_at_work

            description = _(
                "Left: the steps from your formulas against steps measured by finite "
                "differences. Correct formulas put every dot on the diagonal. Right: "
                "the error as your formulas are applied again and again."
            )
            return updates_at_work(rules, network, self.notation.complete), description

        return draw if rules else None


def _expression(written: Any) -> Any:
    """What the learner's function returns."""
    if not isinstance(written, FunctionType):
        return written
    definitions = code.definitions(written)
    nodes = (node for each in definitions for node in ast.walk(each.tree))
    if any(isinstance(node, ast.BitXor) for node in nodes):
        raise Meaningless(_("In Python, a power is written with **, and not with ^."))
    try:
        return written()
    except Exception as error:
        if gap := code.first_gap(definitions):
            raise Decided(unfinished(gap)) from error
        advice = _(
            "Write a product as a * (b + c), an entry as w[h, j], an exponential as "
            "np.e**z, and an earlier answer with () after its name."
        )
        raise Meaningless(f"{code.crash(error, written)}\n{advice}") from error


def _is_wrong(factor: Factor) -> str:
    message = _("`{name}` does not equal {symbol}.")
    return message.format(name=factor.name, symbol=factor.symbol)


def _known(notation: Notation, text: str) -> Formula:
    return Formula(notation, notation.parse(text))


def _agree(first: Formula, second: Formula, networks: list[Values]) -> bool:
    every = "".join(first.notation.limits)
    return all(
        same(first.table(values, every), second.table(values, every), TOLERANCE)
        for values in networks
    )
