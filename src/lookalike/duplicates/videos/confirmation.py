"""Deciding on the originals whether one video is a copy of another: its frames must agree, at one offset in time."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.duplicates.best_copy import beyond, deciding
from lookalike.duplicates.comparison import Comparison, Preference
from lookalike.duplicates.videos.footage import RATE, Footage, Frames
from lookalike.duplicates.videos.motion import GRID, Agreement, Cells, agreement, best_place, cells_of
from lookalike.matching.verification import BEST_COPY_SCORE

Fit = tuple[tuple[float, float], tuple[float, float]]
"""For each of two videos, the share of its width and height that the other shows."""

_WINDOW, _WINDOWS = 3 * RATE, 5
_AROUND_AN_END, _AROUND_A_HINT = 2 * RATE, 8 * RATE
_SEARCHED_WHOLE = 60 * RATE
_LEAST_SHARE = 0.6
"""Of the motion. Well under all of it, since a logo hides some; over half, since another take shares some."""
_LEAST_OVERLAP = 0.5  # Of the shorter video.
_SAME_LENGTH = RATE // 4
_SAME_SHAPE, _SAME_SIZE = 0.03, 0.05
_SAME_COLOUR = 14  # In levels, at the place that differs most.
_WHOLE: Fit = (1, 1), (1, 1)


class Hints(NamedTuple):
    """From the stored frames, in seconds."""

    changes: Sequence[float]
    """When something happens in the shorter video."""
    offsets: Sequence[float]
    """Where it may start in the longer one."""


class _Window(NamedTuple):
    start: int
    frames: Frames


def confirm(longer: Footage, shorter: Footage, hints: Hints) -> Comparison | None:
    length = min(_WINDOW, shorter.moments)
    windows = [_Window(start, shorter.between(start, start + length)) for start in _starts(shorter, length, hints)]
    windows.sort(key=lambda window: -float(window.frames.std(axis=0).mean()))
    tried = set()
    for offset, fit in _alignments(longer, shorter, windows, hints):
        overlap = min(longer.moments, offset + shorter.moments) - max(offset, 0)
        if (offset, fit) in tried or overlap < _LEAST_OVERLAP * shorter.moments:
            continue
        tried.add((offset, fit))
        if compared := _verified(longer, shorter, windows, offset, fit):
            return compared
    return None


def _starts(shorter: Footage, length: int, hints: Hints) -> list[int]:
    """One window in each part of the video, where something happens if anything does."""
    parts, room = min(_WINDOWS, math.ceil(shorter.moments / length)), shorter.moments - length
    changes = np.clip(np.multiply(hints.changes, RATE) - length / 2, 0, room)
    starts = []
    for middle in np.linspace(0, room, parts):
        near = changes[np.abs(changes - middle) < room / parts / 2]
        starts.append(int(near[np.abs(near - middle).argmin()] if len(near) else middle))
    return sorted(set(starts))


def _alignments(
    longer: Footage, shorter: Footage, windows: Sequence[_Window], hints: Hints
) -> Iterator[tuple[int, Fit]]:
    """The likeliest and cheapest first."""
    spare = longer.moments - shorter.moments
    spans = [(end - _AROUND_AN_END, end + _AROUND_AN_END) for end in {0, spare * (spare > _AROUND_AN_END)}]
    if longer.moments <= _SEARCHED_WHOLE:
        spans.append((-shorter.moments, longer.moments))
    else:
        spans += [(round(each * RATE) - _AROUND_A_HINT, round(each * RATE) + _AROUND_A_HINT) for each in hints.offsets]
    if spare <= _SAME_LENGTH:
        yield 0, _WHOLE
    for low, high in spans:
        for window in windows[:2]:
            start, end = max(0, window.start + low), min(longer.moments, window.start + len(window.frames) + high)
            if end - start < len(window.frames):
                continue
            frames = longer.between(start, end)
            for fit in _fits(longer, shorter):
                part, whole = cells_of(window.frames, fit[1]), cells_of(frames, fit[0])
                place = best_place(part, whole)
                if _agrees(found := agreement(part, whole[place : place + len(part)])) and not found.is_still:
                    yield start + place - window.start, fit


def _fits(longer: Footage, shorter: Footage) -> list[Fit]:
    """Stretched; or one has more at its sides, or above and below, such as bars of another colour than black."""
    if abs(math.log(wider := _shape(longer) / _shape(shorter))) < _SAME_SHAPE:
        return [_WHOLE]
    less = min(wider, 1 / wider)
    fits: list[Fit] = [((less, 1), (1, 1)), ((1, 1), (1, less))]
    return [_WHOLE, *(fit if wider > 1 else fit[::-1] for fit in fits)]


def _verified(
    longer: Footage, shorter: Footage, windows: Sequence[_Window], offset: int, fit: Fit
) -> Comparison | None:
    found, is_unedited = [], fit == _WHOLE
    for start, frames in windows:
        first, end = max(0, start + offset), min(longer.moments, start + offset + len(frames))
        if 2 * (end - first) > len(frames):
            ours, theirs = longer.between(first, end), frames[first - start - offset : end - start - offset]
            found.append(agreement(cells_of(ours, fit[0]), cells_of(theirs, fit[1])))
            if not _agrees(found[-1]):
                return None
            is_unedited &= bool(np.abs(_mean_frame(ours) - _mean_frame(theirs)).max() < _SAME_COLOUR)
    is_as_long = max(abs(offset), longer.moments - shorter.moments) <= _SAME_LENGTH
    shares = [each.share for each in found if not each.is_still]
    if not shares and not (found and is_as_long and is_unedited):  # Where nothing moves, nothing else tells a take.
        return None
    score = round(min(float(np.mean(shares or 1)), BEST_COPY_SCORE), 4)
    is_plain = is_as_long and is_unedited and _has_bars(longer) == _has_bars(shorter)
    difference = "" if is_plain else "its length" if not is_as_long else "bars, a mark or its colours"
    chosen = _preference(longer, shorter, fit, is_unedited)
    return Comparison(score, chosen, False, (is_plain, is_plain), difference, is_confirmed=True)


def _agrees(found: Agreement) -> bool:
    return found.is_same_scene if found.is_still else found.share >= _LEAST_SHARE


def _preference(first: Footage, second: Footage, fit: Fit, is_unedited: bool) -> Preference:
    ours, theirs = (math.prod(each.area[2:]) * math.prod(kept) for each, kept in zip((first, second), fit, strict=True))
    rates = [each.candidate.file_size / each.moments for each in (first, second)]
    reasons = [
        (first.moments - second.moments > _SAME_LENGTH, "it is longer"),
        (beyond(math.log(ours / theirs), _SAME_SIZE), "it has more pixels"),
        (_has_bars(second) - _has_bars(first), "it has no bars"),
        (bool(first.candidate.metadata.camera) - bool(second.candidate.metadata.camera), "it names its camera"),
        (bool(first.candidate.metadata.captured) - bool(second.candidate.metadata.captured), "it has a date"),
        (rates[0] - rates[1] if is_unedited else 0, "it is less compressed"),
        (second.candidate.modified - first.candidate.modified, "it is older"),
    ]
    return deciding(reasons)


def _mean_frame(frames: Frames) -> Cells:
    return np.asarray(cv2.resize(frames.mean(axis=0), (GRID, GRID), interpolation=cv2.INTER_AREA))


def _shape(footage: Footage) -> float:
    return footage.area[2] / footage.area[3]


def _has_bars(footage: Footage) -> bool:
    return any(footage.area[:2])
