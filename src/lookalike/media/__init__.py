"""From a file, a PIL image or an array to upright sRGB pixels; and walking folders."""

from lookalike.media.decode import DEFAULT_MAX_PIXELS, decode
from lookalike.media.picture import Picture, Pixels, Region, Source, shrink

__all__ = ["DEFAULT_MAX_PIXELS", "Picture", "Pixels", "Region", "Source", "decode", "shrink"]
