"""Sorting pictures into classes."""
