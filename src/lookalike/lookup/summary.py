"""What an index holds as a whole."""

import os
from contextlib import suppress

from lookalike.common.paths import Scope, as_path
from lookalike.errors import StoreError, VocabularyError
from lookalike.matching import DEFAULT_POINTS
from lookalike.methods.registry import versions_of
from lookalike.methods.vocabulary import Vocabulary
from lookalike.results import IndexInfo
from lookalike.store.records import KEYPOINTS_ROLE, TEXT_ROLE, TEXT_THUMBNAIL_ROLE
from lookalike.store.store import Store
from lookalike.store.view import View


def info(store: Store, check: bool) -> IndexInfo:
    try:
        problems = (store.problems() or _changed_vocabularies(store)) if check else []
    except StoreError as error:
        problems = [str(error)]
    with store.read() as view:
        rows, keypoints, pictures = view.sets.search, view.sets.keypoints, view.pictures.count()
        described = {
            each.name if each == rows else each.role or each.name: view.pictures.count(each) for each in view.sets.all()
        }
        if thumbnails := view.sets.find(TEXT_THUMBNAIL_ROLE):
            seen = pictures - len(view.descriptors.lacking(view.sets.get(TEXT_ROLE), thumbnails))
            described |= {TEXT_ROLE: seen, TEXT_THUMBNAIL_ROLE: seen - described[TEXT_ROLE]}
        text = view.sets.find(TEXT_ROLE)
        folders, newest = [folder.path for folder in view.folders.all()], max(versions_of(rows.name), default=0)
        return IndexInfo(
            path=store.folder,
            format_version=view.value("PRAGMA main.user_version"),
            method=rows.name,
            method_version=rows.version,
            vocabulary=rows.vocabulary,
            model=rows.settings.model,
            model_digest=rows.settings.model_digest,
            keypoints=bool(keypoints.is_wanted),
            files=view.entries.count() - (items := view.entries.item_count()),
            items=items,
            pictures=pictures,
            pictures_without_keypoints=pictures - described[KEYPOINTS_ROLE],
            folders=list(map(as_path, folders)),
            offline_folders=[as_path(folder) for folder in folders if _is_offline(view, folder)],
            forgotten=sorted(map(as_path, view.folders.forgotten())),
            bytes_on_disk=store.bytes_on_disk(),
            sound=not problems,
            problems=problems,
            described=described,
            newer_version=newest if newest > rows.version else None,
            points=(keypoints.settings.points or DEFAULT_POINTS) if keypoints.is_wanted else None,
            text=bool(text and text.is_wanted),
            identity=view.value("SELECT value FROM settings WHERE name = 'identity'") or "",
            text_model=text.settings.model if text else None,
        )


def _changed_vocabularies(store: Store) -> list[str]:
    with store.read() as view:
        stored = {each.vocabulary: view.sets.vocabulary(each.vocabulary) for each in view.sets.all() if each.vocabulary}
    with suppress(VocabularyError):
        if all(Vocabulary.from_bytes(data, "").digest == digest for digest, data in stored.items()):
            return []
    return ["the vocabulary has changed since it was stored"]


def _is_offline(view: View, folder: bytes) -> bool:
    """It has entries, and none of their files is there."""
    directories = view.files.directories(Scope.of([folder]))
    present = ((path, each.id) for path, each in directories.items() if os.path.isdir(path))
    files = (path + name for path, directory_id in present for name in view.files.stamps_in(directory_id))
    return bool(directories) and not any(map(os.path.exists, files))
