"""Committing a run's results about once a second, and counting them."""

import time
from collections import Counter
from collections.abc import Collection

from lookalike.common.paths import Scope
from lookalike.indexing.survey import Change, Survey
from lookalike.indexing.task import Described, Failed
from lookalike.results import AddReport
from lookalike.store.edit import Edit
from lookalike.store.records import as_path
from lookalike.store.store import Store

_COMMIT_SECONDS = 1
_COMMIT_FILES = 5000

ContentId = int


class Ledger:
    """Files are committed whole. Entries are only dropped by `close`, so a failed run loses none."""

    def __init__(self, store: Store, survey: Survey, named: Collection[bytes], moved: Scope) -> None:
        self._store, self._survey, self._named, self._moved = store, survey, named, moved
        self.uncommitted: dict[bytes, Described] = {}
        """By content hash."""
        self._waiting: list[tuple[Change, Described | ContentId]] = []
        self._waiting_keypoints: list[tuple[ContentId, bytes]] = []
        self._committed_at = time.monotonic()
        self._counts: Counter[str] = Counter()
        self._unclaimed = Counter(entry.content_id for entry in survey.vanished.values())
        self._skipped = dict(survey.problems)
        self._spoilt: list[bytes] = []

    def record(self, change: Change, outcome: Described | Failed | ContentId) -> None:
        if isinstance(outcome, Described):
            self.uncommitted[outcome.content.hash] = outcome
        if not isinstance(outcome, Failed):
            self._waiting.append((change, outcome))
            return
        self._skipped[change.path] = outcome.reason
        if not outcome.is_unreachable:
            self._spoilt.append(change.path)

    def record_keypoints(self, content_id: ContentId, keypoints: bytes) -> None:
        self._waiting_keypoints.append((content_id, keypoints))

    def commit_if_due(self) -> None:
        if time.monotonic() - self._committed_at >= _COMMIT_SECONDS or len(self._waiting) >= _COMMIT_FILES:
            self.commit()
            self._store.catch_up()

    def commit(self) -> None:
        if self._waiting or self._waiting_keypoints:
            with self._store.edit() as edit:
                self._counts.update([self._write(edit, change, outcome) for change, outcome in self._waiting])
                for content_id, keypoints in self._waiting_keypoints:
                    edit.put_keypoints(content_id, keypoints)
            self._waiting, self._waiting_keypoints, self.uncommitted = [], [], {}
        self._committed_at = time.monotonic()

    def close(self) -> AddReport:
        self.commit()
        with self._store.edit() as edit:
            spoilt = [entry for path in self._spoilt if (entry := edit.entry_at(path))]
            for entry in (*self._survey.vanished.values(), *spoilt):
                edit.remove_file(entry.id)
            for named in filter(None, map(edit.entry_at, self._named)):
                edit.mark_added_by_name(named.id)
            for directory, is_link in self._survey.new_mounts.items():
                edit.put_mount(directory, is_link)
        counts = self._counts.copy()
        for directory, count in self._survey.unchanged.items():
            counts[self._state_of_same(directory)] += count
        return AddReport(
            added=counts["added"],
            updated=counts["updated"],
            moved=counts["moved"],
            unchanged=counts["unchanged"],
            removed=self._unclaimed.total() + len(spoilt),
            skipped=sorted((as_path(path), reason) for path, reason in self._skipped.items()),
        )

    def _write(self, edit: Edit, change: Change, outcome: Described | ContentId) -> str:
        """Returns how the file is counted."""
        content_id = edit.put_content(outcome.content) if isinstance(outcome, Described) else outcome
        if isinstance(outcome, Described) and outcome.keypoints is not None:
            edit.put_keypoints(content_id, outcome.keypoints)
        entry = edit.entry_at(change.path)
        if entry and entry.content_id == content_id:
            edit.restamp(entry.id, change.stamp)
            return self._state_of_same(change.path)
        if entry:
            edit.remove_file(entry.id)
        edit.put_file(change.path, change.stamp, content_id, bool(entry and entry.added_by_name))
        if entry:
            return "updated"
        if self._unclaimed[content_id]:
            self._unclaimed[content_id] -= 1
            return "moved"
        return "added"

    def _state_of_same(self, path: bytes) -> str:
        return "moved" if path in self._moved else "unchanged"
