"""Comparing two pictures pixel by pixel, at the size of the smaller: what is left after geometry and tone."""
