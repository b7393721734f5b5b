"""`lookalike demo`, and the pictures that it searches."""
