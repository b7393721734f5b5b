"""Writing what a run found into the entries, and counting it for the report."""

import logging
import os
from collections import Counter

from lookalike.common.paths import Scope, as_path, enclosing
from lookalike.files.formats import is_picture_name, is_video_name
from lookalike.indexing.describing import Failed
from lookalike.indexing.sources import FileSource, decoders_digest
from lookalike.indexing.sync.moves import finish_move
from lookalike.indexing.sync.plan import Plan
from lookalike.indexing.sync.targets import Targets
from lookalike.results import AddReport
from lookalike.store.records import (
    Content,
    Failure,
    FileEntry,
    Folder,
)
from lookalike.store.view import Edit

log = logging.getLogger(__name__)


class Recorder:
    """Entries go only in `finish`, so a run that fails loses none."""

    def __init__(self, targets: Targets, plan: Plan) -> None:
        self._targets, self._plan, self._named = targets, plan, set(targets.files)
        self._counts = Counter(unchanged=plan.unchanged)
        self._unclaimed = Counter(entry.content_id for entry in plan.gone)
        self._skipped = plan.problems | dict.fromkeys(targets.refused, "it is a video; `--videos` takes it")
        self._partial: dict[bytes, str] = {}
        self._spoilt: list[FileEntry] = []

    def begin(self, edit: Edit) -> None:
        for directory_id, inode_path in self._plan.directory_inode_paths.items():
            edit.files.set_directory_inode_path(directory_id, inode_path)
        for entry_id, own_inode_path in self._plan.entry_inode_paths.items():
            edit.files.set_own_inode_path(entry_id, own_inode_path)
        for path in self._plan.outdated_failures:
            edit.files.remove_failure(path)

    def record(self, edit: Edit, file: FileSource, outcome: Content | Failed | bytes) -> None:
        """Bytes are the hash of a content that the catalogue has."""
        if isinstance(outcome, Failed):
            self._write_failure(edit, file, outcome)
        elif content_id := edit.contents.put(outcome) if isinstance(outcome, Content) else edit.contents.id_of(outcome):
            self._counts[self._write_entry(edit, file, content_id)] += 1
            if isinstance(outcome, Content) and outcome.loss:
                self._partial[file.path] = outcome.loss
                log.warning("indexed in part: %s: %s", as_path(file.path), outcome.loss)
        else:
            self._skipped[file.path] = "an item with the same picture was deleted meanwhile; the next run takes it"

    def finish(self, edit: Edit) -> AddReport:
        counts = self._counts
        for entry in (*self._plan.gone, *self._spoilt):
            edit.files.remove(entry.id)
        counts["removed"] = self._unclaimed.total() + sum(not each.is_provisional for each in self._spoilt)
        for named in filter(None, map(edit.files.at, self._named)):
            edit.files.mark_added_by_name(named.id)
        for move in self._targets.moves:
            moved, removed = finish_move(edit, move)
            moved = min(moved, counts["added"])
            counts.update(added=-moved, moved=moved, removed=removed)
        if self._plan.gone:
            _drop_vanished_subfolders(edit, Scope.of(self._targets.folders))
        offline = {
            directory: count for directory, count in self._plan.offline.items() if edit.files.directory(directory)
        }
        return AddReport(
            added=counts["added"],
            updated=counts["updated"],
            moved=counts["moved"],
            unchanged=counts["unchanged"],
            removed=counts["removed"],
            skipped=sorted((as_path(path), reason) for path, reason in self._skipped.items()),
            offline=sum(offline.values()),
            offline_folders=list(map(as_path, Scope.of(offline).directories)),
            in_cloud=self._plan.in_cloud,
            passed_over={os.fsdecode(kind): count for kind, count in sorted(self._plan.passed_over.items())},
            partial=sorted((as_path(path), loss) for path, loss in self._partial.items()),
        )

    def _write_entry(self, edit: Edit, file: FileSource, content_id: int) -> str:
        """Returns how the file is counted."""
        entry = edit.files.at(file.path)
        if entry and entry.content_id == content_id:
            edit.files.restamp(entry.id, file.stamp)
            return "unchanged"
        if entry:
            edit.files.remove(entry.id)
        edit.files.put(
            file.path,
            file.inode_path,
            file.stamp,
            content_id,
            added_by_name=file.path in self._named or bool(entry and entry.added_by_name),
        )
        if entry and not entry.is_provisional:
            return "updated"
        if self._unclaimed[content_id]:
            self._unclaimed[content_id] -= 1
            return "moved"
        return "added"

    def _write_failure(self, edit: Edit, file: FileSource, failed: Failed) -> None:
        entry = edit.files.at(file.path)
        is_expected = is_picture_name(file.path) or is_video_name(file.path) or file.path in self._named
        is_worth_naming = is_expected or not failed.is_unknown_format
        if is_worth_naming or entry:
            self._skipped[file.path] = failed.reason
        else:
            self._plan.passed_over[b""] += 1
        if not failed.is_unreachable:
            reason = failed.reason if is_worth_naming else None
            edit.files.put_failure(file.path, Failure(file.stamp, file.max_pixels, decoders_digest(), reason))
            self._spoilt += [entry] if entry else []


def _drop_vanished_subfolders(edit: Edit, scanned: Scope) -> None:
    """An added folder inside another is part of it, and has no reason to outlive its files."""
    folders = {folder.path: folder for folder in edit.folders.all()}
    for path, folder in folders.items():
        is_inner = path in scanned and any(each in folders for each in list(enclosing(path))[1:])
        has_settings = folder != Folder(path)
        if is_inner and not has_settings and not os.path.lexists(path) and not edit.files.exist(Scope.of([path])):
            edit.folders.remove(path)
