"""Keeping the learner's names away from the worked solution.

The lesson's values are put aside, and the notebook works on copies of them. So nothing
that a learner's cell does, in place or not, can reach the originals.
"""

import ast
import builtins
import copy
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo
from ipywidgets import Widget
from matplotlib.artist import Artist

Names = dict[str, Any]
MEMORY = "_melonnet_names"
IMPORTS = re.compile(r"import [\w\s(,]*remember_names")  # a notebook's first code
IPYTHON_NAMES = {"In", "Out", "exit", "quit", "open", "display", "get_ipython"}


@dataclass
class Memory:
    originals: Names = field(default_factory=dict)
    first: set[str] = field(default_factory=set)  # the names before Your turn
    earlier: Names = field(default_factory=dict)  # before the lesson's latest part

    def start_again(self, names: Names) -> None:
        """Forget what an earlier Run All left behind."""
        _uncover_builtins(names)
        self.originals = {k: v for k, v in self.originals.items() if k in self.first}
        self.earlier = dict(names)


def remember_names() -> None:
    """Note the lesson's names and values, before the learner's cells."""
    names = sys._getframe(1).f_globals
    if MEMORY not in names:
        names[MEMORY] = Memory()
        _watch_the_first_cells(names)
    memory = names[MEMORY]
    memory.originals = {
        name: value
        for name, value in names.items()
        if not name.startswith(("_", "my_"))
        and name not in IPYTHON_NAMES
        and (name in memory.originals or memory.earlier.get(name, memory) is not value)
    }
    memory.first = memory.first or set(memory.originals)
    names.update(_copies(memory.originals))


def restore_names() -> None:
    """Undo whatever the learner's cells did to the lesson's names and to builtins."""
    names = sys._getframe(1).f_globals
    _uncover_builtins(names)
    if memory := names.get(MEMORY):
        names.update(_copies(memory.originals))
        memory.earlier = dict(names)


def _watch_the_first_cells(names: Names) -> None:
    """The cells above Your turn are the lesson's, also when they are run again."""
    if not (shell := get_ipython()):
        return
    assigned = map(_literals, names.get("In", []))
    parameters = next((found for found in assigned if "seed" in found), {})

    def before_cell(cell: ExecutionInfo) -> None:
        source, memory = cell.raw_cell or "", names.get(MEMORY)
        if memory and IMPORTS.search(source):
            memory.start_again(names)
        elif memory and (values := _literals(source)).keys() == parameters.keys():
            memory.originals |= values

    shell.events.register("pre_run_cell", before_cell)


def _literals(source: str) -> Names:
    """The values of a cell that holds only lines such as `eta = 0.1`."""
    values = {}
    try:
        for line in ast.parse(source).body:
            match line:
                case ast.Assign([ast.Name(name)], value):
                    values[name] = ast.literal_eval(value)
                case _:
                    return {}
    except (SyntaxError, ValueError, TypeError):
        return {}
    return values


def _uncover_builtins(names: Names) -> None:
    shell = get_ipython()
    own = shell.user_ns_hidden if shell else {}  # IPython has an `open` of its own
    for name in names.keys() & vars(builtins).keys():
        if not name.startswith("_") and names[name] is not own.get(name):
            del names[name]


def _copies(originals: Names) -> Names:
    """Two names for one value stay so. What cannot be copied is shared."""
    copies = dict(originals)
    memo: dict[int, Any] = {}
    for name, value in originals.items():
        if not _is_shared(value):
            with suppress(Exception):  # a module, an open file, a generator
                copies[name] = copy.deepcopy(value, memo)
    return copies


def _is_shared(value: Any) -> bool:
    """Read-only arrays need no copy, and the lesson computes nothing from a figure."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return not value.flags.writeable
    if isinstance(value, np.ndarray | list | tuple):
        items = value.flat if isinstance(value, np.ndarray) else value
        return any(isinstance(item, Artist | Widget) for item in items)
    return isinstance(value, Artist | Widget)
