"""Plotting chores that are not the lesson, one file per exercise."""
