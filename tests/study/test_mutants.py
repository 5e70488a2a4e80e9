"""Every worked solution, spoiled by machine in one place at a time, must fail.

A survivor shows that the task's inputs are too alike or its tolerance too loose. If it
is in fact a right answer, list it in HARMLESS with the reason.
"""

import ast
import copy
import inspect
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from melonnet.study.practice import Experiment, Task, exercises, mark, tasks
from melonnet.study.practice.derivation import Derivation

HARMLESS = {
    "5.1c": ["w = 2 / (-1.0) ** np.arange(d)"],  # 1 / ±1 is ±1
    "5.4b": ["rows = np.column_stack([x, np.ones(m)])"],  # the same eigenvalues
    "5.6b": [  # only the order of two errors matters
        "return w @ hessian @ w",
        "return w @ hessian @ w * 2",
        "return w @ hessian @ w / 3",
    ],
    "5.6c": ["agreement = previous / grad"],  # the same sign
    "5.8c": [  # the same winners, and a missing value is stored as 0
        "distances = (known[:, None] * (x[:, None] - w) ** 2).mean(axis=2)",
        "return share @ x / (share @ known)",
    ],
    "5.9t": ["eta * Sum(e[h, t] * b[p, t - 1], (t, 2, T))"],  # b(0) is 0
}

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.Lt: [ast.GtE],
    ast.LtE: [ast.Gt],
    ast.Gt: [ast.LtE],
    ast.GtE: [ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = [("sum", "mean"), ("min", "max"), ("argmin", "argmax"), ("minimum", "maximum")]
PAIRS += [("zeros", "ones"), ("zeros_like", "ones_like"), ("any", "all")]
OPPOSITES = dict(PAIRS) | {b: a for a, b in PAIRS}


def changed(node, **fields):
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def wrapped(function, node):
    return ast.Call(ast.Name(function, ast.Load()), [node], [])


def replacements(node):
    """What a slip of the hand or of the mind might put in the place of `node`."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=new()) for new in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.AugAssign(target, op, value):
            yield from (changed(node, op=new()) for new in OPERATORS.get(type(op), []))
            yield from (ast.Assign([target], value, lineno=0), ast.Pass())
        case ast.Compare(_, [op]):
            yield from (
                changed(node, ops=[new()]) for new in OPERATORS.get(type(op), [])
            )
        case ast.UnaryOp(_, inner) | ast.Attribute(inner, "T"):
            yield inner
        case ast.Constant(int() | float() as value):
            yield ast.Constant(not value if isinstance(value, bool) else value + 1)
        case ast.Attribute(_, name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
        case ast.Name(name) if name in OPPOSITES:
            yield changed(node, id=OPPOSITES[name])
        case ast.Attribute(_, "shape") | ast.Call(ast.Name("len")):
            yield from (wrapped(f, node) for f in ("as_at_first", "if_even", "if_odd"))
        case ast.Call(ast.Name("abs" | "reversed") | ast.Attribute(_, "abs"), [inner]):
            yield inner
        case ast.Call(ast.Attribute(_, "tanh" | "sqrt" | "exp" | "log"), [inner]):
            yield inner


def broken_updates(node):
    """Where any sound method passes, only a lost or reversed update is surely wrong."""
    match node:
        case ast.Assign([ast.Name(a)], ast.BinOp(ast.Name(b), op) as value) if a == b:
            for new in OPERATORS[type(op)] if isinstance(op, ast.Add | ast.Sub) else []:
                yield from (changed(node, value=changed(value, op=new())), ast.Pass())
        case ast.AugAssign(_, ast.Add() | ast.Sub() as op):
            yield from (changed(node, op=OPERATORS[type(op)][0]()), ast.Pass())
        case ast.Expr(ast.Call(ast.Name())):
            yield ast.Pass()


def variants(node, spoil):
    """Each copy of the tree that differs in one place."""
    yield from spoil(node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (changed(node, **{field: new}) for new in variants(value, spoil))
        for i, item in enumerate(value if isinstance(value, list) else []):
            for new in variants(item, spoil) if isinstance(item, ast.AST) else []:
                yield changed(node, **{field: [*value[:i], new, *value[i + 1 :]]})


def as_at_first(seen, value):
    """For an answer that works at one size only."""
    seen.append(value)
    return seen[0]


def with_parity(parity, seen, lengths):
    """For an answer that works only if some length is even, or only if it is odd."""
    seen.append(lengths)
    assert (np.asarray(seen) % 2 == parity).all(axis=0).any()
    return lengths


class Bounded(ast.NodeTransformer):
    """A spoiled `while` may never end."""

    def visit_While(self, node):
        self.generic_visit(node)
        return changed(node, test=wrapped("counted", node.test))


def counted(rounds, condition):
    next(rounds)
    return condition


def mutants(task):
    """Each mutant's changed line, with the mutant."""
    tree = ast.parse(task.source)
    original = ast.unparse(tree).splitlines()
    spoil = replacements if isinstance(task, Task) else broken_updates
    for variant in variants(tree, spoil):
        lines = ast.unparse(variant).splitlines()
        pairs = zip(lines, original, strict=False)
        new = [
            a if a.strip() != "pass" else f"no {b.strip()}" for a, b in pairs if a != b
        ]
        scope = vars(inspect.getmodule(task.solution)) | {
            "as_at_first": partial(as_at_first, []),
            "if_even": partial(with_parity, 0, []),
            "if_odd": partial(with_parity, 1, []),
            "counted": partial(counted, iter(range(50_000))),
        }
        exec(ast.unparse(Bounded().visit(ast.parse("\n".join(lines)))), scope)
        if new:
            yield new[0].strip(), scope[task.solution.__name__]


def mutant_derivations(task):
    good = task.right_answers()[0]
    for n, factor in enumerate(task.factors):
        for variant in variants(ast.parse(factor.solution), replacements):
            text = ast.unparse(variant)
            with suppress(ValueError, TypeError):  # SymPy will not even build some
                yield text, [*good[:n], task.notation.parse(text), *good[n + 1 :]]


def survivors(task):
    found = mutant_derivations(task) if isinstance(task, Derivation) else mutants(task)
    return {line for line, each in found if mark(task, each).state == "✓"}


WORKED = (Task, Experiment, Derivation)
EVERY = {name: task for number in exercises() for name, task in tasks(number).items()}


@pytest.mark.parametrize("name", [n for n, t in EVERY.items() if isinstance(t, WORKED)])
def test_no_wrong_mutant_passes(name):
    left = survivors(EVERY[name]) - set(HARMLESS.get(name, ()))
    assert not left, "\n".join(sorted(left))


def mean_and_one(a):
    return a.sum() / len(a) + 1


def test_weak_inputs_are_found():
    def task(length):
        def inputs(rng, size):
            return (rng.random(length(size)),)

        return Task(inputs, mean_and_one, [], {}, reference=lambda a: a.mean() + 1)

    assert survivors(task(lambda size: size)) == set()
    assert survivors(task(lambda size: 2 * size)) == {
        "return a.sum() / if_even(len(a)) + 1"
    }
    assert "return a.sum() / as_at_first(len(a)) + 1" in survivors(task(lambda _: 3))
