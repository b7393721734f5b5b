"""The inverted file: for each word, the pictures that have it. It proposes the pictures that are worth a check.

A posting is 64 bits. From the top: 38 more bits of the point's code, its size (5), its angle (5), and the
picture's place in the segment (16). Points vote for a picture only as far as they agree on one rotation and one zoom,
which is the weak geometric consistency of Jégou, Douze and Schmid (2008).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.bits import count_bits
from lookalike.kernels.compiled import kernel
from lookalike.matching.hamming_embedding import MIRROR, WORD_BITS, WORDS, Codes
from lookalike.matching.keypoints import Features
from lookalike.matching.layout import LAYOUTS
from lookalike.matching.pyramid import Floats

Ids = NDArray[np.int64]
Starts = NDArray[np.uint32]

MOST_PICTURES = 2**16
"""In one segment."""

_SIGNATURE_SHIFT = 26
_SIZE_SHIFT = 21
_ANGLE_SHIFT = 16
_STEPS = 32
_LAYOUT_SIZE = _STEPS - 1  # The size that marks a code of the whole picture.
_FARTHEST = 9
_WEIGHTS = np.exp(-((np.arange(_FARTHEST + 1) / 7.0) ** 2)).astype(np.float32)
_LAYOUT_WEIGHT = 3.0
_ROTATIONS, _ZOOMS = 16, 32


@dataclass(frozen=True, eq=False)
class Segment:
    """The postings of some pictures, in the order of their words, then of their places."""

    ids: Ids
    """The caller's name for each picture."""
    starts: Starts
    """Where each word's postings start, and where the last end."""
    postings: Codes

    def __post_init__(self) -> None:
        # Like mapped ones, so that each kernel is compiled once.
        self.starts.flags.writeable = self.postings.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Probes:
    """The words that a query looks up."""

    words: NDArray[np.int64]
    postings: Codes
    """What a perfect match would be. In place of a picture, the lowest bit says that the query was mirrored."""


def build_segment(pictures: Iterable[tuple[int, Features]]) -> Segment:
    """From 1 to `MOST_PICTURES` pictures, each with its id."""
    ids, words, postings = [], [], []
    for place, (picture_id, features) in enumerate(pictures):
        ids.append(picture_id)
        codes, sizes, angles = _entries(features, features.codes, slice(None))
        words.append(codes.astype(np.uint16))
        postings.append(_postings(codes, sizes, angles) | np.uint64(place))
    every_word = np.concatenate(words)
    starts = np.append(0, np.bincount(every_word, minlength=WORDS).cumsum()).astype(np.uint32)
    return Segment(np.array(ids, np.int64), starts, np.concatenate(postings)[np.argsort(every_word, kind="stable")])


def merge_segments(segments: Sequence[Segment]) -> Segment:
    """One segment in place of several, which have at most `MOST_PICTURES` between them.

    They may be cut to the same range of words.
    """
    starts = np.asarray(sum(segment.starts for segment in segments), np.uint32)
    postings, ends, first_place = np.empty(starts[-1], np.uint64), starts.copy(), 0
    for segment in segments:
        _append(segment.starts, segment.postings, np.uint64(first_place), ends, postings)
        first_place += len(segment.ids)
    return Segment(np.concatenate([segment.ids for segment in segments]), starts, postings)


def probes(features: Features, likely_codes: Codes) -> Probes:
    """`likely_codes` has a row of guesses for each of the first points. The query is also tried mirrored."""
    count, guesses = likely_codes.shape
    codes, sizes, angles = _entries(features, likely_codes.ravel(), np.repeat(np.arange(count), guesses))
    mirrored = codes[LAYOUTS:] ^ MIRROR
    mirrored_postings = _postings(mirrored, sizes[LAYOUTS:], np.uint8(128) - angles[LAYOUTS:]) | np.uint64(1)
    words = np.append(codes, mirrored).astype(np.uint16).astype(np.int64)
    return Probes(words, np.append(_postings(codes, sizes, angles), mirrored_postings))


def vote(segments: Sequence[Segment], query: Probes, *, budget: int, least: float) -> tuple[Ids, Floats]:
    """The pictures with at least `least` votes, and their votes, most first. A perfect match of a point is one vote.

    At most about `budget` postings are read, those of the rarest words, which say most.
    """
    lengths = np.zeros(len(query.words), np.int64)
    for segment in segments:
        lengths += segment.starts[query.words + 1] - segment.starts[query.words]
    order = np.argsort(lengths, kind="stable")
    order = order[: np.searchsorted(lengths[order].cumsum(), budget) + 1]
    words, wanted = query.words[order], query.postings[order]
    ids, votes = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for segment in segments:
        tally = np.zeros(len(segment.ids), np.float32)
        _vote(segment.starts, segment.postings, words, wanted, _WEIGHTS, least, tally)
        places = np.flatnonzero(tally >= least)
        ids.append(segment.ids[places])
        votes.append(tally[places])
    order = np.argsort(-np.concatenate(votes), kind="stable")
    return np.concatenate(ids)[order], np.concatenate(votes)[order]


def _entries(
    features: Features, codes: Codes, points: slice | NDArray[np.int64]
) -> tuple[Codes, NDArray[np.uint8], NDArray[np.uint8]]:
    """Codes, sizes and angles: those of the layouts, then those of `points`."""
    sizes = np.minimum(features.geometry["size"][points] >> 3, _LAYOUT_SIZE - 1)
    return (
        np.concatenate([features.layouts, codes]),
        np.concatenate([np.full(LAYOUTS, _LAYOUT_SIZE, np.uint8), sizes]),
        np.concatenate([np.zeros(LAYOUTS, np.uint8), features.geometry["angle"][points]]),
    )


def _postings(codes: Codes, sizes: NDArray[np.uint8], angles: NDArray[np.uint8]) -> Codes:
    signatures = codes >> WORD_BITS << _SIGNATURE_SHIFT
    poses = sizes.astype(np.uint64) << _SIZE_SHIFT | (angles >> 3).astype(np.uint64) << _ANGLE_SHIFT
    return np.asarray(signatures | poses, np.uint64)


@kernel()
def _append(starts: Starts, postings: Codes, first_place: np.uint64, ends: Starts, merged: Codes) -> None:
    for word in range(len(starts) - 1):
        for posting in postings[starts[word] : starts[word + 1]]:
            merged[ends[word]] = posting + first_place
            ends[word] += 1


@kernel()
def _vote(
    starts: Starts,
    postings: Codes,
    words: NDArray[np.int64],
    wanted: Codes,
    weights: Floats,
    least: float,
    tally: Floats,
) -> None:
    """Fill `tally` with each picture's votes for its best pose, wherever they might reach `least`."""
    near = _near_postings(starts, postings, words, wanted)
    # Each picture's hits form a linked list.
    latest = np.full(len(tally), -1, np.int32)
    earlier, poses = np.empty(len(near), np.int32), np.empty(len(near), np.int32)
    strengths, last_probes = np.empty(len(near), np.float32), np.empty(len(near), np.int32)
    hits = np.int32(0)
    for found in near:
        probe, theirs = found >> 32, postings[found & 0xFFFF_FFFF]
        ours = wanted[probe]
        our_size, our_angle = np.int64(ours) >> _SIZE_SHIFT & 31, np.int64(ours) >> _ANGLE_SHIFT & 31
        place, size = np.int64(theirs) & 0xFFFF, np.int64(theirs) >> _SIZE_SHIFT & 31
        if place >= len(tally) or (size == _LAYOUT_SIZE) != (our_size == _LAYOUT_SIZE):
            continue
        strength = weights[count_bits((ours ^ theirs) >> np.uint64(_SIGNATURE_SHIFT))]
        strength *= _LAYOUT_WEIGHT if size == _LAYOUT_SIZE else 1
        hit = latest[place]
        # A probe votes once for a picture, or a row of windows would outvote everything.
        if hit < 0 or last_probes[hit] != probe:
            earlier[hits], strengths[hits], last_probes[hits], latest[place] = hit, 0, probe, hits
            hit, hits = hits, np.int32(hits + 1)
        if strength > strengths[hit]:
            rotation = ((np.int64(theirs) >> _ANGLE_SHIFT) - our_angle & 31) >> 1
            tally[place] += strength - strengths[hit]
            strengths[hit] = strength
            poses[hit] = ((np.int64(ours) & 1) * _ROTATIONS + rotation) * _ZOOMS + (size - our_size + 31 >> 1)
    bins = np.zeros(2 * _ROTATIONS * _ZOOMS, np.float32)
    for number in range(len(tally)):
        if tally[number] >= least:
            tally[number] = _best_pose(latest[number], earlier, poses, strengths, bins)


@kernel()
def _near_postings(starts: Starts, postings: Codes, words: NDArray[np.int64], wanted: Codes) -> NDArray[np.int64]:
    """Each posting whose code is near its probe's: the probe's number in the high half, and its own in the low."""
    lengths = (starts[words + 1] - starts[words]).astype(np.int64)
    near, count = np.empty(lengths.sum(), np.int64), 0
    for probe in range(len(words)):
        ours, first = wanted[probe], np.int64(starts[words[probe]])
        for start in range(first, first + lengths[probe], 64):
            # Without a branch, this loop uses vector instructions.
            block, mask = postings[start : min(start + 64, first + lengths[probe])], np.uint64(0)
            for offset in range(len(block)):
                is_near = count_bits((ours ^ block[offset]) >> np.uint64(_SIGNATURE_SHIFT)) <= np.uint64(_FARTHEST)
                mask |= np.uint64(is_near) << np.uint64(offset)
            while mask:
                below = mask - np.uint64(1)
                near[count] = probe << 32 | start + np.int64(count_bits(below & ~mask))
                count, mask = count + 1, mask & below
    return near[:count]


@kernel()
def _best_pose(
    hit: int, earlier: NDArray[np.int32], poses: NDArray[np.int32], strengths: Floats, bins: Floats
) -> float:
    """Each hit counts in two rotations by two zooms, so that no true pose is split by the edge of a bin."""
    bins[:] = 0
    best = np.float32(0)
    while hit >= 0:
        side, pose = divmod(poses[hit], _ROTATIONS * _ZOOMS)
        for near in (0, 1, _ZOOMS, _ZOOMS + 1):
            at = side * _ROTATIONS * _ZOOMS + (pose + near) % (_ROTATIONS * _ZOOMS)
            bins[at] += strengths[hit]
            best = max(best, bins[at])
        hit = earlier[hit]
    return float(best)
