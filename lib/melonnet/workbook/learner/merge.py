"""Put a learner's work into a newer edition of their notebook.

A cell is the learner's if its text is not one that we wrote. An answer, or an edit to
a cell that the new edition still has, takes that cell's place. An added cell stays
beside its neighbour. Whatever has lost its place goes to the end, unless a cell that
was placed needs it.
"""

import copy
import json
import re
import uuid
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell

from melonnet.language import _
from melonnet.workbook import editions, parameters
from melonnet.workbook.document import about, fingerprint, tags
from melonnet.workbook.lab.saving import drop_widgets
from melonnet.workbook.learner import imports, needs, values

Cells = list[NotebookNode]

MAY_FAIL = "raises-exception"  # with this tag, an error does not stop Run All
_LAST_SECTION = "earlier-cells"
# These lines follow the edition, also where the learner has edited the imports.
_LANGUAGE = re.compile(
    r"^(?:from \S+ import use_language|use_language\(.*)\n+", re.MULTILINE
)


class Merge:
    """`notebook` is the result, and `notes` tell the learner what to look at."""

    def __init__(self, old: NotebookNode, fresh: NotebookNode) -> None:
        self.notebook = copy.deepcopy(fresh)
        self.notes: list[str] = []
        self._old = old = _with_ids(old)
        self._original = _original(old, fresh)
        self._known = set(self._original.cells.split())
        self._places = _places(old, self.notebook)
        mine = [c for c in old.cells if c.source and fingerprint(c) not in self._known]
        self._mine = {cell.id for cell in mine}
        # Where each of the learner's cells stood, by its id in the result.
        self._position = {
            self._places.get(cell.id, cell).id: old.cells.index(cell) for cell in mine
        }
        # Without git, a clone's edited source is the only edition that there is.
        stamp = about(self.notebook)
        own = set(map(fingerprint, mine))
        stamp.cells = " ".join(key for key in stamp.cells.split() if key not in own)

        for cell in mine:
            if cell.cell_type == "code":
                cell.source = imports.mend(cell.source)
            if "setup" in tags(cell):
                cell.source = _LANGUAGE.sub("", cell.source)
            if place := self._places.get(cell.id):
                self._fill(place, cell)
        self._supply(self._add_cells())
        drop_widgets(self.notebook.cells)
        for key in old.metadata.keys() - {"melonnet", "papermill"}:
            self.notebook.metadata[key] = old.metadata[key]

    def _fill(self, place: NotebookNode, cell: NotebookNode) -> None:
        if "parameters" in tags(place):
            place.source, gone = values.merge(
                self._original.parameters, cell.source, place.source
            )
            message = _("The parameter {name} is no longer used.")
            self.notes += [message.format(name=name) for name in gone]
            return
        for task in editions.checked_tasks(place):
            self._show_changed_stub(task, place)
        cell.source = "".join(_LANGUAGE.findall(place.source)) + cell.source
        identity = {"id": place.id, "metadata": cell.metadata | place.metadata}
        place.clear()
        place.update(from_dict(cell | identity))

    def _show_changed_stub(self, task: str, stub: NotebookNode) -> None:
        now = about(self.notebook).stubs[task]
        if self._original.stubs.get(task, now) == now:
            return
        message = _("The starting code of {task} has changed. Your answer is kept.")
        self.notes.append(message.format(task=task))
        note = new_markdown_cell(f"*{self.notes[-1]}*\n\n```python\n{stub.source}\n```")
        self._insert([note], stub)
        about(self.notebook).cells += f" {fingerprint(note)}"

    def _add_cells(self) -> Cells:
        """Put each added cell beside a neighbour. Returns those that have none."""
        rewritten = any(
            cell.id in self._known and cell.id not in self._places
            for cell in self._old.cells
            if cell.cell_type == "code"
        )
        anchors = _same_headings(self._old, self.notebook) | self._places
        homeless: Cells = []
        run: Cells = []  # the added cells since the last of ours
        above = None
        for cell in [*(c for c in self._old.cells if c.source), NotebookNode(id=None)]:
            if cell.id in self._mine and cell.id not in self._places:
                if rewritten and cell.cell_type == "code":
                    cell.metadata.tags = sorted({*tags(cell), MAY_FAIL})
                (homeless if self._was_lesson(cell, above) else run).append(cell)
                continue
            below = anchors.get(cell.id)
            if beside := above or below:
                self._insert(run, beside, after=beside is above)
            else:
                homeless += run
            run, above = [], below
        return sorted(homeless, key=self._old.cells.index)

    def _was_lesson(self, cell: NotebookNode, above: NotebookNode | None) -> bool:
        """Whether this is an edit of a lesson cell that has since been replaced."""
        is_imports = above and "parameters" in tags(above)  # untagged in format 1
        return cell.id in self._known and not (is_imports or _outside_lesson(cell))

    def _supply(self, homeless: Cells) -> None:
        """Give each of the learner's cells the definitions that stood above it."""
        lesson = [
            new_code_cell(imports.mend(statement))
            for cell in self._old.cells
            if cell.id not in self._mine or "parameters" in tags(cell)
            for statement in needs.definitions(cell)
        ]
        cells: Cells = []
        missing: set[str] = set()

        def add(cell: NotebookNode) -> None:
            if (position := self._position.get(cell.id)) is not None:
                earlier = [c for c in homeless if self._position[c.id] < position]
                own = needs.defined(c for c in cells if c.id in self._position)
                for helper in needs.gather(cell, earlier, own):
                    if helper in homeless:
                        homeless.remove(helper)
                        add(helper)
                if taken := needs.gather(cell, lesson, needs.defined(cells)):
                    cells.append(_from_the_old_lesson(taken))
                used = {name for c in [*taken, cell] for name in needs.used(c)}
                missing.update(used - needs.defined(cells))
            cells.append(cell)

        for cell in self.notebook.cells:
            add(cell)
        homeless[:] = [cell for cell in homeless if cell.id != _LAST_SECTION]
        if homeless:
            if all(cell.id != _LAST_SECTION for cell in cells):
                cells.append(_last_section())
            self.notes.append(_("Some of your cells are now in the last section."))
        while homeless:
            add(homeless.pop(0))
        self.notebook.cells = cells
        ours = [cell for cell in self._old.cells if cell.id in self._known]
        if lost := sorted(missing & needs.defined(ours)):
            message = _("Your cells use names that the lesson no longer sets: {names}")
            self.notes.append(message.format(names=", ".join(lost)))

    def _insert(self, cells: Cells, beside: NotebookNode, after: bool = False) -> None:
        position = self.notebook.cells.index(beside) + after
        self.notebook.cells[position:position] = cells


def _outside_lesson(cell: NotebookNode) -> bool:
    return bool(editions.HOMEWORK_TAGS & set(tags(cell)))


def _with_ids(notebook: NotebookNode) -> NotebookNode:
    """A copy in which each cell has an id of its own, as some editors do not ensure."""
    notebook = copy.deepcopy(notebook)
    seen = set()
    for cell in notebook.cells:
        if cell.get("id") in seen or "id" not in cell:
            cell.id = uuid.uuid4().hex
        seen.add(cell.id)
    return notebook


def _original(old: NotebookNode, fresh: NotebookNode) -> NotebookNode:
    """What we wrote into the old notebook: its `cells`, `parameters` and `stubs`."""
    if "cells" in about(old):
        return about(old)
    if "format" not in about(old):
        table = Path(__file__).with_name("format1.json").read_text(encoding="utf-8")
        if found := json.loads(table).get(about(fresh).exercise):
            return from_dict(found)
    ids = " ".join(cell.id for cell in old.cells)  # a source notebook
    return from_dict(about(fresh) | {"cells": ids})


def _roles(notebook: NotebookNode) -> dict[str, NotebookNode]:
    """The cells that are known by their job, whatever their text."""
    roles = editions.answer_cells(notebook)
    for cell in reversed(notebook.cells):
        if task := editions.helped_task(cell):
            roles[f"help {task}"] = cell
        if "student" in tags(cell):
            roles["student"] = cell
    if cells := parameters.cells(notebook):
        roles["parameters"] = cells[0]
    return roles


def _places(old: NotebookNode, new: NotebookNode) -> dict[str, NotebookNode]:
    """Each old cell's id, with the new cell that stands for it, if one does."""
    roles, by_id = _roles(new), {cell.id: cell for cell in new.cells}
    pairs = [(cell, roles.get(role)) for role, cell in _roles(old).items()]
    pairs += [(cell, by_id.get(cell.id)) for cell in old.cells]
    places: dict[str, NotebookNode] = {}
    for cell, place in pairs:
        if place and cell.id not in places and place not in places.values():
            places[cell.id] = place
    for cell in old.cells:  # its id may now be another cell's
        if cell.id in by_id and cell.id not in places:
            cell.id = uuid.uuid4().hex
    return places


def _same_headings(old: NotebookNode, new: NotebookNode) -> dict[str, NotebookNode]:
    """Each old cell's id, with the new cell that starts with the same heading.

    Not in the lesson, where a cell among new code could change what that computes.
    """

    def headings(notebook: NotebookNode) -> dict[str, NotebookNode]:
        prose = filter(_outside_lesson, notebook.cells)
        return {c.source.partition("\n")[0]: c for c in prose if c.source[:2] == "##"}

    theirs = headings(new)
    return {c.id: theirs[text] for text, c in headings(old).items() if text in theirs}


def _from_the_old_lesson(definitions: Cells) -> NotebookNode:
    comment = _("Your cell below uses these, from the earlier version of the lesson.")
    source = "\n".join([f"# {comment}", *(cell.source for cell in definitions)])
    return new_code_cell(source, metadata={"tags": [MAY_FAIL]})


def _last_section() -> NotebookNode:
    text = _(
        "## Your cells from the earlier version\n\n"
        "You added or edited these in a part of the lesson that has been rewritten, so "
        "they may need changes before they run. The folder `backups` has the whole "
        "earlier notebook."
    )
    return new_markdown_cell(text, id=_LAST_SECTION)
