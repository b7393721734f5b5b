"""Comparing the disk with the catalogue, by names, sizes and times alone. Nothing is changed or read."""

import logging
import os
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from lookalike.common.paths import Scope, as_directory, split
from lookalike.files.formats import is_worth_previewing
from lookalike.files.sidecar_names import SidecarNames
from lookalike.files.stamps import Stamp
from lookalike.files.volumes import InodePath, Volumes
from lookalike.indexing.sources import FileSource, decoders_digest
from lookalike.indexing.sync.evidence import Evidence
from lookalike.indexing.sync.rules import Rules
from lookalike.indexing.sync.scan import Scanned, scan
from lookalike.indexing.sync.targets import Targets
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.results import Progress, ProgressCallback
from lookalike.store.decisions import tidied_places
from lookalike.store.records import Directory, Failure, FileEntry
from lookalike.store.view import View

log = logging.getLogger(__name__)


class FilesToRead:
    """Files of one directory that are to be read. They are packed, since a run may have millions."""

    def __init__(self, directory: bytes, inode_path: InodePath, max_pixels: int, files: Mapping[bytes, Stamp]) -> None:
        self.directory, self._inode_path, self._max_pixels = directory, inode_path, max_pixels
        self._names, self.stamps = b"\0".join(files), np.array(list(files.values()), np.int64)

    def __iter__(self) -> Iterator[FileSource]:
        for name, stamp in zip(self._names.split(b"\0"), self.stamps, strict=True):
            yield FileSource(self.directory + name, tuple(stamp.tolist()), self._max_pixels, self._inode_path)


@dataclass
class Plan:
    to_read: list[FilesToRead] = field(default_factory=list)
    to_preview: list[FilesToRead] = field(default_factory=list)
    """Those of them that are new, and may have a thumbnail."""
    with_sidecars: list[bytes] = field(default_factory=list)
    """The directories that have or had any, or may have."""
    named: set[bytes] = field(default_factory=set)
    """Files that are pictures by the user's word."""
    unchanged: int = 0
    gone: list[FileEntry] = field(default_factory=list)
    offline: Counter[bytes] = field(default_factory=Counter)
    """How many entries of each directory stay although their files were not found."""
    in_cloud: int = 0
    passed_over: Counter[bytes] = field(default_factory=Counter)
    problems: dict[bytes, str] = field(default_factory=dict)
    outdated_failures: list[bytes] = field(default_factory=list)
    directory_inode_paths: dict[int, InodePath] = field(default_factory=dict)
    entry_inode_paths: dict[int, InodePath | None] = field(default_factory=dict)

    @property
    def read_count(self) -> int:
        return sum(len(each.stamps) for each in self.to_read)


def plan_changes(view: View, targets: Targets, max_pixels: int | None, progress: ProgressCallback) -> Plan:
    """`max_pixels` is for files outside the targets' folders."""
    rules, volumes = Rules(view.folders.all(), view.folders.forgotten() | tidied_places()), Volumes()
    folders, shallow, evidence = Scope.of(targets.folders), set(targets.shallow), Evidence(view, rules, volumes)
    named = (each.path for each in view.files.added_by_name())
    files = [*targets.files, *(path for path in named if path in folders or split(path)[0] in shallow)]
    failures, nearby = view.files.failures(folders, files), view.files.failures(Scope.of(shallow))
    failures |= {path: each for path, each in nearby.items() if split(path)[0] in shallow}
    planner = _Planner(view, rules, evidence, failures)
    unlisted, seen = view.files.directories(folders), 0
    for each in scan(folders, files, rules, volumes, targets.shallow):
        progress(Progress("scanning", seen := seen + len(each.listing.files), 0))
        planner.compare(each, max_pixels)
        if each.is_whole and each.listing.inode_path:
            unlisted.pop(each.listing.directory, None)
    plan = planner.finish(unlisted, set(files))
    log.info("%d files to read, %d unchanged, %d gone", plan.read_count, plan.unchanged, len(plan.gone))
    return plan


class _Planner:
    def __init__(self, view: View, rules: Rules, evidence: Evidence, failures: dict[bytes, Failure]) -> None:
        self._view, self._rules, self._evidence, self._failures = view, rules, evidence, failures
        self._plan, self._had_sidecars = Plan(), view.files.directories_with_sidecars()
        self._missing: list[FileEntry] = []
        self._left_behind: dict[bytes, dict[bytes, FileEntry]] = defaultdict(dict)
        for entry in view.files.left_behind():
            directory, name = split(entry.path)
            self._left_behind[directory][name] = entry
        self._provisional: dict[bytes, list[bytes]] = defaultdict(list)
        for directory, name in (split(entry.path) for entry in view.files.provisional()):
            self._provisional[directory].append(name)

    def compare(self, scanned: Scanned, max_pixels: int | None) -> None:
        listing, plan = scanned.listing, self._plan
        directory, files = listing.directory, listing.files
        plan.problems |= listing.problems
        plan.in_cloud += len(listing.in_cloud)
        plan.passed_over += Counter(
            os.path.splitext(name)[1].lower() for name in listing.others if name not in scanned.named
        )
        if scanned.is_whole and not listing.inode_path:
            return
        if listing.inode_path:
            self._evidence.note_listing(listing)
        if not scanned.is_whole or directory in self._had_sidecars or SidecarNames(listing.others):
            plan.with_sidecars.append(directory)
        known = self._view.files.directory(directory)
        stamps: dict[bytes, Stamp | None] = {**self._view.files.stamps_in(known.id)} if known else {}
        stamps.update(dict.fromkeys(self._provisional[directory]))  # None has a file read again.
        limit = (not scanned.is_whole and max_pixels) or self._rules.max_pixels(directory)
        if known and scanned.is_whole and limit < DEFAULT_MAX_PIXELS:
            stamps.update(dict.fromkeys(self._view.files.names_larger_than(known.id, limit)))
        changed = {} if stamps == files else {name: each for name, each in files.items() if stamps.get(name) != each}
        plan.unchanged += len(files) - len(changed)
        names = (name for name in sorted(changed) if self._must_be_read(scanned, name, limit, name in stamps))
        if wanted := {name: changed[name] for name in names}:
            plan.to_read.append(FilesToRead(directory, listing.inode_path, limit, wanted))
        new = ((name, stamp) for name, stamp in wanted.items() if name not in stamps)
        if previews := {name: stamp for name, stamp in new if is_worth_previewing(name, stamp[0])}:
            plan.to_preview.append(FilesToRead(directory, listing.inode_path, limit, previews))
        if known:
            absent = stamps.keys() - files.keys()
            entries = (
                [entry for entry in self._view.files.in_directory(known.id) if _name(entry) in absent] if absent else []
            )
            sought = (absent if scanned.is_whole else scanned.named) - {*listing.in_cloud}
            self._missing += [entry for entry in entries if _name(entry) in sought]
            if listing.inode_path:
                self._follow_inode_paths(scanned, known, entries, changed)

    def finish(self, unlisted: Mapping[bytes, Directory], named: set[bytes]) -> Plan:
        plan = self._plan
        unreadable = Scope.of(path for path in plan.problems if os.path.exists(path) or not os.path.islink(path))
        # Two cards may get the same marks, so the files of the one must never be witnesses for those of the other.
        apart = f"apart {secrets.token_hex(4)}"
        others = (entry for each in unlisted.values() for entry in self._view.files.in_directory(each.id))
        for entries in (self._missing, (entry for entry in others if entry.path not in named)):
            for entry in entries:
                if as_directory(entry.path) in unreadable:
                    continue
                if self._evidence.is_gone(entry.path, entry.inode_path) or self._evidence.is_left_out(entry.path):
                    plan.gone.append(entry)
                    continue
                directory = split(entry.path)[0]
                plan.offline[directory] += 1
                plan.problems.pop(entry.path, None)
                if self._evidence.may_be_mistaken(directory, entry.inode_path):
                    plan.entry_inode_paths[entry.id] = apart
        plan.outdated_failures, plan.named = list(self._failures), named
        return plan

    def _must_be_read(self, scanned: Scanned, name: bytes, limit: int, has_entry: bool) -> bool:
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

    def _follow_inode_paths(
        self, scanned: Scanned, known: Directory, absent: list[FileEntry], changed: Mapping[bytes, Stamp]
    ) -> None:
        """What was found takes the directory's present inode path. The rest keeps the one that it was last seen on."""
        listing, plan = scanned.listing, self._plan
        returned = {name: each for name, each in self._left_behind[listing.directory].items() if name in listing.files}
        plan.entry_inode_paths.update(dict.fromkeys(entry.id for entry in returned.values()))
        witnesses = [entry.inode_path for name, entry in returned.items() if name not in changed]
        if len(listing.files) - len(changed) > len(witnesses):
            witnesses.append(known.inode_path)
        for inode_path in set(witnesses):
            self._evidence.note_witness(listing.directory, inode_path)
        if listing.inode_path != known.inode_path:
            plan.directory_inode_paths[known.id] = listing.inode_path
            plan.entry_inode_paths.update((entry.id, entry.inode_path) for entry in absent)


def _name(entry: FileEntry) -> bytes:
    return os.path.basename(entry.path)
