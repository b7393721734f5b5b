"""From a picture to a descriptor. `protocol.py` says what a method is."""
