"""Read the claims that a notebook printed.

`check` displays its verdict and does not print it, so a verdict is never a claim.
"""

from dataclasses import dataclass

from nbformat import NotebookNode

from melonnet.workbook.document import printed, tags

HOLDS, FALSE, UNMEASURED = "✓", "✗", "?"


@dataclass(frozen=True)
class Claim:
    sentence: str
    mark: str

    @property
    def holds(self) -> bool:
        return self.mark == HOLDS


def parse(line: str) -> Claim | None:
    """The claim that a printed line makes, if it makes one."""
    mark, sentence = line[:1], line[2:]
    marked = mark in (HOLDS, FALSE, UNMEASURED) and line[1:2] == " " and sentence
    return Claim(sentence, mark) if marked else None


def in_cell(cell: NotebookNode) -> list[Claim]:
    """A cell's claims. What a learner's answer prints is never one."""
    if {"practice", "exercise"} & set(tags(cell)):
        return []
    return [claim for line in printed(cell).splitlines() if (claim := parse(line))]


def in_notebook(notebook: NotebookNode) -> list[Claim]:
    return [claim for cell in notebook.cells for claim in in_cell(cell)]
