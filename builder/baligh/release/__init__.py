"""What a release is on disk: its files, their formats, and how a folder is safely replaced."""
