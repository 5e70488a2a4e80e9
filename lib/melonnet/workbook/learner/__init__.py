"""The learner's own copy of the workbook."""
