"""What an index holds as a whole."""

import os

from lookalike.common.paths import Scope, as_path
from lookalike.errors import StoreError
from lookalike.matching import DEFAULT_POINTS
from lookalike.methods.registry import versions_of
from lookalike.results import IndexInfo
from lookalike.store.records import KEYPOINTS_ROLE, TEXT_ROLE, TEXT_THUMBNAIL_ROLE
from lookalike.store.store import Store
from lookalike.store.view import View


def info(store: Store, check: bool) -> IndexInfo:
    try:
        problems = store.problems() if check else []
    except StoreError as error:
        problems = [str(error)]
    with store.read() as view:
        rows, keypoints, pictures = view.search_set, view.keypoints_set, view.picture_count()
        described = {
            each.method if each == rows else each.role or each.method: view.picture_count(each) for each in view.sets()
        }
        if thumbnails := view.find_set(TEXT_THUMBNAIL_ROLE):
            seen = pictures - len(view.undescribed(view.set_for(TEXT_ROLE), thumbnails))
            described |= {TEXT_ROLE: seen, TEXT_THUMBNAIL_ROLE: seen - described[TEXT_ROLE]}
        text = view.find_set(TEXT_ROLE)
        folders, newest = [folder.path for folder in view.folders()], max(versions_of(rows.method), default=0)
        return IndexInfo(
            path=store.folder,
            format_version=view.value("PRAGMA main.user_version"),
            method=rows.method,
            method_version=rows.version,
            vocabulary=rows.vocabulary,
            model=rows.settings.model,
            model_digest=rows.settings.model_digest,
            keypoints=bool(keypoints.is_wanted),
            files=view.entry_count() - (items := view.item_count()),
            items=items,
            pictures=pictures,
            pictures_without_keypoints=pictures - described[KEYPOINTS_ROLE],
            folders=list(map(as_path, folders)),
            offline_folders=[as_path(folder) for folder in folders if _is_offline(view, folder)],
            forgotten=sorted(map(as_path, view.forgotten())),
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


def _is_offline(view: View, folder: bytes) -> bool:
    """It has entries, and none of their files is there."""
    directories = view.directories(Scope.of([folder]))
    present = ((path, each.id) for path, each in directories.items() if os.path.isdir(path))
    files = (path + name for path, directory_id in present for name in view.stamps_in(directory_id))
    return bool(directories) and not any(map(os.path.exists, files))
