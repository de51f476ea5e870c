"""Meter and rhyme."""
