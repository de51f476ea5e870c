"""One view of the admitted claims for each task."""
