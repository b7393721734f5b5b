"""Finding duplicates in four steps: candidates, compare, group, advise. `held.py` says when a file is spare."""
