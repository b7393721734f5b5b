"""Compiling hot loops with Numba, and the integer arithmetic that several of them share."""
