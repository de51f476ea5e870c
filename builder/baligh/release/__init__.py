"""The folder that users load: writing, checking and publishing it."""
