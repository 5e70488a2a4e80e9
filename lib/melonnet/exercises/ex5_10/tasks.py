"""The tasks of exercise 5.10."""

from melonnet.exercises.ex5_10.practice import PRACTICE
from melonnet.exercises.ex5_10.your_turn import DESIGN, TRAINED
from melonnet.study.practice import Written

REPORT = Written(
    points=[
        "The design and its accuracy are stated, with the numbers of training and "
        "validation images.",
        "A filter sees only a small window, and uses the same weights at every "
        "position. So its number of parameters does not depend on the image's size.",
        "The misread images are described: for example, broken strokes, or digits "
        "that differ by one stroke, such as 4 and 9.",
        "Every change of design was chosen by the validation score, so that score is "
        "a little too high. A fair figure needs test images that are used only once.",
    ],
    hints=[
        "In (A), which indices does $w$ have, and which does it not have?",
        "If you tried ten designs and kept the best, part of its lead was luck.",
    ],
)

TASKS = {"p": DESIGN, "q": TRAINED, "w": REPORT, **PRACTICE}
