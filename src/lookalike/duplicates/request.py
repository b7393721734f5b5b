"""What one call of `duplicates` is about, as each of its steps needs it."""

from dataclasses import dataclass

from lookalike.common.paths import Scope
from lookalike.duplicates.candidates.contents import Contents
from lookalike.duplicates.candidates.file_states import FileStates, State
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.group.trees import Trees
from lookalike.store.decisions import KeptApart
from lookalike.store.records import StoredEntry


@dataclass(frozen=True)
class Request:
    contents: Contents
    file_states: FileStates
    cache: Cache
    trees: Trees
    apart: KeptApart
    kept: frozenset[bytes]
    """The files that `prefer` names."""
    reference: Scope | None
    """The folders of `against`."""
    least_score: float

    def possible_firsts(self, number: int) -> list[StoredEntry]:
        return [file for file in self.file_states.files(number) if not self.reference or file.path in self.reference]

    def is_within_reach(self, number: int) -> bool:
        files = self.possible_firsts(number)
        return any(self.file_states.state(file) is not State.OFFLINE for file in files)

    def hash(self, number: int) -> bytes:
        return self.contents.files[number][0].hash
