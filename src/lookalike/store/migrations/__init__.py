"""From each released format to today's. A migration needs no original, describes nothing, and is one transaction."""

from lookalike.store.migrations import format_1, format_2

MIGRATIONS = {1: format_1.migrate, 2: format_2.migrate}
"""By the format that they start from."""

VIEWS = {1: format_1.VIEWS, 2: format_2.VIEWS}
"""Temporary views that show an older catalogue as today's tables, for as long as it cannot be written."""
