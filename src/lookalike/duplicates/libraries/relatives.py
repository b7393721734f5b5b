"""For each picture, the others that it may have been made from, and the verdicts on them. Several indexes take part."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence

from lookalike.common.threads import map_with_progress
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.contents import Contents
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.compare.comparer import compare
from lookalike.duplicates.compare.pictures import PictureComparator
from lookalike.duplicates.verdict import Verdict
from lookalike.results import ProgressCallback
from lookalike.store.decisions import kept_apart

_PROPOSED, _MOST_PARENTS = 16, 8


class Relatives:
    """Contents go by their hashes. `path_of` gives a file that was read in this call and held one, if there is any."""

    def __init__(self, indexes: Sequence[Contents], cache: Cache, path_of: Callable[[bytes], bytes | None]) -> None:
        self._indexes, self._cache, self._path_of = indexes, cache, path_of
        self._own = threading.local()
        self._parents = defaultdict[bytes, list[tuple[bool, int, bytes]]](list)
        self.smaller: dict[bytes, bytes] = {}
        """For a content, one of its copies that is too small to hold it."""

    def seek(self, sought: Collection[bytes], among: Container[bytes], progress: ProgressCallback) -> None:
        """From the indexes alone."""
        apart, pictures = kept_apart(), [each for each in sought if self._is_picture(each)]
        proposals = map_with_progress("matching", self._proposals, pictures, 128, progress)
        pairs = sorted(
            {
                (min(own, other), max(own, other))
                for own, others in zip(pictures, proposals, strict=True)
                for other in [each for each in others if each != own and each in among][:_PROPOSED]
                if other not in apart.get(own, ())
            }
        )
        estimates = map_with_progress("checking", self._estimate, pairs, 32, progress)
        for (first, second), estimated in zip(pairs, estimates, strict=True):
            if estimated:
                self._note(first, second, estimated.second.is_derived, among)
                self._note(second, first, estimated.first.is_derived, among)

    def parents(self, content: bytes) -> list[bytes]:
        """The likeliest first."""
        return [each[-1] for each in sorted(self._parents.get(content, ()))[:_MOST_PARENTS]]

    def verdict(self, parent: bytes, content: bytes) -> Verdict:
        """For any number of threads."""
        if not hasattr(self._own, "comparator"):
            self._own.comparator = PictureComparator(lambda candidate: self._path_of(candidate.hash))
        known = self._cache.get((min(parent, content), max(parent, content)), Verdict)
        if known is not None:
            return known if parent < content else known.reversed()
        return compare(self._own.comparator, self._cache, self._candidate(parent), self._candidate(content))

    def _note(self, parent: bytes, content: bytes, seems_derived: bool, among: Container[bytes]) -> None:
        if parent not in among:
            return
        if (pixels := self._pixels(parent)) < self._pixels(content):
            self.smaller[content] = parent
        else:
            self._parents[content].append((not seems_derived, -pixels, parent))

    def _proposals(self, content: bytes) -> list[bytes]:
        """Each index's best come first."""
        candidate = self._candidate(content)
        ranked = [
            (rank, contents.files[number][0].hash)
            for contents in self._indexes
            for rank, number in enumerate(contents.alike(candidate, _PROPOSED))
        ]
        return [other for _, other in sorted(ranked)]

    def _estimate(self, pair: tuple[bytes, bytes]) -> Verdict:
        return PictureComparator.estimate(*map(self._candidate, pair))

    def _candidate(self, content: bytes) -> Candidate:
        contents, number = next(self._places(content))
        with contents.store.read() as view:
            return contents.candidate(view, number)

    def _is_picture(self, content: bytes) -> bool:
        return any(not contents.files[number][0].is_video for contents, number in self._places(content))

    def _pixels(self, content: bytes) -> int:
        file = next(contents.files[number][0] for contents, number in self._places(content))
        return file.width * file.height

    def _places(self, content: bytes) -> Iterator[tuple[Contents, int]]:
        return ((each, each.numbers[content]) for each in self._indexes if content in each.numbers)
