"""Putting a release together from fresh books and those that it already has."""
