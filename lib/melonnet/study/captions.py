"""A figure's description, as text."""

import html
from typing import Any

from melonnet.language import ENGLISH, _, current_language


def plain_figure(description: str) -> str:
    return _("Figure: {description}").format(description=description)


def captions(description: str) -> list[dict[str, Any]]:
    """Labels inside a figure are English, so any other language gets a caption."""
    if current_language() == ENGLISH:
        return []
    text = plain_figure(description)
    shown = f'<p class="caption"><small>{html.escape(text)}</small></p>'
    data = {"text/html": shown, "text/plain": text}
    return [{"data": data, "metadata": {"melonnet": {"caption": True}}}]
