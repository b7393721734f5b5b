"""From each released format to the next. A step needs no original, describes nothing, and is one transaction."""

import sqlite3
from collections.abc import Callable

from lookalike.results import ProgressCallback
from lookalike.store.migrations import format_1

STEPS: dict[int, Callable[[sqlite3.Connection, ProgressCallback], None]] = {1: format_1.migrate}
"""By the format that they start from."""

VIEWS = {1: format_1.VIEWS}
"""Temporary views that show an older catalogue as today's tables, for as long as it cannot be written."""
