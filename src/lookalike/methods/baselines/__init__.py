"""The four methods that the paper's Table 2 compares its own with."""
