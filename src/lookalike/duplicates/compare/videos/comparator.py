"""The comparator for videos."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace

from cachetools import LRUCache

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.stored_frames import StoredFrames
from lookalike.duplicates.compare.preference import Reasons, beyond, deciding, soundness
from lookalike.duplicates.compare.videos.alignment import SAME_LENGTH, Alignment, align
from lookalike.duplicates.compare.videos.footage import RATE, Footage
from lookalike.duplicates.verdict import DIFFERENT, UNLIKE, Side, Verdict
from lookalike.matching.verification import BEST_COPY_SCORE
from lookalike.media.video.sampling import is_plain
from lookalike.store.view import View

_KEPT_FOOTAGE = 32
_SAME_SIZE, _SLIVER = 0.05, 0.1  # Shares of the pixels, and of the length.
_GREYED = 3  # Times less colourful.
_LONGEST_BLANK = 30 * RATE


class OpenVideos:
    """For any number of threads. `path_of` gives a file that holds a content, if there is one."""

    def __init__(self, path_of: Callable[[Candidate], bytes | None]) -> None:
        self._path_of, self._lock = path_of, threading.Lock()
        self._footage: LRUCache[bytes, Footage] = LRUCache(_KEPT_FOOTAGE)

    def get(self, candidate: Candidate) -> Footage | None:
        with self._lock:
            if candidate.hash not in self._footage and (path := self._path_of(candidate)):
                self._footage[candidate.hash] = Footage(candidate, path)
            return self._footage.get(candidate.hash)


class VideoComparator:
    def __init__(self, view: View, frames: StoredFrames, videos: OpenVideos) -> None:
        self._view, self._frames, self._videos = view, frames, videos

    def estimate(self, first: Candidate, second: Candidate) -> Verdict:
        """Stored frames cannot tell a copy from another take."""
        return UNLIKE

    def confirm(self, first: Candidate, second: Candidate) -> Verdict | None:
        if (first.metadata.seconds or 0) < (second.metadata.seconds or 0):
            verdict = self.confirm(second, first)
            return None if verdict is None else verdict.reversed()
        if _are_two_takes(first, second) or not (hints := self._frames.hints(self._view, first.hash, second.hash)):
            return UNLIKE
        if not ((longer := self._videos.get(first)) and (shorter := self._videos.get(second))):
            return None
        return _verdict(longer, shorter, alignment) if (alignment := align(longer, shorter, hints)) else DIFFERENT


def _are_two_takes(longer: Candidate, shorter: Candidate) -> bool:
    """A camera says when it took each. An editor that keeps its name keeps that too."""
    ours, theirs = longer.metadata, shorter.metadata
    if not (ours.camera and theirs.camera and ours.taken and theirs.taken):
        return False
    return abs((ours.taken - theirs.taken).total_seconds()) > (ours.seconds or 0)


def _verdict(longer: Footage, shorter: Footage, alignment: Alignment) -> Verdict:
    if max(abs(alignment.offset), longer.moments - shorter.moments) > SAME_LENGTH:
        difference = "its length"
    elif not alignment.is_unedited or longer.has_bars != shorter.has_bars:
        difference = "bars, a mark, a rotation or its colours"
    else:
        difference = ""
    sides, tracks = [], []
    for footage in (longer, shorter):
        with footage.opened() as video:  # Rot changes no size.
            damage = video.damage(decode_all=longer.candidate.file_size == shorter.candidate.file_size)
            sides.append(Side(not difference, damage=damage))
            tracks.append(video.sound_tracks)
    doubt = "its bytes differ, and videos cannot be compared in full"
    score = round(min(alignment.share, BEST_COPY_SCORE), 4)
    verdict = Verdict(score, sides[0], sides[1], difference=difference, doubt=doubt, is_confirmed=True)
    reasons = [soundness(verdict), *_reasons(longer, shorter, alignment, tracks[0] - tracks[1])]
    return replace(verdict, preference=deciding(reasons))


def _reasons(longer: Footage, shorter: Footage, alignment: Alignment, more_sound: int) -> Reasons:
    offset, (ours, theirs) = alignment.offset, (longer.candidate, shorter.candidate)
    further = _filled(longer, 0, offset) + _filled(longer, offset + shorter.moments, longer.moments)
    further -= _filled(shorter, 0, -offset) + _filled(shorter, longer.moments - offset, shorter.moments)
    pixels = [
        math.prod(each.size) * math.prod(kept) for each, kept in zip((longer, shorter), alignment.fit, strict=True)
    ]
    colours = [each + 1 for each in alignment.colourfulness]
    yield beyond(further, max(SAME_LENGTH, _SLIVER * shorter.moments)), "it is longer"
    yield beyond(math.log(colours[0] / colours[1]), math.log(_GREYED)), "it is in colour"
    yield beyond(math.log(pixels[0] / pixels[1]), _SAME_SIZE), "it has more pixels"
    yield more_sound, "it has sound that the other lacks"
    yield beyond(further, SAME_LENGTH), "it is longer"
    yield beyond(shorter.moments - longer.moments, SAME_LENGTH), "the other only adds blank frames"
    yield shorter.has_bars - longer.has_bars, "it has no bars"
    yield bool(ours.metadata.camera) - bool(theirs.metadata.camera), "it names its camera"
    yield bool(ours.metadata.captured) - bool(theirs.metadata.captured), "it has a date"
    if alignment.is_unedited:
        yield ours.file_size / longer.moments - theirs.file_size / shorter.moments, "it is less compressed"


def _filled(footage: Footage, start: int, end: int) -> int:
    """How many moments of a stretch are not blank."""
    if not SAME_LENGTH < end - start <= _LONGEST_BLANK:
        return max(0, end - start)
    return sum(not is_plain(frame) for frame in footage.between(start, end))
