"""A model sitting the exam: asking, marking, saving a run, and comparing two."""
