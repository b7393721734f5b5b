"""Whether one video is a copy of another: their frames must agree, at one offset in time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.duplicates.candidates.stored_frames import Hints
from lookalike.duplicates.compare.videos.footage import RATE, Footage, Frames
from lookalike.duplicates.compare.videos.motion import GRID, Agreement, Cells, agreement, best_place, cells_of

Fit = tuple[tuple[float, float], tuple[float, float]]
"""For each of two videos, the share of its width and height that the other shows."""

_WINDOW, _WINDOWS = 3 * RATE, 5
_AROUND_AN_END, _AROUND_A_HINT = 2 * RATE, 8 * RATE
_SEARCHED_WHOLE = 60 * RATE
_LEAST_SHARE = 0.6
"""Of the motion. Well under all of it, since a logo hides some; over half, since another take shares some."""
_MOST_CONFLICT = 0.3  # One gesture made twice agrees in most places, and conflicts at its edges.
_LEAST_OVERLAP = 0.5  # Of the shorter video.
SAME_LENGTH = RATE // 4
_SAME_SHAPE = 0.03
_SAME_COLOUR = 14  # In levels, at the place that differs most.
_WHOLE: Fit = (1, 1), (1, 1)


class Alignment(NamedTuple):
    """How the shorter of two videos lies on the longer."""

    offset: int
    """In moments."""
    fit: Fit
    share: float
    """Of the motion, that which both have."""
    is_unedited: bool
    """Where they overlap, they show the same in the same colours, the same way up."""
    colourfulness: tuple[float, float]


class _Window(NamedTuple):
    start: int
    frames: Frames


def align(longer: Footage, shorter: Footage, hints: Hints) -> Alignment | None:
    length = min(_WINDOW, shorter.moments)
    upright = [_Window(start, shorter.between(start, start + length)) for start in _starts(shorter, length, hints)]
    upright.sort(key=lambda window: -float(window.frames.std(axis=0).mean()))
    for orientation in hints.orientations:
        rotated, tried = replace(shorter, orientation=orientation), set()
        windows = [_Window(start, orientation.apply(frames)) for start, frames in upright]
        for offset, fit in _placings(longer, rotated, windows, hints):
            overlap = min(longer.moments, offset + shorter.moments) - max(offset, 0)
            if (offset, fit) in tried or overlap < _LEAST_OVERLAP * shorter.moments:
                continue
            tried.add((offset, fit))
            if alignment := _verified(longer, rotated, windows, offset, fit):
                return alignment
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


def _placings(longer: Footage, shorter: Footage, windows: Sequence[_Window], hints: Hints) -> Iterator[tuple[int, Fit]]:
    """The likeliest and cheapest first."""
    spare = longer.moments - shorter.moments
    spans = [(end - _AROUND_AN_END, end + _AROUND_AN_END) for end in {0, spare * (spare > _AROUND_AN_END)}]
    if longer.moments <= _SEARCHED_WHOLE:
        spans.append((-shorter.moments, longer.moments))
    else:
        spans += [(round(each * RATE) - _AROUND_A_HINT, round(each * RATE) + _AROUND_A_HINT) for each in hints.offsets]
    if spare <= SAME_LENGTH:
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


def _verified(longer: Footage, shorter: Footage, windows: Sequence[_Window], offset: int, fit: Fit) -> Alignment | None:
    found, means = [], []
    for start, frames in windows:
        first, end = max(0, start + offset), min(longer.moments, start + offset + len(frames))
        if 2 * (end - first) > len(frames):
            ours, theirs = longer.between(first, end), frames[first - start - offset : end - start - offset]
            found.append(agreement(cells_of(ours, fit[0]), cells_of(theirs, fit[1])))
            if not _agrees(found[-1]):
                return None
            means.append((_mean_frame(ours), _mean_frame(theirs)))
    if not found:
        return None
    longers, shorters = np.swapaxes(means, 0, 1)
    is_unedited = fit == _WHOLE and bool(np.abs(longers - shorters).max() < _SAME_COLOUR)
    is_as_long = max(abs(offset), longer.moments - shorter.moments) <= SAME_LENGTH
    shares = [each.share for each in found if not each.is_still]
    if not shares and not (is_as_long and is_unedited):  # Where nothing moves, nothing else tells a take.
        return None
    colourfulness = float(np.ptp(longers, axis=-1).mean()), float(np.ptp(shorters, axis=-1).mean())
    is_unedited &= shorter.orientation == longer.orientation
    return Alignment(offset, fit, float(np.mean(shares or 1)), is_unedited, colourfulness)


def _agrees(found: Agreement) -> bool:
    return found.is_same_scene if found.is_still else found.share >= _LEAST_SHARE and found.conflict <= _MOST_CONFLICT


def _mean_frame(frames: Frames) -> Cells:
    return np.asarray(cv2.resize(frames.mean(axis=0), (GRID, GRID), interpolation=cv2.INTER_AREA))


def _shape(footage: Footage) -> float:
    return footage.size[0] / footage.size[1]
