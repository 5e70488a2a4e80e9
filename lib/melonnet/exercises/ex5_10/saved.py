"""The trained networks that 5.10 keeps, so that a picture needs no new training.

A file's name holds its network's width and validation accuracy. No file is replaced.
"""

import re
from pathlib import Path
from typing import NamedTuple

from melonnet.core import Network
from melonnet.exercises.ex5_10.networks import improved, network
from melonnet.language import _
from melonnet.study.refusals import Refused

FOLDER = Path("saved")  # beside the notebook


class Saved(NamedTuple):
    accuracy: float  # in per cent
    width: int
    path: Path


def best() -> Saved | None:
    """The saved network with the highest validation accuracy."""
    pattern = r"improved_width([1-9]\d*)_(\d+\.\d\d)\.npz"
    matches = (re.fullmatch(pattern, path.name) for path in FOLDER.glob("*.npz"))
    found = (Saved(float(m[2]), int(m[1]), FOLDER / m[0]) for m in matches if m)
    return max(found, default=None)


def keep(net: Network, width: int, accuracy: float) -> None:
    """Save the improved network unless one as good is there, and say which it was."""
    percent, rival = round(100 * accuracy, 2), best()
    if rival and rival.accuracy >= percent:
        message = _("Not saved, because {file} is at least as accurate.")
        print(message.format(file=rival.path.as_posix()))
        return
    path = FOLDER / f"improved_width{width}_{percent:.2f}.npz"
    try:
        FOLDER.mkdir(exist_ok=True)
        net.save(path)
    except OSError as error:  # the rest of the lesson does not need the file
        print(_("The network could not be saved: {error}").format(error=error))
    else:
        print(_("Saved as {file}.").format(file=path.as_posix()))


def load() -> Network:
    """The best saved network, after saying which file it is."""
    found = best()
    if not found:
        message = _("There is no saved network in {folder}. Run all cells once.")
        raise Refused(message.format(folder=FOLDER.absolute()))
    net = network(improved(found.width), seed=0)
    try:
        net.load(found.path)
    except (ValueError, OSError) as error:
        message = _("{error} Delete that file, and run all cells again.")
        raise Refused(message.format(error=error)) from None
    print(_("Using the network in {file}.").format(file=found.path.as_posix()))
    return net
