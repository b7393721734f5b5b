"""Find pictures by their look."""

__version__ = "1.0.0"
