"""What a file holds besides its pixels: the facts that results show, and all that a copy must keep."""
