"""Figures with controls."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from melonnet.language import _
from melonnet.study.figures import CSS_DPI, png, show
from melonnet.study.frontend import is_live


class Control(NamedTuple):
    """A slider over numbers, or a row of buttons over strings."""

    label: str
    options: Sequence[Any]
    start: Any


def explore(draw: Callable[..., Figure], description: str, **controls: tuple) -> None:
    """Show `draw(**values)` under one control for each argument.

    Each control is (label, options, starting value). Headless runs and readers of
    the stored notebook get the figure at the starting values.
    """
    specs = {name: Control(*control) for name, control in controls.items()}
    still = draw(**{name: spec.start for name, spec in specs.items()})
    if not is_live():
        show(still, description)
        return
    import ipywidgets as w

    inputs = {name: _input(spec) for name, spec in specs.items()}
    layout = w.Layout(width=f"{still.get_figwidth() * CSS_DPI}px", max_width="100%")
    image = w.Image(value=_frame(still), layout=layout)
    # Laying a figure out costs as much as drawing it, so keep the first one's layout.
    boxes = [ax.get_position(original=True) for ax in still.axes]

    @lru_cache(maxsize=256)
    def frame(*values: Any) -> bytes:
        fig = draw(**dict(zip(inputs, values, strict=True)))
        fig.set_layout_engine(None)
        for ax, box in zip(fig.axes, boxes, strict=False):
            ax.set_position(box)
        return _frame(fig)

    def update(change: object) -> None:
        image.value = frame(*(control.value for control in inputs.values()))

    for control in inputs.values():
        control.observe(update, "value")
    panel = w.VBox([*inputs.values(), image])
    view = {"version_major": 2, "version_minor": 0, "model_id": panel.model_id}
    # A caption stays in view while the controls change the figure.
    description = _("{figure} (With the controls at their starting values.)").format(
        figure=description
    )
    show(still, description, {"application/vnd.jupyter.widget-view+json": view})


def _frame(fig: Figure) -> bytes:
    return png(fig, 1.5, pil_kwargs={"compress_level": 1})


def _input(spec: Control) -> Any:
    import ipywidgets as w

    options = list(spec.options)
    common = {
        "description": spec.label,
        "style": {"description_width": "9em"},
        "index": options.index(spec.start),
    }
    if isinstance(spec.start, str):
        return w.ToggleButtons(options=[(_(o), o) for o in options], **common)
    labelled = [(f"{option:.4g}", option) for option in options]
    return w.SelectionSlider(options=labelled, layout=w.Layout(width="32em"), **common)
