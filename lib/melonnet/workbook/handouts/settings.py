"""The parameters of a run, beside the published ones."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from nbformat import NotebookNode, from_dict

from melonnet.workbook import parameters
from melonnet.workbook.document import tags
from melonnet.workbook.parameters import PATHS, Parameter, Value


@dataclass(frozen=True)
class Setting:
    name: str
    value: Value
    default: Value
    meaning: str
    for_own_data: bool  # if so, the lesson does not depend on it

    @property
    def changed(self) -> bool:
        return self.value != self.default

    @property
    def shown(self) -> Value:
        """A teacher's folders are not for the class."""
        is_path = self.name in PATHS
        return PureWindowsPath(str(self.value)).name if is_path else self.value


@dataclass(frozen=True)
class Settings:
    rows: list[Setting]

    @classmethod
    def of(cls, notebook: NotebookNode, published: NotebookNode) -> "Settings":
        """Values given to papermill win over those typed into the notebook."""
        typed = "\n".join(cell.source for cell in parameters.cells(notebook))
        values = dict(re.findall(r"(?m)^(\w+) *= *([^#\n]*[^#\s])", typed))  # eta = 1/8
        values |= {p.name: p.default for p in parameters.declared(notebook).values()}
        values |= notebook.metadata.get("papermill", {}).get("parameters", {})
        return cls(
            [
                Setting(
                    name,
                    values.get(name, p.default),
                    p.default,
                    p.meaning,
                    _is_for_own_data(p, published),
                )
                for name, p in parameters.declared(published).items()
            ]
        )

    @property
    def has_data(self) -> bool:
        return any(row.value for row in self.rows if row.name in PATHS)

    @property
    def lesson(self) -> list[Setting]:
        return [row for row in self.rows if not row.for_own_data and row.value != ""]

    @property
    def own_data(self) -> list[Setting]:
        return [row for row in self.rows if row.for_own_data and row.changed]

    @property
    def changes(self) -> str:
        """What sets the lesson apart from the default run, such as "eta = 0.5"."""
        return ", ".join(f"{r.name} = {r.shown}" for r in self.lesson if r.changed)

    def without_folders(self, output: Any) -> Any:
        """Outputs in which each of the user's files has only its name."""
        if isinstance(output, list):
            return [self.without_folders(item) for item in output]
        if isinstance(output, dict):
            return from_dict({k: self.without_folders(v) for k, v in output.items()})
        for row in self.rows if isinstance(output, str) else []:
            if row.name in PATHS and row.value != row.shown:
                parts = re.split(r"[\\/]+", str(row.value).rstrip(r"\/"))
                either_slash = r"[\\/]+".join(map(re.escape, parts))
                output = str(row.shown).join(re.split(either_slash, output))
        return output


def _is_for_own_data(parameter: Parameter, published: NotebookNode) -> bool:
    """Whether only Your own data uses it. A lesson may reuse a word like `target`."""
    users = [
        "own-data" in tags(cell)
        for cell in published.cells
        if cell.cell_type == "code"
        and not {"parameters", "setup"} & set(tags(cell))
        and re.search(rf"\b{parameter.name}\b", cell.source)
    ]
    return any(users) and (all(users) or isinstance(parameter.default, str))
