"""Filling in what indexed pictures lack. One that is offline, or has changed since, is left for a later run."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from lookalike.common.threads import ordered_map
from lookalike.errors import PictureError
from lookalike.files.errors import UnreachableError
from lookalike.files.reading import open_file
from lookalike.files.stamps import current_stamp
from lookalike.indexing.commit import write_in_turns
from lookalike.indexing.task import Failed, Job
from lookalike.indexing.workers import Workers
from lookalike.media.decode import DEFAULT_MAX_PIXELS, read_metadata
from lookalike.media.metadata.facts import Metadata
from lookalike.media.stills import Place, has_pages
from lookalike.ranking.rows import Ids
from lookalike.results import Progress, ProgressCallback
from lookalike.store.edit import Edit
from lookalike.store.records import Content, DescriptorSet, FilePicture
from lookalike.store.store import Store
from lookalike.store.view import View

_Renewed = tuple[bytes, Metadata | None, tuple[int, int] | None]

_PICTURES_AT_ONCE = 64


def fill_set(store: Store, of: DescriptorSet, workers: Workers, progress: ProgressCallback) -> None:
    describe_missing(store, of, workers, of.role or of.method, progress)
    with store.edit() as edit:
        if not len(edit.undescribed(of)):
            edit.update_set(replace(of, may_have_gaps=False))


def describe_missing(store: Store, of: DescriptorSet, workers: Workers, stage: str, progress: ProgressCallback) -> None:
    with store.read() as view:
        missing = within_reach(view, view.undescribed(of))
    outcomes = workers.map(_jobs(store, missing))

    def write(edit: Edit, item: tuple[Job, Content | Failed]) -> None:
        if isinstance(content := item[1], Content) and edit.content_id(content.hash):
            edit.put_content(content)

    if len(missing):
        write_in_turns(store, outcomes, write, lambda done: progress(Progress(stage, done, len(missing))))


def renew(store: Store, describers: Workers, threads: int | None, progress: ProgressCallback) -> None:
    """After a migration: the facts, from headers alone, and the later pages of files that have some."""
    with store.read() as view:
        stale = within_reach(view, view.stale_picture_ids())
    paged: dict[Job, _Renewed] = {}

    def write_facts(edit: Edit, item: tuple[_Renewed, Job | None]) -> None:
        if item[1]:
            paged[item[1]] = item[0]
        else:
            edit.renew_metadata(*item[0])

    def write_pages(edit: Edit, item: tuple[Job, Content | Failed]) -> None:
        if isinstance(content := item[1], Content) and edit.content_id(content.hash):
            edit.put_content(content)
            edit.renew_metadata(*paged[item[0]])

    if len(stale):
        found = ordered_map(_read_headers, _unchanged_files(store, stale), threads)
        write_in_turns(store, found, write_facts, lambda done: progress(Progress("reading facts", done, len(stale))))
    if paged:
        found_pages = describers.map(paged)
        write_in_turns(
            store, found_pages, write_pages, lambda done: progress(Progress("reading pages", done, len(paged)))
        )


def within_reach(view: View, picture_ids: Ids) -> Ids:
    """Those that lie in a folder that is there."""
    found = [ids for directory, ids in view.directories_of(picture_ids) if os.path.isdir(directory)]
    return np.unique(np.concatenate([np.empty(0, np.int64), *found]))


def _unchanged_files(store: Store, picture_ids: Ids) -> Iterator[list[FilePicture]]:
    """One for each picture that has one."""
    for start in range(0, len(picture_ids), _PICTURES_AT_ONCE):
        with store.read() as view:
            choices = [view.files_of(each) for each in picture_ids[start : start + _PICTURES_AT_ONCE].tolist()]
        firsts = (next((file for file in files if current_stamp(file.path) == file.stamp), None) for files in choices)
        yield list(filter(None, firsts))


def _jobs(store: Store, picture_ids: Ids) -> Iterator[Job]:
    """Pictures of one file lie together."""
    files = (file for batch in _unchanged_files(store, picture_ids) for file in batch)
    for _, group in groupby(files, lambda file: file.path):
        first, *_ = same = list(group)
        places = tuple(Place(file.page, file.time) for file in same)
        yield Job(first.path, first.stamp, _limit(first, places != (Place(),)), places=places)


def _limit(file: FilePicture, may_have_larger: bool) -> int:
    return max(file.width * file.height, DEFAULT_MAX_PIXELS * may_have_larger)


def _read_headers(files: list[FilePicture]) -> list[tuple[_Renewed, Job | None]]:
    found: list[tuple[_Renewed, Job | None]] = []
    for each in files:
        try:
            with open_file(each.path, whole=False) as file:
                metadata, size = read_metadata(file, each.path, limit := _limit(each, True))
                job = Job(each.path, each.stamp, limit) if has_pages(file, metadata, limit) else None
                found.append(((each.hash, metadata, size), job))
        except UnreachableError:
            continue
        except PictureError:
            found.append(((each.hash, None, None), None))
    return found
