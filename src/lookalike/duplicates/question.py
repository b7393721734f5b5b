"""What one call of `duplicates` is about, as each of its steps needs it."""

from dataclasses import dataclass

from lookalike.common.paths import Scope
from lookalike.duplicates.contents import Contents
from lookalike.duplicates.findings import Findings
from lookalike.duplicates.judging import Judge
from lookalike.duplicates.presence import Presence, State
from lookalike.store.decisions import KeptApart
from lookalike.store.records import FilePicture


@dataclass(frozen=True)
class Question:
    contents: Contents
    presence: Presence
    findings: Findings
    apart: KeptApart
    reference: Scope | None
    """The folders of `against`."""
    least_score: float

    def judge(self) -> Judge:
        return Judge(self.findings, lambda candidate: self.presence.path_read(candidate.hash))

    def possible_firsts(self, number: int) -> list[FilePicture]:
        return [file for file in self.presence.files(number) if not self.reference or file.path in self.reference]

    def is_within_reach(self, number: int) -> bool:
        files = self.possible_firsts(number)
        return any(self.presence.state(file) is not State.OFFLINE for file in files)

    def hash(self, number: int) -> bytes:
        return self.contents.files[number][0].hash
