"""The practice tasks, one file per exercise."""
