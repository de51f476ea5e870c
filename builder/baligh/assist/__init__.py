"""The stages in which a model reads a book."""
