"""Balīgh's code. The public API is the module `baligh_hamasa`."""
