"""Which pictures of a card or an old disk a library lacks. They are compared as they are read, and never indexed."""

import logging
import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lookalike.common.paths import Folders, Scope, UserPath, absolute, as_directory, as_path
from lookalike.common.text import counted
from lookalike.common.threads import worker_count
from lookalike.duplicates.candidate import Candidate
from lookalike.duplicates.contents import Contents
from lookalike.duplicates.findings import Findings
from lookalike.duplicates.judging import MOST_THREADS, Judge, estimate
from lookalike.duplicates.presence import State, state_of
from lookalike.errors import ArgumentError, PictureError, StoreError
from lookalike.files.moving import writable_folder
from lookalike.indexing.run import add
from lookalike.matching import keypoints
from lookalike.media.decode import read_picture
from lookalike.media.files import content_hash, open_file
from lookalike.media.walk import find_pictures, is_clutter
from lookalike.results import ProgressCallback
from lookalike.search.scope import Selection, resolve_scope
from lookalike.store.decisions import kept_apart
from lookalike.store.opening import OpenIndex
from lookalike.store.view import View
from lookalike.tidying.copying import copy_pictures

log = logging.getLogger(__name__)

_TRIED = 16  # Of the library's likeliest pictures, for each on the card.


def new(
    index: OpenIndex, folder: UserPath, against: Folders, copy_to: UserPath | None, progress: ProgressCallback
) -> list[Path]:
    root, paths, problems = find_pictures(folder)
    card, target = as_directory(os.fsencode(root)), None if copy_to is None else writable_folder(copy_to)
    if target and as_directory(target).startswith(card):
        raise ArgumentError(f"the folder to copy to must lie outside {root}")
    reference = _refreshed(index, against, card, progress)
    library = _Library(Contents(index.store, Selection(reference, None), None, progress), reference, card)
    paths = [path for path in paths if path not in reference]
    held = library.contents.each("comparing", library.holds, paths, 4, min(worker_count(), MOST_THREADS))
    lacking = [path for path, is_held in zip(paths, held, strict=True) if not is_held]
    for path, reason in problems.items():
        log.warning("counted as new, since it cannot be read: %s: %s", as_path(path), reason)
    if library.unreachable:
        log.warning(
            "not counted as copies, since they are out of reach: %s in the library",
            counted(len(library.unreachable), "file"),
        )
    _warn_of_other_files(card, set(paths), reference)
    if target:
        copy_pictures([(path, os.path.dirname(as_directory(target) + path[len(card) :])) for path in lacking], progress)
    return sorted(map(as_path, [*lacking, *problems]))


class _Library:
    def __init__(self, contents: Contents, reference: Scope, card: bytes) -> None:
        self.contents, self._reference, self._card = contents, reference, card
        self.unreachable: set[bytes] = set()
        self._numbers = {files[0].hash: number for number, files in enumerate(contents.files)}
        self._findings, self._apart = Findings(contents.store.folder, writable=False), kept_apart()
        self._path_read = cache(self._read)

    def holds(self, view: View, path: bytes) -> bool:
        try:
            with open_file(path) as file:
                if self._path_read(digest := content_hash(file)):
                    return True
                size, (picture, metadata) = file.tell(), read_picture(file, path)
        except PictureError as error:
            log.warning("counted as new, since it cannot be read: %s", error)
            return False
        record, names = keypoints.extract(picture), (os.path.basename(path),)
        theirs = Candidate(
            record, record[: keypoints.HEADER_BYTES], digest, metadata, (picture.width, picture.height), size, 0, names
        )
        judge = Judge(self._findings, lambda each: path if each is theirs else self._path_read(each.hash))
        for ours in self._likeliest(view, theirs):
            compared = judge.compare(ours, theirs)
            if compared and compared.is_confirmed and compared.reduces_to[0] and not compared.own[1]:
                return True
        return False

    def _likeliest(self, view: View, theirs: Candidate) -> Iterator[Candidate]:
        for number in self.contents.resembling(theirs.features)[:_TRIED].tolist():
            for twin in self.contents.twins(number)[:_TRIED]:
                ours = self.contents.candidate(view, twin)
                is_barred = ours.hash == theirs.hash or ours.hash in self._apart.get(theirs.hash, ())
                if not is_barred and ours.pixel_count >= theirs.pixel_count and estimate(ours, theirs):
                    yield ours

    def _read(self, digest: bytes) -> bytes | None:
        """A file of the library that holds this content now. A link to the card does not count."""
        for file in self.contents.files[self._numbers[digest]] if digest in self._numbers else ():
            real_path = os.path.realpath(file.path)
            if real_path.startswith(self._card) and real_path not in self._reference:
                continue
            if (state := state_of(file, read=True)) is State.READ:
                return file.path
            if state is not State.GONE:
                self.unreachable.add(file.path)
        return None


def _refreshed(index: OpenIndex, against: Folders, card: bytes, progress: ProgressCallback) -> Scope:
    with index.store.read() as view:
        reference = resolve_scope(view, against)
    if not reference or not reference.directories:
        raise ArgumentError("name the library to compare against")
    if card in reference:
        raise ArgumentError(f"{as_path(card)} is part of the library; `duplicates` compares folders within one")
    folders = [against] if isinstance(against, str | os.PathLike) else against
    try:
        if present := [folder for folder in folders if os.path.isdir(absolute(folder))]:
            add(index, present, (), None, None, None, progress)
    except StoreError as error:
        log.warning("the library is taken as it was last indexed: %s", error)
    return reference


def _warn_of_other_files(card: bytes, pictures: set[bytes], reference: Scope) -> None:
    """A card must not be wiped on the strength of an answer that says nothing of its videos."""
    others = Counter[str]()
    for folder, subfolders, names in os.walk(card):
        paths = (os.path.join(folder, name) for name in names if not name.startswith(b"."))
        others.update(
            as_path(path).suffix.lower() or "other" for path in paths if path not in pictures and path not in reference
        )
        subfolders[:] = [name for name in subfolders if not is_clutter(os.path.join(folder, name))]
    if others:
        log.warning(
            "not compared, since they are no pictures: %s",
            ", ".join(f"{n:,} {kind}" for kind, n in others.most_common()),
        )
