"""What one call of `duplicates` is about, as each of its steps needs it."""

from dataclasses import dataclass

from lookalike.common.paths import Scope
from lookalike.duplicates.candidates.contents import Contents
from lookalike.duplicates.candidates.file_states import FileStates, State
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.group.trees import Trees
from lookalike.store.decisions import KeptApart
from lookalike.store.marks import Marks
from lookalike.store.records import StoredEntry


@dataclass(frozen=True)
class Request:
    contents: Contents
    file_states: FileStates
    cache: Cache
    trees: Trees
    apart: KeptApart
    kept: frozenset[bytes]
    """The files that `prefer` names, or that are marked to keep."""
    marks: Marks
    reference: Scope | None
    """The folders of `against`."""
    least_score: float

    def possible_firsts(self, number: int) -> list[StoredEntry]:
        files = (file for file in self.file_states.files(number) if not self.reference or file.path in self.reference)
        return [file for file in files if not self.is_rejected(file)]

    def is_rejected(self, file: StoredEntry) -> bool:
        """Such a file is on its way out, so it neither leads nor holds another."""
        return file.path not in self.kept and self.marks.of(file.path, file.hash) == "reject"

    def is_within_reach(self, number: int) -> bool:
        files = self.possible_firsts(number)
        return any(self.file_states.state(file) is not State.OFFLINE for file in files)

    def hash(self, number: int) -> bytes:
        return self.contents.files[number][0].hash
