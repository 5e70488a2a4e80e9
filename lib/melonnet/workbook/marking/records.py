"""What the marker asks of a worker process, and what it gets back."""

from dataclasses import dataclass, field

from melonnet.study.practice import RIGHT

LOADING = "loading"  # starts the name of a step whose time is not the student's


@dataclass(frozen=True)
class Cell:
    source: str
    published: bool = False  # still as the workbook gave it
    lesson: bool = False  # part of the worked solution
    tasks: tuple[str, ...] = ()  # whose answers it should hold


@dataclass
class Paper:
    """One student's notebook for one exercise."""

    exercise: str
    folder: str  # a scratch copy of the folder that it came in
    cells: list[Cell]
    is_homework: bool
    stubs: dict[str, str]  # each task's cell as it is published
    published: str  # all the code of the published notebook
    stopped: dict[str, str] = field(default_factory=dict)  # why a step was killed


@dataclass
class Answer:
    state: str
    message: str
    mistake: str = ""
    code: str = ""
    flags: list[str] = field(default_factory=list)

    @property
    def mark(self) -> int:
        return int(self.state == RIGHT)


@dataclass
class Outcome:
    """A marked paper."""

    answers: dict[str, Answer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # for the student and the teacher
    flags: list[str] = field(default_factory=list)  # for the teacher alone


@dataclass
class Result:
    """All of one student's marked papers."""

    name: str
    answers: dict[str, Answer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    flags: list[tuple[str, str]] = field(default_factory=list)  # a place, and its flag
    form: str = ""  # the name and number that the student typed
    written: dict[str, str] = field(default_factory=dict)
    handed_in: dict[str, str] = field(default_factory=dict)  # a digest of each's code

    @property
    def total(self) -> int:
        return sum(answer.mark for answer in self.answers.values())
