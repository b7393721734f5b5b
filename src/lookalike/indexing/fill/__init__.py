"""Giving descriptors to the pictures that lack them. `loop.py` is the one loop, and each backlog is a use of it."""
