"""Linking the videos among some contents, and what makes a group of them."""

import logging
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from cachetools import LRUCache

from lookalike.duplicates.candidate import Candidate
from lookalike.duplicates.comparison import Comparison
from lookalike.duplicates.linking import Links, Pair, link
from lookalike.duplicates.question import Question
from lookalike.duplicates.rules import CommonRules, RulesFor
from lookalike.duplicates.videos.confirmation import confirm
from lookalike.duplicates.videos.footage import Footage
from lookalike.duplicates.videos.proposing import StoredFrames
from lookalike.errors import PictureError
from lookalike.methods.protocol import Method
from lookalike.store.view import View

log = logging.getLogger(__name__)

_KEPT_FOOTAGE = 32


def linked_videos(question: Question, method: Method[Any]) -> tuple[list[Links], RulesFor]:
    """The sets of them that belong together, and what splits each into groups."""
    contents = question.contents
    with contents.store.read() as view:
        judge = _Judge(question, frames := StoredFrames(contents, method, view))

    def check(turn: int, pairs: Sequence[Pair]) -> Iterator[Comparison | None]:
        return contents.each(f"comparing videos, round {turn}", lambda view, pair: judge.compare(view, *pair), pairs, 1)

    return link(frames.proposals(), check), partial(_Rules, judge=judge)


class _Judge:
    """For any number of threads. Videos that cannot be read now are copies only if that was found before."""

    def __init__(self, question: Question, frames: StoredFrames) -> None:
        self._question, self._frames = question, frames
        self._footage: LRUCache[int, Footage] = LRUCache(_KEPT_FOOTAGE)
        self._lock = threading.Lock()

    def compare(self, view: View, first: int, second: int) -> Comparison | None:
        question = self._question
        ours, theirs = (question.contents.candidate(view, number) for number in (first, second))
        if (ours.metadata.seconds, ours.hash) < (theirs.metadata.seconds, theirs.hash):
            compared = self.compare(view, second, first)
            return compared and compared.reversed()
        if (key := (ours.hash, theirs.hash)) in question.findings:
            return Comparison.from_json(question.findings[key])
        if _are_two_takes(ours, theirs) or not (hints := self._frames.hints(view, first, second)):
            return None
        if not ((longer := self._open(first, ours)) and (shorter := self._open(second, theirs))):
            return None
        try:
            question.findings[key] = compared = confirm(longer, shorter, hints)
        except PictureError as error:
            log.warning("not compared: %s", error)
            return None
        return compared

    def _open(self, number: int, candidate: Candidate) -> Footage | None:
        with self._lock:
            if number not in self._footage and (path := self._question.presence.unchanged_path(number)):
                self._footage[number] = Footage(candidate, path)
            return self._footage.get(number)


class _Rules(CommonRules):
    def __init__(self, question: Question, view: View, links: Links, judge: _Judge) -> None:
        super().__init__(question, view, links)
        self._view, self._video_judge = view, judge

    def seems_better(self, first: int, second: int) -> bool:
        return (self._load(first).metadata.seconds or 0) > (self._load(second).metadata.seconds or 0)

    def _compare(self, first: int, second: int) -> Comparison | None:
        compared = self._video_judge.compare(self._view, first, second)
        if not compared or compared.score < self._question.least_score:
            return None
        return compared._replace(choice=compared.preference)


def _are_two_takes(longer: Candidate, shorter: Candidate) -> bool:
    """A camera says when it took each. An editor that keeps its name keeps that too."""
    ours, theirs = longer.metadata, shorter.metadata
    if not (ours.camera and theirs.camera and ours.taken and theirs.taken):
        return False
    return abs((ours.taken - theirs.taken).total_seconds()) > (ours.seconds or 0)
