"""Requests to a language model: scheduling, storage and back ends."""
