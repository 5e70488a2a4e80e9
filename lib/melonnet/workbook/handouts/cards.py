"""What an index says of a page. It is read from the page, so earlier ones count too."""

import base64
import io
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup
from PIL import Image

from melonnet.workbook import catalog
from melonnet.workbook.handouts import outputs

THUMBNAIL = (720, 400)


@dataclass(frozen=True)
class Card:
    number: str
    link: str
    title: str
    subtitle: str
    meta: dict[str, str]  # `description`, and `changes` if the run was not the default
    page: str

    @classmethod
    def of(cls, name: str, page: str) -> "Card":
        top = BeautifulSoup(page.partition("</h1>")[0], "html.parser")
        title, subtitle, *_rest = *(top.h1.stripped_strings if top.h1 else []), "", ""
        meta = {str(m["name"]): str(m.get("content")) for m in top.select("meta[name]")}
        file = Path(name)
        return cls(catalog.number(file), quote(file.name), title, subtitle, meta, page)

    def doubts(self) -> int:
        """How many of its claims are false, or were not measured."""
        return sum(
            self.page.count(f'<li class="{s}">') for s in ("fails", "unmeasured")
        )

    def thumbnail(self) -> dict[str, str] | None:
        """A small copy of the figure tagged `thumbnail`, or else of the first."""
        if not (figures := outputs.figures(self.page)):
            return None
        _chosen, png, alt = max(figures, key=lambda figure: figure[0])
        image, small = Image.open(io.BytesIO(png)), io.BytesIO()
        image.thumbnail(THUMBNAIL)
        image.convert("RGB").quantize().save(small, "PNG")
        return {
            "png": base64.b64encode(small.getvalue()).decode(),
            "alt": unescape(alt),
        }
