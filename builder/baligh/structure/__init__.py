"""A book's profile, verses and entries."""
