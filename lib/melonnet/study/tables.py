"""Showing a table of results."""

from typing import TYPE_CHECKING

from IPython.display import display

if TYPE_CHECKING:
    from pandas import DataFrame


def show_table(table: "DataFrame") -> None:
    """Display a table whose headings and words follow the notebook's language."""
    display(table)
