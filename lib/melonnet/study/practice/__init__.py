"""Practice: `check` marks an answer, and `answers` offers hints and the solution."""

from typing import Any

from IPython.display import display

from melonnet.study.practice.marking import mark
from melonnet.study.practice.task import Prediction, Task, find

__all__ = ["Prediction", "Task", "answers", "check"]


def check(name: str, answer: Any) -> None:
    """Print ○ (not tried), ✗ with a diagnosis, or ✓. A wrong answer never raises."""
    print(*mark(find(name), answer))


def answers(name: str) -> None:
    """Show the hints and the solution, folded. Opening a hint uncovers the next."""
    task = find(name)
    hints = ""
    for number, hint in reversed(list(enumerate(task.hints, 1))):
        hints = _folded(f"Hint {number}", f"{hint}\n\n{hints}")
    worked = (
        task.why if isinstance(task, Prediction) else f"```python\n{task.source}```"
    )
    text = f"{hints}\n\n{_folded('Worked solution', worked)}"
    display(
        {"text/markdown": text, "text/plain": f"Hints and solution {name}"}, raw=True
    )


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body.strip()}\n\n</details>"
