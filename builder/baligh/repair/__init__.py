"""Spelling repair, and the guard that bounds it."""
