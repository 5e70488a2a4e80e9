"""Marking a class. `course.py` is the whole job, and `worker.py` runs the answers."""

SEED = 2016  # `check` uses 0, so no student has seen these inputs
SECONDS = 30
MEGABYTES = 2000
