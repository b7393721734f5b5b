"""From a picture's measures to its flaw. The limits were set on `corel1k`, `corel5k`, `objects` and `caltech`."""

from lookalike.methods.flaws.measures import Measures
from lookalike.results import FlawKind

_BLANK_UNEVENNESS, _BLANK_SLOPE = 5, 8
_DARK_BRIGHTNESS, _LAMPS = 50, 0.0001
_BLOWN_SHARE, _BLOWN_TINTS, _LIGHT_TINTS, _PAPER_MARGIN, _LEAST_SHADOWS = 0.42, 0.04, 0.1, 0.9, 0.002
_BLURRY_SHARPNESS = 1.1


def flaw_of(measures: Measures) -> tuple[FlawKind, float] | None:
    """With its score. A picture gets one at most, since darkness and glare take away its edges too."""
    if measures.unevenness < _BLANK_UNEVENNESS and measures.steepest < _BLANK_SLOPE:
        return "blank", 1 - measures.unevenness / (10 * _BLANK_UNEVENNESS)
    if measures.brightness < _DARK_BRIGHTNESS and measures.lit < _LAMPS:  # A night scene has its lights.
        return "dark", 1 - measures.brightness / _DARK_BRIGHTNESS
    if measures.clipped >= _BLOWN_SHARE and _is_washed_out(measures):
        return "bright", (measures.clipped - _BLOWN_SHARE) / (1 - _BLOWN_SHARE)
    if measures.sharpness < _BLURRY_SHARPNESS:
        return "blurry", 1 - max(0, measures.sharpness) / _BLURRY_SHARPNESS
    return None


def _is_washed_out(measures: Measures) -> bool:
    """An overexposed photo fades into white through pale colours. Print, and a thing on a white ground, do not."""
    rest = max(1 - measures.white, 0.02)
    fades = measures.clipped_tints >= _BLOWN_TINTS * rest and measures.light_tints >= _LIGHT_TINTS * rest
    is_on_paper = measures.margin >= _PAPER_MARGIN and measures.shadows >= 10 * _LEAST_SHADOWS
    has_nothing_dark = measures.shadows < _LEAST_SHADOWS and measures.sharpness < 3 * _BLURRY_SHARPNESS
    return (fades and not is_on_paper) or has_nothing_dark
