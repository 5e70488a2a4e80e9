"""Offline HTML handouts: an index, solutions pages and worksheets."""

from melonnet.workbook.handouts.site import build

__all__ = ["build"]
