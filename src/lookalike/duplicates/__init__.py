"""Grouping the files that show the same picture."""
