"""From a picture's measures to its flaw. The limits were set on `corel1k`, `corel5k`, `objects` and `caltech`."""

from lookalike.methods.flaws.measures import Measures
from lookalike.results import FlawKind

_BLANK_VARIATION, _BLANK_SLOPE = 5, 8
_DARK_BRIGHTNESS, _LEAST_LIGHTS, _MOST_LIGHTS, _EVEN_SKY = 50, 0.0001, 0.05, 6
_BLOWN_SHARE, _CLIPPED_TINTS, _LIGHT_TINTS = 0.47, 0.02, 0.1
_PAPER_MARGIN, _LEAST_SHADOWS, _LEAST_INK = 0.9, 0.002, 0.02
_BLURRY_SHARPNESS, _PRINT_SHARPNESS = 1.1, 3.3


def flaw_of(measures: Measures) -> tuple[FlawKind, float] | None:
    """With its score. A picture gets one at most, since darkness and glare take away its edges too."""
    variation = measures.unevenness + measures.steepest - measures.flattest
    if variation < _BLANK_VARIATION and measures.steepest < _BLANK_SLOPE:
        return "blank", 1 - variation / (10 * _BLANK_VARIATION)
    if measures.brightness < _DARK_BRIGHTNESS and measures.lit < _MOST_LIGHTS:
        return None if _is_night_scene(measures) else ("dark", 1 - measures.brightness / _DARK_BRIGHTNESS)
    if measures.clipped >= _BLOWN_SHARE and _is_washed_out(measures):
        return "bright", (measures.clipped - _BLOWN_SHARE) / (1 - _BLOWN_SHARE)
    if measures.sharpness < _BLURRY_SHARPNESS:
        return "blurry", 1 - max(0, measures.sharpness) / _BLURRY_SHARPNESS
    return None


def _is_night_scene(measures: Measures) -> bool:
    """It has lights, or stars on an even sky. These glow, so they tell nothing of its sharpness either."""
    return measures.lit >= _LEAST_LIGHTS or measures.unevenness < min(_EVEN_SKY, measures.steepest)


def _is_washed_out(measures: Measures) -> bool:
    """An overexposed photo fades into white through pale colours. Print, and a thing on a white ground, do not."""
    has_margins = measures.margin >= _PAPER_MARGIN
    if measures.shadows < _LEAST_SHADOWS and not (has_margins and measures.sharpness >= _PRINT_SHARPNESS):
        return True
    rest = max(1 - measures.white, _LEAST_INK)
    fades = measures.clipped_tints >= _CLIPPED_TINTS * rest and measures.light_tints >= _LIGHT_TINTS * rest
    return fades and not (has_margins and measures.shadows >= max(_LEAST_INK, measures.light_tints))
