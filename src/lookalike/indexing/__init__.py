"""Bringing an index up to date: what changed in a folder, the workers' task, and the one writer."""
