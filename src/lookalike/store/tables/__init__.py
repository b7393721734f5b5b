"""Each module reads one part of the catalogue, and has a subclass that writes it."""
