"""Opening each picture format, within the limits on pixels, memory and time."""
