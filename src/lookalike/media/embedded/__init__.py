"""All that a picture file holds besides its pixels. Only known bookkeeping is left out: what we do not know counts."""
