"""A Jupyter Server extension that saves each slider as its figure.

A widget dies with its kernel, and JupyterLab then shows an error in its place, even
though the same output holds a figure. Installing melonnet turns this extension on.
"""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"


def drop_widgets(cells: list[Any]) -> None:
    """Leave only the described figure in each output that `explore` made."""
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if "alt" in output.get("metadata", {}).get("image/png", {}):
            output["data"].pop(WIDGET, None)


def _before_saving(model: dict[str, Any], **others: Any) -> None:
    if model.get("type") == "notebook" and model.get("content"):
        drop_widgets(model["content"].get("cells", []))


# Jupyter Server documents these two names as the interface of an extension.
def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_before_saving)
