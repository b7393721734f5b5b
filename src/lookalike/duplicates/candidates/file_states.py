"""Which of the indexed files are there now, and still hold what the index says."""

import os
from collections.abc import Iterable
from enum import Enum, auto

from lookalike.common.paths import split
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.contents import Contents
from lookalike.errors import PictureError
from lookalike.files.reading import hash_file
from lookalike.files.stamps import current_stamp
from lookalike.files.volumes import Volumes
from lookalike.indexing.sync.evidence import Evidence
from lookalike.indexing.sync.rules import Rules
from lookalike.store.records import StoredEntry
from lookalike.store.view import View


class State(Enum):
    READ = auto()
    """Its bytes are those that were indexed."""
    UNREAD = auto()
    OFFLINE = auto()
    """Or it is an item."""
    GONE = auto()
    """Deleted, or it holds something else now."""


class FileStates:
    def __init__(self, contents: Contents, *, read: bool, reread: bool = True) -> None:
        """Without `reread`, a file that an earlier call has read is trusted for as long as its stamp is the same."""
        self._contents, self._read = contents, read
        self._earlier = contents.memory.read if contents.memory and read and not reread else None
        self._states: dict[int, State] = {}
        self._paths_read: dict[bytes, bytes] = {}

    def look_at(self, numbers: Iterable[int]) -> None:
        """To be called for each content before it is asked about."""
        every = (file for number in numbers for file in self._contents.files[number])
        files = [file for file in every if file.entry_id not in self._states]
        states = list(self._contents.each("reading", lambda _, file: self._look_at(file), files, 64))
        self._states.update((file.entry_id, state) for file, state in zip(files, states, strict=True))
        self._paths_read.update((file.hash, file.path) for file in files if self.state(file) is State.READ)
        if missing := [file for file in files if self.state(file) is State.OFFLINE and not file.is_item]:
            with self._contents.store.read() as view:
                self._states.update((file.entry_id, State.GONE) for file in deleted(view, missing))

    def state(self, file: StoredEntry) -> State:
        return self._states[file.entry_id]

    def files(self, number: int) -> list[StoredEntry]:
        """Those that are not gone."""
        return [file for file in self._contents.files[number] if self.state(file) is not State.GONE]

    def unchanged_path(self, candidate: Candidate) -> bytes | None:
        """A file to read the content from. One whose stamp is as it was is not hashed."""
        files = self._contents.files[self._contents.numbers[candidate.hash]] if self._read else []
        fresh = (file for file in files if file.is_unchanged() or state_of(file, True) is State.READ)
        return next((file.path for file in fresh), None)

    def path_read(self, candidate: Candidate) -> bytes | None:
        return self._paths_read.get(candidate.hash)

    def _look_at(self, file: StoredEntry) -> State:
        if self._earlier is None or not (stamp := current_stamp(file.path)):
            return state_of(file, self._read)
        if self._earlier.get(file.path) == (file.hash, stamp):
            return State.READ
        if (state := state_of(file, True)) is State.READ:
            self._earlier[file.path] = file.hash, stamp
        return state


def state_of(file: StoredEntry, read: bool) -> State:
    if file.is_item or not current_stamp(file.path):
        return State.OFFLINE
    try:
        return State.UNREAD if not read else State.READ if hash_file(file.path) == file.hash else State.GONE
    except PictureError:
        return State.UNREAD


def deleted(view: View, missing: list[StoredEntry]) -> list[StoredEntry]:
    """By the evidence that `add` asks for. An unchanged neighbour is the witness."""
    evidence = Evidence(view, Rules(view.folders.all(), set()), Volumes())
    for directory in {split(file.path)[0] for file in missing}:
        if (known := view.files.directory(directory)) and os.path.isdir(directory):
            entries = view.files.in_directory(known.id)
            if witness := next((each for each in entries if each.is_unchanged()), None):
                evidence.note_witness(directory, witness.inode_path)
    entries_at = ((file, view.files.at(file.path)) for file in missing)
    return [file for file, entry in entries_at if not entry or evidence.is_gone(entry.path, entry.inode_path)]
