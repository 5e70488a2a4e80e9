"""A folder for each exercise, with its tasks and its plots."""
