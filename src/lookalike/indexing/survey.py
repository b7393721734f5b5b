"""Comparing the disk with the catalogue, by names, sizes and times alone."""

import os
from collections import Counter
from typing import NamedTuple

from lookalike.common.paths import Scope, split
from lookalike.indexing.rules import Rules
from lookalike.indexing.targets import Targets
from lookalike.media import DEFAULT_MAX_PIXELS
from lookalike.common.text import os_reason
from lookalike.media.walk import Listing, Stamp, as_directory, is_vacant, stamp_of, walk
from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import Entry
from lookalike.store.view import View


class Change(NamedTuple):
    """A file that is new, or may have been edited."""

    path: bytes
    stamp: Stamp
    max_pixels: int


class Survey:
    """What a run has to do. Making one changes nothing."""

    def __init__(self, view: View, targets: Targets, max_pixels: int | None, progress: ProgressCallback) -> None:
        self.changes: dict[bytes, Change] = {}
        self.unchanged: Counter[bytes] = Counter()
        """By directory."""
        self.vanished: dict[bytes, Entry] = {}
        self.problems: dict[bytes, str] = {}
        self.new_mounts: dict[bytes, bool] = {}
        self._view, self._progress, self._files_seen = view, progress, 0
        self._folders = [folder.path for folder in view.folders()]
        self._rules = Rules(view.folders(), view.forgotten())
        self._mounts = view.mounts()
        self._named = {*targets.files}
        for root in Scope.of(targets.folders).directories:
            self._survey_tree(root)
        for path in sorted(self._named):
            self._survey_file(path, max_pixels or self._rules.max_pixels(path))

    def _survey_tree(self, root: bytes) -> None:
        directories = self._view.directories(Scope.of([root]))
        listed: set[bytes] = set()
        occupied: list[bytes] = []
        unknown: list[bytes] = []
        gone: list[Entry] = []
        roots = [folder for folder in self._folders if folder.startswith(root)]
        for start in roots:
            if start in listed:  # Otherwise it was added by name inside something that is left out.
                continue
            for listing in walk(os.path.normpath(start), self._rules.leave_out(start)):
                if listing.directory in listed:
                    continue
                listed.add(listing.directory)
                unknown += listing.unknown
                if not listing.is_bare or (listing.is_mount and listing.directory not in roots):
                    occupied.append(listing.directory)
                if os.path.lexists(start):
                    self.problems.update(listing.problems)
                gone += self._survey_directory(listing, directories.pop(listing.directory, None))
        for directory, directory_id in directories.items():
            gone += self._entries(directory, list(self._view.stamps_in(directory_id)))
        if gone:
            self._sort_out(gone, roots, occupied, unknown)

    def _survey_directory(self, listing: Listing, directory_id: int | None) -> list[Entry]:
        """Note the changes, and return the entries that the listing lacks."""
        directory, files = listing.directory, listing.files
        if listing.is_mount and directory not in self._mounts:
            self.new_mounts[directory] = os.path.islink(directory[:-1])
        self._files_seen += len(files)
        self._progress(Progress("scanning", self._files_seen, 0))
        known = {} if directory_id is None else self._view.stamps_in(directory_id)
        limit = self._rules.max_pixels(directory)
        if directory_id is not None and limit < DEFAULT_MAX_PIXELS:
            known.update(dict.fromkeys(self._view.names_larger_than(directory_id, limit), (-1, 0, 0)))
        changed = [] if known == files else sorted(name for name, stamp in files.items() if known.get(name) != stamp)
        for name in changed:
            self.changes[directory + name] = Change(directory + name, files[name], limit)
        self.unchanged[directory] += len(files) - len(changed)
        if self._named:
            self._named.difference_update(directory + name for name in files)
        return self._entries(directory, list(known.keys() - files.keys()))

    def _sort_out(self, gone: list[Entry], roots: list[bytes], occupied: list[bytes], unknown: list[bytes]) -> None:
        """Of the entries that were not found, keep those that may only be out of reach."""
        mounts = [path for path, is_link in self._mounts.items() if not is_link or os.path.lexists(path[:-1])]
        vacant = [
            drive
            for drive in (*roots, *mounts)
            if drive.startswith(roots[0]) and not any(path.startswith(drive) for path in occupied)
        ]
        out_of_reach = Scope.of([*unknown, *vacant])
        for entry in gone:
            if as_directory(entry.path) in out_of_reach:
                continue
            if entry.added_by_name and os.path.lexists(entry.path):
                self._named.add(entry.path)
            else:
                self.vanished[entry.path] = entry
            if not os.path.lexists(entry.path):
                self._named.discard(entry.path)

    def _survey_file(self, path: bytes, max_pixels: int) -> None:
        entry, directory = self._view.entry_at(path), split(path)[0]
        try:
            stamp = stamp_of(os.stat(path))
        except FileNotFoundError:
            if entry and not is_vacant(directory):
                self.vanished[path] = entry
            return
        except OSError as error:
            self.problems[path] = os_reason(error)
            return
        self.vanished.pop(path, None)
        if entry and entry.stamp == stamp:
            self.unchanged[directory] += 1
        else:
            self.changes[path] = Change(path, stamp, max_pixels)

    def _entries(self, directory: bytes, names: list[bytes]) -> list[Entry]:
        return [entry for name in names if (entry := self._view.entry_at(directory + name))]
