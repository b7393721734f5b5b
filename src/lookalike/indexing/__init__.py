"""Bringing an index up to date: `sync` compares it with the disk, and `fill` describes. Start at `add.py`."""
