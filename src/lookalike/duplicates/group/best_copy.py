"""Which of two copies leads, where their contents leave it open or their files know better."""

import math

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.compare.preference import Reasons, beyond, deciding, soundness
from lookalike.duplicates.group.names import copy_signs, is_named_as_edit
from lookalike.duplicates.verdict import Preference, Verdict

_DERIVED_FORMATS, _CAMERA_FORMATS = ("GIF", "WEBP", "AVIF"), ("JPEG", "HEIF")


def choice(first: Candidate, second: Candidate, verdict: Verdict) -> Preference:
    return deciding(_reasons(first, second, verdict))


def _reasons(first: Candidate, second: Candidate, verdict: Verdict) -> Reasons:
    ours, theirs = first.metadata, second.metadata
    preferred = first.is_preferred - second.is_preferred, "it is in a preferred folder"
    yield soundness(verdict)
    named = is_named_as_edit(second.names, first.names) - is_named_as_edit(first.names, second.names)
    if not verdict.is_plain_copy and named * (first.pixel_count - second.pixel_count) >= 0:
        yield named, "its name is not that of an edit"
    if verdict.first.is_derived and verdict.second.is_derived and not (verdict.same_pixels or verdict.doubt):
        yield preferred  # Each could have been saved from the other.
    yield verdict.preference.lead, verdict.preference.why
    steps = ours.jpeg_step or 1, theirs.jpeg_step or 1
    finer = 0 if verdict.same_pixels else beyond(math.log(steps[1] / steps[0]), math.log(1.6))
    yield first.is_raw - second.is_raw, "it is the RAW file"
    yield finer * (first.is_crushed or second.is_crushed), "it is less compressed"
    yield bool(ours.captured) - bool(theirs.captured), "it has a date"
    yield preferred
    if verdict.same_pixels:
        yield (ours.format in _CAMERA_FORMATS) - (theirs.format in _CAMERA_FORMATS), "the other was converted from it"
    yield (theirs.format in _DERIVED_FORMATS) - (ours.format in _DERIVED_FORMATS), "the other is a conversion"
    yield finer * (ours.format == theirs.format or first.is_lossless or second.is_lossless), "it is less compressed"
    yield bool(theirs.software) - bool(ours.software), "no editor has saved it"
    yield _copy_signs(second, first) - _copy_signs(first, second), "it has the plainer name"
    yield second.modified - first.modified, "it is older"


def _copy_signs(own: Candidate, other: Candidate) -> int:
    return min(copy_signs(name, other.names) for name in own.names or [b""])
