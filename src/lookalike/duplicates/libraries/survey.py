"""Every file below some folders, and which of them have the same bytes."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence

from lookalike.common.paths import Scope, as_path
from lookalike.common.text import os_reason
from lookalike.common.threads import map_with_progress
from lookalike.errors import ArgumentError
from lookalike.files.moving import is_unfinished
from lookalike.files.reading import content_hash
from lookalike.files.stamps import Stamp
from lookalike.files.walk import Everything, walk
from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import StoredEntry


class Survey:
    """Of the folders that are asked about, and those of the reference. Where they nest, the nearest one counts."""

    def __init__(
        self,
        asked: Sequence[bytes],
        reference: Sequence[bytes],
        indexed: Sequence[StoredEntry],
        progress: ProgressCallback,
    ) -> None:
        if both := {*asked} & {*reference}:
            raise ArgumentError(f"{as_path(min(both))} cannot be compared with itself")
        self.reference = Scope.of(reference)
        outermost = Scope.of(asked).directories
        self.roots = [each for each in dict.fromkeys(asked) if each in outermost]
        """Of the asked folders, in the user's order."""
        self._nearest_first = sorted([*self.roots, *self.reference.directories], key=len, reverse=True)
        self.sizes: dict[bytes, int] = {}
        self.unread: dict[bytes, str] = {}
        """The files and folders that cannot be looked at, with the reason."""
        self.presumed: dict[bytes, bytes] = {}
        """The hash of each file that the index knows, or that may have an identical twin. `digest` is the proof."""
        self._digests: dict[bytes, bytes | None] = {}
        self._list({file.path: file for file in indexed}, progress)
        self.missing = [file for file in indexed if file.path not in self.sizes and not os.path.lexists(file.path)]
        """The index knows them, but they are gone or offline."""
        self.asked = sorted(filter(self.is_asked, self.sizes))
        self.unread |= {
            path: "it cannot be read: permission denied" for path in self.asked if not os.access(path, os.R_OK)
        }
        self._hash_those_of_one_size(progress)

    def root_of(self, path: bytes) -> bytes | None:
        return next(filter(path.startswith, self._nearest_first), None)

    def is_asked(self, path: bytes) -> bool:
        return self.root_of(path) in self.roots

    def digest(self, path: bytes) -> bytes | None:
        """From reading it in this call. If that fails, `unread` says why."""
        if path not in self._digests:
            try:
                with open(path, "rb") as file:
                    self._digests[path] = content_hash(file)
            except OSError as error:
                self.unread[path], self._digests[path] = f"it cannot be read: {os_reason(error)}", None
        return self._digests[path]

    def by_hash(self, *, asked: bool) -> dict[bytes, list[bytes]]:
        """The paths of one side, sorted."""
        found = defaultdict(list)
        for path in sorted(self.presumed):
            if self.is_asked(path) == asked:
                found[self.presumed[path]].append(path)
        return dict(found)

    def _list(self, indexed: dict[bytes, StoredEntry], progress: ProgressCallback) -> None:
        for root in self._nearest_first:
            for listing in (each for each in walk(root, Everything()) if self.root_of(each.directory) == root):
                directory = listing.directory
                self.unread |= listing.problems
                self.unread |= {directory + name: "it is in the cloud; download it first" for name in listing.in_cloud}
                for name, stamp in listing.files.items():
                    self._note(directory + name, stamp, indexed.get(directory + name))
                progress(Progress("scanning", len(self.sizes), 0))

    def _note(self, path: bytes, stamp: Stamp, entry: StoredEntry | None) -> None:
        if not stamp[0] and is_unfinished(path):
            return
        self.sizes[path := entry.path if entry else path] = stamp[0]  # One object for both saves memory.
        if entry and entry.stamp == stamp:
            self.presumed[path] = entry.hash

    def _hash_those_of_one_size(self, progress: ProgressCallback) -> None:
        counts, sought = Counter(self.sizes.values()), {self.sizes[path] for path in self.asked}
        paths = [path for path, size in self.sizes.items() if size in sought and counts[size] > 1]
        paths = [path for path in paths if path not in self.presumed]
        for path, digest in zip(paths, map_with_progress("reading", self.digest, paths, 16, progress), strict=True):
            if digest:
                self.presumed[path] = digest
