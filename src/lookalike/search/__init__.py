"""Answering questions from what an index has stored. Nothing here reads an indexed original."""
