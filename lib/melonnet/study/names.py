"""Keeping the learner's names away from the worked solution."""


def remember_names() -> None:
    """Note the notebook's names and values, before the learner's cells."""


def restore_names() -> None:
    """Undo whatever the learner's cells did to the names that were noted."""
