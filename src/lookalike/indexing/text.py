"""The rows for words. The model is slow, so they are made after all else, or a few at a time by a search.

A picture that cannot be reached is described from its stored thumbnail, in a second set. So the first set still
lacks it, and gets it once it is back.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lookalike.common.threads import ordered_map, worker_count
from lookalike.errors import PictureError
from lookalike.files.reading import content_hash, open_file
from lookalike.files.stamps import current_stamp
from lookalike.indexing import gaps
from lookalike.indexing.commit import write_in_turns
from lookalike.indexing.open_index import OpenIndex, set_of
from lookalike.indexing.workers import Workers
from lookalike.media.decode import DEFAULT_MAX_PIXELS, decode
from lookalike.media.picture import Pixels
from lookalike.media.stills import Place, Stills
from lookalike.methods.protocol import Method, checked_rows
from lookalike.ranking.rows import Ids, Rows
from lookalike.results import Progress, ProgressCallback
from lookalike.store.edit import Edit
from lookalike.store.records import TEXT_ROLE, TEXT_THUMBNAIL_ROLE, DescriptorSet, FilePicture
from lookalike.store.store import Store
from lookalike.store.view import View

STAGE = "describing for words"


class TextRow(NamedTuple):
    picture_id: int
    row: Rows
    role: str
    """Of the set that it belongs in."""


def store_wish(index: OpenIndex, wanted: bool) -> None:
    """Whether `add` describes every picture. Rows of another model than the one that the user has named then go."""
    with index.store.read() as view:
        stored = view.find_set(TEXT_ROLE)
    method = index.text_method(None if index.text_model_name else stored) if wanted else None
    with index.store.edit() as edit:
        stored = edit.find_set(TEXT_ROLE)
        if method and not (stored := _set_for(edit, TEXT_ROLE, method)):
            for other in filter(None, map(edit.find_set, (TEXT_ROLE, TEXT_THUMBNAIL_ROLE))):
                edit.remove_set(other)
            stored = _set_for(edit, TEXT_ROLE, method)
        if stored:
            settings = set_of(method, TEXT_ROLE).settings if method else stored.settings
            if (stored.is_wanted, stored.settings) != (wanted, settings):
                edit.update_set(replace(stored, is_wanted=wanted, settings=settings))


def fill(index: OpenIndex, workers: int | None, executor: Executor | None, progress: ProgressCallback) -> None:
    store = index.store
    with store.read() as view:
        stored = view.find_set(TEXT_ROLE)
    if not (stored and stored.is_wanted):
        return
    with Workers([stored], index.method, workers, executor) as describers:
        gaps.describe_missing(store, stored, describers, STAGE, progress)
    with store.read() as view:
        left = unseen(view)
        left = left[view.are_described(view.keypoints_set, left)]
    if len(left):
        method = index.text_method(stored)
        write_in_turns(
            store,
            describe(store, method, left, None if executor else workers),
            partial(write, method),
            lambda done: progress(Progress("describing thumbnails for words", done, len(left))),
        )


def unseen(view: View) -> Ids:
    """The pictures that the model has seen in no form."""
    return view.undescribed(*filter(None, map(view.find_set, (TEXT_ROLE, TEXT_THUMBNAIL_ROLE))))


def describe(store: Store, method: Method[Any], picture_ids: Ids, workers: int | None) -> Iterator[list[TextRow]]:
    """A few at a time. A picture with neither a file nor a thumbnail is left out."""

    def rows(batch: Sequence[int]) -> list[TextRow]:
        found = [(each, *picture) for each in batch if (picture := _best_pixels(store, each))]
        described = checked_rows(method, [pixels for _, pixels, _ in found]) if found else ()
        return [TextRow(each, row, role) for (each, _, role), row in zip(found, described, strict=True)]

    size = max(1, min(method.batch_size, len(picture_ids) // worker_count(workers)))
    batches = (picture_ids[start : start + size].tolist() for start in range(0, len(picture_ids), size))
    return ordered_map(rows, batches, workers)


def write(method: Method[Any], edit: Edit, found: TextRow) -> None:
    """Unless the index has taken another model meanwhile."""
    if _set_for(edit, TEXT_ROLE, method) and (of := _set_for(edit, found.role, method)):
        edit.put_descriptor(of.id, found.picture_id, found.row.tobytes())


def may_be_unchanged(file: FilePicture) -> bool:
    """A drive that is back may give other times. Only the hash tells for sure."""
    return (stamp := current_stamp(file.path)) is not None and stamp[0] == file.size


def _set_for(edit: Edit, role: str, method: Method[Any]) -> DescriptorSet | None:
    """It is made if there is none. None if it is another model's."""
    own = replace(set_of(method, role), is_wanted=False)
    stored = edit.find_set(role) or edit.add_set(own)
    return (
        stored if (stored.version, stored.settings.model_digest) == (own.version, own.settings.model_digest) else None
    )


def _best_pixels(store: Store, picture_id: int) -> tuple[Pixels, str] | None:
    from lookalike.matching.keypoints import unpack

    with store.read() as view:
        files, record = view.files_of(picture_id), view.descriptor(view.keypoints_set, picture_id)
    for file in files:
        if may_be_unchanged(file):
            try:
                with open_file(file.path, whole=file.time is None) as opened:
                    # A video is too large to hash for each of its frames.
                    is_trusted = file.time is not None and current_stamp(file.path) == file.stamp
                    if is_trusted or content_hash(opened) == file.hash:
                        limit = max(DEFAULT_MAX_PIXELS, file.width * file.height)
                        for still in list(Stills(opened, file.path, limit, [Place(file.page, file.time)])):
                            return still.picture.pixels, TEXT_ROLE
            except PictureError:
                continue
    return (decode(unpack(record).jpeg).pixels, TEXT_THUMBNAIL_ROLE) if record else None
