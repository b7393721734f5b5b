"""Bringing an index up to date: scan → plan → describe → commit. `run.py` puts the steps in a row."""
