"""Whether a library holds a file from outside it, which is compared as it is read and never indexed."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from lookalike.common.paths import Scope, as_path
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.contents import Contents
from lookalike.duplicates.candidates.file_states import State, state_of
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.compare.comparer import compare
from lookalike.duplicates.compare.pictures import PictureComparator
from lookalike.duplicates.held import why_not_held
from lookalike.duplicates.verdict import IDENTICAL, Verdict
from lookalike.errors import PictureError
from lookalike.files.companions import Companions
from lookalike.files.moving import digest_of
from lookalike.files.reading import open_file
from lookalike.files.walk import Everything, may_be_picture, walk
from lookalike.matching import keypoints
from lookalike.media.decode import read_picture
from lookalike.store.decisions import kept_apart
from lookalike.store.view import View

_TRIED = 16  # Of the library's likeliest pictures.


class ReferenceLibrary:
    """For any number of threads. `outside` is the folder of the files that are asked about."""

    def __init__(self, contents: Contents, reference: Scope, outside: bytes, companions: Companions) -> None:
        self._contents, self._reference, self._outside, self._companions = contents, reference, outside, companions
        self.unreachable: set[bytes] = set()
        self._cache, self._apart = Cache(contents.store.folder, writable=False), kept_apart()
        self._is_read, self._digest_of = cache(self._read), cache(digest_of)
        self._by_size, self._walking = cache(self._list_by_size), threading.Lock()

    def why_lacking(self, view: View, path: bytes, digest: bytes) -> str | None:
        """None if the library holds it."""
        reasons = []
        try:
            for holder, verdict in self._copies(view, path, digest):
                if not (reason := why_not_held(path, holder, verdict, self._companions, str(as_path(holder)))):
                    return None
                reasons.append(reason)
        except PictureError as error:
            reasons.append(
                f"it cannot be read as a picture ({error.reason}), and the library has no file with its bytes"
            )
        return reasons[0] if reasons else "the library has no copy of it"

    def _copies(self, view: View, path: bytes, digest: bytes) -> Iterator[tuple[bytes, Verdict]]:
        """The cheapest to find first."""
        yield from ((each, IDENTICAL) for each in self._indexed(digest))
        if digest not in self._contents.numbers:
            with self._walking:
                same_size = self._by_size().get(os.path.getsize(path), ())
            yield from (
                (each, IDENTICAL) for each in same_size if self._is_own(each) and self._digest_of(each) == digest
            )
        if not may_be_picture(path):
            return
        theirs = _candidate(path, digest)
        comparator = PictureComparator(lambda each: path if each is theirs else next(self._indexed(each.hash), None))
        for ours in self._likeliest(view, theirs):
            if (estimated := comparator.estimate(ours, theirs)) and (
                verdict := compare(comparator, self._cache, ours, theirs, estimated)
            ):
                yield from ((each, verdict) for each in self._indexed(ours.hash))

    def _likeliest(self, view: View, theirs: Candidate) -> Iterator[Candidate]:
        for number in self._contents.resembling(theirs.features)[:_TRIED].tolist():
            for twin in self._contents.twins(number)[:_TRIED]:
                ours = self._contents.candidate(view, twin)
                if ours.hash != theirs.hash and ours.hash not in self._apart.get(theirs.hash, ()):
                    yield ours

    def _indexed(self, digest: bytes) -> Iterator[bytes]:
        """The files of the library that hold this content now."""
        if (number := self._contents.numbers.get(digest)) is not None:
            files = self._contents.files[number]
            yield from (file.path for place, file in enumerate(files) if self._is_read(number, place))

    def _read(self, number: int, place: int) -> bool:
        if not self._is_own((file := self._contents.files[number][place]).path):
            return False
        if (state := state_of(file, read=True)) not in (State.READ, State.GONE):
            self.unreachable.add(file.path)
        return state is State.READ

    def _is_own(self, path: bytes) -> bool:
        """A link to the outside does not count."""
        real_path = os.path.realpath(path)
        return not real_path.startswith(self._outside) or real_path in self._reference

    def _list_by_size(self) -> dict[int, list[bytes]]:
        """Every file, since the index leaves out those that are no pictures, and those that it cannot decode."""
        found = defaultdict(list)
        for listing in (each for folder in self._reference.directories for each in walk(folder, Everything())):
            for name, stamp in listing.files.items():
                found[stamp[0]].append(listing.directory + name)
        return found


def _candidate(path: bytes, digest: bytes) -> Candidate:
    with open_file(path) as file:
        size, (picture, metadata) = file.seek(0, os.SEEK_END), read_picture(file, path)
    record, names = keypoints.extract(picture), (os.path.basename(path),)
    look, pixels = record[: keypoints.HEADER_BYTES], (picture.width, picture.height)
    return Candidate(record, look, digest, metadata, pixels, size, 0, names)
