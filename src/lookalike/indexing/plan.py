"""Step 2: comparing the disk with the catalogue, by names, sizes and times alone. Nothing is changed or read."""

import os
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lookalike.common.paths import Scope, as_directory, split
from lookalike.files.formats import is_heif_name
from lookalike.files.stamps import Stamp
from lookalike.files.volumes import Trail
from lookalike.indexing.evidence import Evidence
from lookalike.indexing.rules import Rules
from lookalike.indexing.scan import Scanned
from lookalike.indexing.task import Job, decoders_digest
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import Directory, Failure, FileEntry
from lookalike.store.view import View


class Jobs:
    """Files of one directory that are to be read. They are packed, since a run may have millions."""

    def __init__(self, directory: bytes, trail: Trail, max_pixels: int, files: Mapping[bytes, Stamp]) -> None:
        self._directory, self._trail, self._max_pixels = directory, trail, max_pixels
        self._names, self.stamps = b"\0".join(files), np.array(list(files.values()), np.int64)

    def __iter__(self) -> Iterator[Job]:
        for name, stamp in zip(self._names.split(b"\0"), self.stamps, strict=True):
            yield Job(self._directory + name, tuple(stamp.tolist()), self._max_pixels, self._trail)


@dataclass
class Plan:
    jobs: list[Jobs] = field(default_factory=list)
    previews: list[Jobs] = field(default_factory=list)
    """Those of the jobs that are new, and may have a thumbnail."""
    unchanged: int = 0
    gone: list[FileEntry] = field(default_factory=list)
    offline: Counter[bytes] = field(default_factory=Counter)
    """How many entries of each directory stay although their files were not found."""
    in_cloud: int = 0
    passed_over: Counter[bytes] = field(default_factory=Counter)
    problems: dict[bytes, str] = field(default_factory=dict)
    outdated_failures: list[bytes] = field(default_factory=list)
    directory_trails: dict[int, Trail] = field(default_factory=dict)
    entry_trails: dict[int, Trail | None] = field(default_factory=dict)

    @property
    def job_count(self) -> int:
        return sum(len(each.stamps) for each in self.jobs)


def make_plan(
    view: View,
    scanned: Iterable[Scanned],
    folders: Scope,
    files: Sequence[bytes],
    rules: Rules,
    evidence: Evidence,
    max_pixels: int | None,
    progress: ProgressCallback,
    shallow: Sequence[bytes] = (),
) -> Plan:
    """`folders`, `files` and `shallow` are what was scanned. `max_pixels` is for files outside those folders."""
    failures, listed = view.failures(folders, files), set(shallow)
    failures |= {path: each for path, each in view.failures(Scope.of(shallow)).items() if split(path)[0] in listed}
    planner = _Planner(view, rules, evidence, failures)
    unlisted, seen = view.directories(folders), 0
    for each in scanned:
        progress(Progress("scanning", seen := seen + len(each.listing.files), 0))
        planner.compare(each, max_pixels)
        if each.is_whole and each.listing.trail:
            unlisted.pop(each.listing.directory, None)
    return planner.finish(unlisted, set(files))


class _Planner:
    def __init__(self, view: View, rules: Rules, evidence: Evidence, failures: dict[bytes, Failure]) -> None:
        self._view, self._rules, self._evidence, self._failures = view, rules, evidence, failures
        self._plan = Plan()
        self._missing: list[FileEntry] = []
        self._left_behind: dict[bytes, dict[bytes, FileEntry]] = defaultdict(dict)
        for entry in view.entries_left_behind():
            directory, name = split(entry.path)
            self._left_behind[directory][name] = entry

    def compare(self, scanned: Scanned, max_pixels: int | None) -> None:
        listing, plan = scanned.listing, self._plan
        directory, files = listing.directory, listing.files
        plan.problems |= listing.problems
        plan.in_cloud += len(listing.in_cloud)
        plan.passed_over += Counter(
            os.path.splitext(name)[1].lower() for name in listing.others if name not in scanned.named
        )
        if scanned.is_whole and not listing.trail:
            return
        if listing.trail:
            self._evidence.note_listing(listing)
        known = self._view.directory(directory)
        stamps = self._view.stamps_in(known.id) if known else {}
        limit = (not scanned.is_whole and max_pixels) or self._rules.max_pixels(directory)
        if known and scanned.is_whole and limit < DEFAULT_MAX_PIXELS:
            stamps.update(dict.fromkeys(self._view.names_larger_than(known.id, limit), (-1, 0, 0)))
        changed = {} if stamps == files else {name: each for name, each in files.items() if stamps.get(name) != each}
        plan.unchanged += len(files) - len(changed)
        names = (name for name in sorted(changed) if self._is_job(scanned, name, limit, name in stamps))
        if jobs := {name: changed[name] for name in names}:
            plan.jobs.append(Jobs(directory, listing.trail, limit, jobs))
        if previews := {name: each for name, each in jobs.items() if is_heif_name(name) and name not in stamps}:
            plan.previews.append(Jobs(directory, listing.trail, limit, previews))
        if known:
            absent = stamps.keys() - files.keys()
            entries = [entry for entry in self._view.entries_in(known.id) if _name(entry) in absent] if absent else []
            sought = (absent if scanned.is_whole else scanned.named) - {*listing.in_cloud}
            self._missing += [entry for entry in entries if _name(entry) in sought]
            if listing.trail:
                self._follow_trails(scanned, known, entries, changed)

    def finish(self, unlisted: Mapping[bytes, Directory], named: set[bytes]) -> Plan:
        plan = self._plan
        unreadable = Scope.of(path for path in plan.problems if os.path.exists(path) or not os.path.islink(path))
        # Two cards may get the same marks, so the files of the one must never be witnesses for those of the other.
        apart = f"apart {secrets.token_hex(4)}"
        others = (entry for each in unlisted.values() for entry in self._view.entries_in(each.id))
        for entries in (self._missing, (entry for entry in others if entry.path not in named)):
            for entry in entries:
                if as_directory(entry.path) in unreadable:
                    continue
                if self._evidence.is_gone(entry.path, entry.trail) or self._evidence.is_left_out(entry.path):
                    plan.gone.append(entry)
                    continue
                directory = split(entry.path)[0]
                plan.offline[directory] += 1
                plan.problems.pop(entry.path, None)
                if self._evidence.may_be_mistaken(directory, entry.trail):
                    plan.entry_trails[entry.id] = apart
        plan.outdated_failures = list(self._failures)
        return plan

    def _is_job(self, scanned: Scanned, name: bytes, limit: int, has_entry: bool) -> bool:
        path, is_named = scanned.listing.directory + name, name in scanned.named
        failure = self._failures.get(path)
        is_same = failure and failure[:3] == (scanned.listing.files[name], limit, decoders_digest())
        if failure and is_same and not has_entry and (failure.reason or not is_named):
            del self._failures[path]
            if failure.reason:
                self._plan.problems[path] = failure.reason
            else:
                self._plan.passed_over[b""] += 1
            return False
        return has_entry or is_named or not self._rules.is_hard_link_to_forgotten(path)

    def _follow_trails(
        self, scanned: Scanned, known: Directory, absent: list[FileEntry], changed: Mapping[bytes, Stamp]
    ) -> None:
        """What was found takes the directory's present trail. The rest keeps the one that it was last seen on."""
        listing, plan = scanned.listing, self._plan
        returned = {name: each for name, each in self._left_behind[listing.directory].items() if name in listing.files}
        plan.entry_trails.update(dict.fromkeys(entry.id for entry in returned.values()))
        witnesses = [entry.trail for name, entry in returned.items() if name not in changed]
        if len(listing.files) - len(changed) > len(witnesses):
            witnesses.append(known.trail)
        for trail in set(witnesses):
            self._evidence.note_witness(listing.directory, trail)
        if listing.trail != known.trail:
            plan.directory_trails[known.id] = listing.trail
            plan.entry_trails.update((entry.id, entry.trail) for entry in absent)


def _name(entry: FileEntry) -> bytes:
    return os.path.basename(entry.path)
