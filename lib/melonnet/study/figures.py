"""One look for every figure, and a written description with each."""

import io
import warnings
from typing import Any

import matplotlib as mpl
import wcwidth
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

from melonnet.study.captions import captions, plain_figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {
    "blue": "#0072B2",
    "red": "#D55E00",
    "green": "#009E73",
    "orange": "#E69F00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "grey": "#666666",
}
CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",  # older matplotlib sees only this face of the same file
    "Noto Sans SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Heiti TC",
    "Arial Unicode MS",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
)
CSS_DPI = 96

_installed = set(fontManager.get_font_names())
STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *[f for f in CHINESE_FONTS if f in _installed][:1]],
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # searching for a height is slow
    "axes.prop_cycle": cycler(color=list(COLOURS.values())),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.6,
    "image.cmap": "cividis",
}
mpl.rcParams.update(STYLE)


def figure(
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (7.5, 3.2),
    **options: Any,
) -> tuple[Figure, Any]:
    """Like `plt.subplots`, but nothing appears until `show`. `size` is in inches."""
    fig = Figure(figsize=size, layout="constrained")
    return fig, fig.subplots(rows, columns, **options)


def literal(text: object) -> str:
    """A user's text made safe as a label, where `$` would start maths."""
    return str(text).replace("$", r"\$")


def wrapped(text: object, width: int, lines: int) -> str:
    """A user's text as a label of a few lines. A Chinese character is two letters wide.

    Text that is still too long loses its middle, since names often differ at the end.
    """
    whole, width = " ".join(str(text).split()), max(width, 4)
    parts = wcwidth.wrap(whole, width)
    kept = min(len(whole) - 1, width * lines)
    while len(parts) > lines:
        head = kept // 3
        parts = wcwidth.wrap(f"{whole[:head]}…{whole[head - kept :]}", width)
        kept -= 1
    return literal("\n".join(parts))


def png(fig: Figure, scale: float, **options: Any) -> bytes:
    """The figure with `scale` pixels for each CSS pixel."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # Without a Chinese font a label shows boxes, which says it well enough.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if layout := fig.get_layout_engine():
            layout.execute(fig)  # savefig's pass alone can cut titles off square panels
        fig.savefig(buffer, dpi=scale * CSS_DPI, metadata={"Software": None}, **options)
    return buffer.getvalue()


def show(fig: Figure, description: str, extra: dict[str, Any] | None = None) -> None:
    """Display a figure. The description becomes its alt text."""
    description = " ".join(description.split())
    width = round(fig.get_figwidth() * CSS_DPI)
    data = {"image/png": png(fig, 2), "text/plain": plain_figure(description)}
    metadata = {"image/png": {"alt": description, "width": width}}
    display(data | (extra or {}), metadata=metadata, raw=True)
    for caption in captions(description):
        display(caption["data"], metadata=caption["metadata"], raw=True)
