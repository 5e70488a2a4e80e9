"""Students' code and diagnoses wait on disk, so memory does not grow with the class."""

import pickle
from dataclasses import replace
from typing import IO

from melonnet.workbook.marking.records import Result


class Shelf:
    def __init__(self, file: IO[bytes]) -> None:
        self.summaries: list[Result] = []  # without the code and the diagnoses
        self._file = file
        self._places: dict[str, int] = {}

    def put(self, result: Result) -> None:
        self._places[result.name] = self._file.seek(0, 2)
        pickle.dump(result.answers, self._file)
        brief = {t: replace(a, message="", code="") for t, a in result.answers.items()}
        self.summaries.append(replace(result, answers=brief))

    def whole(self, summary: Result) -> Result:
        self._file.seek(self._places[summary.name])
        return replace(summary, answers=pickle.load(self._file))
