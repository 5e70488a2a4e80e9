"""Check `-p NAME VALUE` against the notebooks' own parameter cells."""

import math
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

import click

from melonnet.workbook import catalog
from melonnet.workbook.catalog import Parameter, Value

_KINDS: dict[type, tuple[click.ParamType, str]] = {
    bool: (click.BOOL, "true or false"),
    int: (click.INT, "a whole number"),
    float: (click.FLOAT, "a finite number"),
    str: (click.STRING, "text"),
}


def convert(parameter: Parameter, text: str) -> Value:
    """Read `text` as the type of the parameter's default."""
    if parameter.name == "data" and text:
        # The kernel runs in the notebook's folder, not where the user stands.
        path = Path(text).expanduser().absolute()
        if not path.is_file():
            raise ValueError(f"data must be a file, and there is none at {path}.")
        return str(path)
    kind, wanted = _KINDS[type(parameter.default)]
    if parameter.name == "seed" and kind is click.INT:
        kind, wanted = click.IntRange(0, 2**32 - 1), "a whole number from 0 to 2³² − 1"
    refusal = ValueError(
        f"{parameter.name} must be {wanted}, not {text!r}. "
        f"Its default is {parameter.default!r}."
    )
    try:
        value = kind.convert(text, None, None)
    except click.BadParameter:
        raise refusal from None
    if (isinstance(value, float) and not math.isfinite(value)) or (
        kind is click.BOOL and not text.strip()
    ):
        raise refusal
    return value


def assign(
    notebooks: Sequence[Path], given: Mapping[str, str]
) -> dict[Path, dict[str, Value]]:
    """Give each value to the notebooks that have it. Refuse a name that none has."""
    declared = {path: catalog.parameters(catalog.read(path)) for path in notebooks}
    known = {name for parameters in declared.values() for name in parameters}
    for name in given:
        if name not in known:
            lines = [f"There is no parameter {name!r}."]
            if close := get_close_matches(name, known, n=1):
                lines[0] += f" Did you mean {close[0]!r}?"
            for path, parameters in declared.items():
                lines.append(f"  {catalog.number(path)} has {', '.join(parameters)}")
            raise ValueError("\n".join(lines))
    return {
        path: {
            name: convert(parameters[name], text)
            for name, text in given.items()
            if name in parameters
        }
        for path, parameters in declared.items()
    }
