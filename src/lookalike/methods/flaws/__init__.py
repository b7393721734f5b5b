"""Telling blurry, dark, blown and blank pictures."""

FLAWS_VERSION = 1
