"""From a file, bytes, a PIL image or an array to its facts and its upright sRGB pixels. Start at `decode.py`."""
