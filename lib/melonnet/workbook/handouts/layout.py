"""The Jinja set-up of every page: its frame, styles, words and maths font."""

import base64
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from melonnet import language
from melonnet.workbook.handouts import links, prose

TEMPLATES = Path(__file__).with_name("templates")
FONT = Path(__file__).with_name("font") / "maths.woff2"


def environment(*folders: Path) -> Environment:
    """For templates in `folders` that extend page.html.j2."""
    return furnish(Environment(loader=FileSystemLoader([*folders, TEMPLATES])))


def furnish(jinja: Environment) -> Environment:
    jinja.autoescape = jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.add_extension("jinja2.ext.i18n")
    jinja.globals.update(gettext=language._, maths_font=_font, checksum=_checksum)
    jinja.filters.update(
        anchored=links.anchored,
        code=prose.code,
        headings=links.headings,
        markdown=prose.markdown,
        students_markdown=prose.students_markdown,
    )
    return jinja


def _checksum(script: str) -> str:
    """A page's security policy names the one script that may run by this."""
    return "sha256-" + base64.b64encode(sha256(script.encode()).digest()).decode()


@cache
def _font() -> str:
    return base64.b64encode(FONT.read_bytes()).decode("ascii")
