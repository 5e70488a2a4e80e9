"""Showing the library's own code in a lesson, so that it is written only once."""

from collections.abc import Callable
from typing import Any

from IPython.display import display

from melonnet.language.code import translate_code
from melonnet.study.practice.kind import plain_source


def show_source(*functions: Callable[..., Any]) -> None:
    code = translate_code(plain_source(*functions))
    display({"text/markdown": f"```python\n{code}```", "text/plain": code}, raw=True)
