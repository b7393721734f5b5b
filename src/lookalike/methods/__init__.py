"""From a picture to a descriptor, and how descriptors compare."""
