"""What a notebook's cells call."""

from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from melonnet.language import _
from melonnet.printing import say
from melonnet.study.figures import show
from melonnet.study.practice.kind import Written, find
from melonnet.study.practice.marking import mark, quietly
from melonnet.study.practice.verdict import Drawing


def check(name: str, answer: Any) -> None:
    """Show ○ (not tried), ✗ with a diagnosis, or ✓. A wrong answer never raises."""
    verdict = mark(name, answer)
    text = f"{verdict.state} {verdict.message}"
    if not get_ipython():
        say(text)
        return
    # Claims are printed and verdicts are displayed, so neither is taken for the other.
    about = {"melonnet": {"task": name, "state": verdict.state}}
    display({"text/plain": text}, metadata=about, raw=True)
    if verdict.draw:
        _draw(verdict.draw)


def _draw(draw: Drawing) -> None:
    """A figure is made from the learner's results, so anything may go wrong in it."""
    try:
        with quietly():
            show(*draw())
    except Exception as error:
        message = _("Your result could not be drawn: {error}").format(error=error)
        display({"text/plain": message}, raw=True)


def answers(name: str) -> None:
    """Show the hints and the solution, folded."""
    _display(answers_bundle(name))


def answers_bundle(name: str) -> dict[str, str]:
    task = find(name)
    title = _("Marking points") if isinstance(task, Written) else _("Worked solution")
    text = f"{_hints(name)}\n\n{_folded(title, task.worked)}"
    plain = _("Hints and solution {name}").format(name=name)
    return {"text/markdown": text, "text/plain": plain}


def hints(name: str) -> None:
    """Show the hints alone, folded."""
    if bundle := hints_bundle(name):
        _display(bundle)


def hints_bundle(name: str) -> dict[str, str]:
    """The output of `hints`, which is empty for a task that has none."""
    text, plain = _hints(name), _("Hints {name}").format(name=name)
    return {"text/markdown": text, "text/plain": plain} if text else {}


def _hints(name: str) -> str:
    """Opening one hint uncovers the next."""
    text = ""
    for number, hint in reversed(list(enumerate(find(name).hints, 1))):
        text = _folded(_("Hint {number}").format(number=number), f"{_(hint)}\n\n{text}")
    return text


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body.strip()}\n\n</details>"


def _display(bundle: dict[str, str]) -> None:
    if get_ipython():
        display(bundle, raw=True)
    else:
        say(bundle["text/markdown"])
