"""Copying into a library what it does not hold."""
