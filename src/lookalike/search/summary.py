"""What an index holds as a whole."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Scope, path_order
from lookalike.errors import StoreError
from lookalike.media.walk import is_vacant
from lookalike.methods.protocol import Method
from lookalike.methods.ranking import take_rows
from lookalike.results import IndexInfo
from lookalike.store.records import as_path
from lookalike.store.store import Store


def descriptors(store: Store, method: Method[Any]) -> tuple[list[Path], NDArray[np.float32]]:
    with store.read() as view:
        entries = sorted(view.entries(), key=lambda entry: path_order(entry.path))
        table = store.rows.table(view)
    positions = table.positions(np.array([entry.content_id for entry in entries], np.int64))
    present = positions >= 0  # Another process may have collected a content since.
    paths = [as_path(entry.path) for entry, is_present in zip(entries, present, strict=True) if is_present]
    return paths, method.as_floats(take_rows(table.blocks, positions[present]))


def offline_folders(store: Store) -> list[Path]:
    """The added folders that are missing or empty, and whose entries are kept."""
    with store.read() as view:
        held = [folder.path for folder in view.folders() if view.has_files(Scope.of([folder.path]))]
    return [as_path(path) for path in held if is_vacant(path)]


def info(store: Store) -> IndexInfo:
    try:
        problems = store.problems()
    except StoreError as error:
        problems = [str(error)]
    with store.read() as view:
        settings = view.settings()
        return IndexInfo(
            path=store.folder,
            format_version=view.value("PRAGMA user_version"),
            method=settings.method,
            method_version=settings.method_version,
            vocabulary=settings.vocabulary_digest,
            model=settings.model,
            model_digest=settings.model_digest,
            keypoints=bool(settings.keypoints),
            files=view.file_count(),
            pictures=view.value("SELECT count(DISTINCT content_id) FROM files"),
            pictures_without_keypoints=len(view.content_ids_without_keypoints()),
            folders=[as_path(folder.path) for folder in view.folders()],
            offline_folders=offline_folders(store),
            forgotten=sorted(map(as_path, view.forgotten())),
            bytes_on_disk=_bytes_in(store.folder),
            sound=not problems,
            problems=problems,
        )


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.iterdir():
        with suppress(OSError):  # A writer may remove a derived file meanwhile.
            total += path.stat().st_size
    return total
