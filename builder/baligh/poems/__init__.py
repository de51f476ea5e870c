"""The poems dataset."""
