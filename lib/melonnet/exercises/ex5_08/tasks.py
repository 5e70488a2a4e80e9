"""The tasks of exercise 5.8."""

from melonnet.exercises.ex5_08.practice import PRACTICE
from melonnet.exercises.ex5_08.steps import ERRORS, UPDATE
from melonnet.exercises.ex5_08.training import TRAINING
from melonnet.study.practice import Written

OBSERVATION = Written(
    points=[
        "Similar melons land on the same or nearby units, so density and sugar change "
        "smoothly across the grid. An example is named, such as 9 and 17.",
        "The good melons lie together in one band. The bad ones lie on both sides of "
        "it: most have little sugar, while 10 and 15 have low density.",
        "No clear gap follows the whole border, and some good melons, such as 5, are "
        "close to bad ones. So the map does not show two separate clusters.",
        "The map never saw the labels. It also has more units than melons, so units "
        "that hold only one class are no evidence of clusters.",
    ],
    hints=[
        "Find the melons of one square in the table of the data. What do they share?",
        "A dark square is a place where the net is stretched over a gap. Do dark "
        "squares lie along the whole border between good and bad melons?",
    ],
)

TASKS = {"p": UPDATE, "q": ERRORS, "r": TRAINING, "w": OBSERVATION, **PRACTICE}
