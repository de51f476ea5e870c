"""Opening a release, from a folder or the Hub, for training."""
