"""Find a workbook's notebooks, and read their parameters and claims.

Bad input raises ValueError with a message that is ready for the user.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from melonnet import paths

Value = bool | int | float | str

START_PAGE = "README.md"
OWN_COPY = "melonnet-workbook"  # where `melonnet lab` copies installed notebooks

_PATTERN = "5_[0-9][0-9]_*.ipynb"


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Value
    meaning: str


@dataclass(frozen=True)
class Claim:
    sentence: str
    holds: bool


def number(path: Path) -> str:
    """The exercise that a notebook answers: 5_03_bp_derivation.ipynb gives "5.3"."""
    return f"5.{int(path.name.split('_')[1])}"


def notebooks(folder: Path) -> dict[str, Path]:
    """The notebooks in `folder` by exercise number, in the book's order."""
    found: dict[str, Path] = {}
    # The shortest name wins, so that a "5_03_bp_derivation-Copy1" is left aside.
    for path in sorted(folder.glob(_PATTERN), key=lambda p: (len(p.name), p.name)):
        found.setdefault(number(path), path)
    return dict(sorted(found.items(), key=lambda item: item[1].name))


def find_workbook() -> Path:
    """The workbook in the current folder if there is one, else the package's."""
    for folder in (Path.cwd(), Path.cwd() / "notebooks", Path.cwd() / OWN_COPY):
        if notebooks(folder):
            return folder
    return paths.NOTEBOOKS


def is_installed(folder: Path) -> bool:
    """Whether `folder` is inside the installed package, which an upgrade replaces."""
    return folder.resolve().is_relative_to(Path(paths.__file__).resolve().parent)


def refuse_installed(folder: Path) -> None:
    if is_installed(folder):
        raise ValueError(
            f"{folder} is inside the installed package, where an upgrade would lose "
            "your work. Choose another folder."
        )


def select(folder: Path, exercises: Sequence[str] = ()) -> list[Path]:
    """The notebooks for `exercises`, such as ["5.3"], or all of them if it is empty."""
    found = notebooks(folder)
    if not found:
        raise ValueError(f"There are no exercise notebooks in {folder}.")
    for exercise in exercises:
        if exercise not in found:
            raise ValueError(
                f"There is no exercise {exercise!r} in {folder}. "
                f"Choose from {', '.join(found)}."
            )
    return [path for key, path in found.items() if not exercises or key in exercises]


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a readable notebook: {error}") from error


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def title(notebook: NotebookNode) -> str:
    """The first heading, such as "5.3 English title · 中文标题"."""
    return notebook.cells[0].source.partition("\n")[0].lstrip("# ")


def parameters(notebook: NotebookNode) -> dict[str, Parameter]:
    """The `name = literal  # meaning` lines of the cell tagged `parameters`."""
    cells = [cell.source for cell in notebook.cells if "parameters" in tags(cell)]
    found = {}
    for line in "\n".join(cells).splitlines():
        try:
            (statement,) = ast.parse(line).body
            if not isinstance(statement, ast.Assign):
                continue
            default = ast.literal_eval(statement.value)
        except (SyntaxError, ValueError):
            continue  # a comment, or a learner's own code
        name = ast.unparse(statement.targets[0])
        # ast counts columns in bytes.
        comment = line.encode("utf-8")[statement.end_col_offset :].decode("utf-8")
        if isinstance(default, Value):
            found[name] = Parameter(name, default, comment.strip("# "))
    return found


def printed(cell: NotebookNode) -> str:
    """What a cell wrote to standard output."""
    outputs = cell.get("outputs", [])
    return "".join(output.text for output in outputs if output.get("name") == "stdout")


def cell_claims(cell: NotebookNode) -> list[Claim]:
    """A cell's `✓` and `✗` lines. Those of a practice check are not claims."""
    if "practice" in tags(cell):
        return []
    lines = re.findall(r"^([✓✗]) (.+)$", printed(cell), flags=re.MULTILINE)
    return [Claim(sentence, mark == "✓") for mark, sentence in lines]


def claims(notebook: NotebookNode) -> list[Claim]:
    """Every claim of an executed notebook, in order."""
    return [claim for cell in notebook.cells for claim in cell_claims(cell)]
