"""From what the catalogue holds about a file to what a result tells."""

import os
from datetime import UTC, datetime, timedelta
from typing import Any

from lookalike.common.paths import as_path
from lookalike.files.stamps import is_offline
from lookalike.media.metadata.facts import Metadata
from lookalike.results import Entry
from lookalike.store.marks import Marks
from lookalike.store.records import StoredEntry, parsed

_EPOCH = datetime.fromtimestamp(0, UTC)


def facts_of(file: StoredEntry) -> dict[str, Any]:
    """The fields that every result has. Call it while a view is open, which names damage as such."""
    metadata: Metadata = parsed(Metadata, file.metadata)
    return {
        "path": None if file.is_item else as_path(file.path),
        "offline": not file.is_item and is_offline(file.path),
        "key": file.key.decode() if file.is_item else os.fsdecode(file.path),
        "width": file.width,
        "height": file.height,
        "bytes": file.size or None,
        "taken": file.taken(metadata),
        "camera": metadata.camera,
        "attributes": parsed(dict, file.attributes) if file.attributes else {},
        "page": file.page,
        "time": file.time,
    }


def as_entry(file: StoredEntry, marks: Marks | None = None) -> Entry:
    try:
        modified = _EPOCH + timedelta(microseconds=file.stamp[1])
    except OverflowError:
        modified = None
    mark = marks.of(file.path, file.hash) if marks else None
    return Entry(id=file.entry_id, hash=file.hash.hex(), modified=modified, mark=mark, **facts_of(file))
