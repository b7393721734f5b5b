"""Putting rows in order for a query: the scan, the first pass, diffusion and the neighbour graph."""
