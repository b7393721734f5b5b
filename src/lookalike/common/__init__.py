"""Plumbing that every part shares. Nothing here knows of pictures or indexes."""
