"""Which files of a card or an old disk a library lacks."""

import logging
import os
from collections import defaultdict

from lookalike.common.paths import Folders, Scope, UserPath, absolute, as_directory, as_path, resolved
from lookalike.common.text import counted, os_reason
from lookalike.common.threads import worker_count
from lookalike.duplicates.candidates.contents import Contents
from lookalike.duplicates.compare.pictures import MOST_THREADS
from lookalike.duplicates.held import why_not_held
from lookalike.duplicates.outside import ReferenceLibrary
from lookalike.duplicates.verdict import IDENTICAL
from lookalike.errors import ArgumentError, StoreError
from lookalike.files.companions import Companions
from lookalike.files.copying import copy_files
from lookalike.files.moving import writable_folder
from lookalike.files.reading import content_hash
from lookalike.files.walk import Everything, walk
from lookalike.indexing.add import add
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.selection import Selection, resolve_scope
from lookalike.results import NewFiles, ProgressCallback
from lookalike.store.view import View

log = logging.getLogger(__name__)


def new(
    index: OpenIndex, folder: UserPath, against: Folders, copy_to: UserPath | None, progress: ProgressCallback
) -> NewFiles:
    if not os.path.isdir(root := resolved(folder)):
        raise ArgumentError(f"{as_path(root)} is not a folder")
    card, target = as_directory(root), None if copy_to is None else writable_folder(copy_to)
    if target and as_directory(target).startswith(card):
        raise ArgumentError(f"the folder to copy to must lie outside {as_path(root)}")
    reference = _refreshed(index, against, card, progress)
    companions = Companions(Scope.of([card, *reference.directories]))
    contents = Contents(index.store, Selection(reference, None), None, progress)
    library, digests = ReferenceLibrary(contents, reference, card, companions), dict[bytes, bytes]()
    paths, unread = _files_on(card, reference)

    def why_lacking(view: View, path: bytes) -> str | None:
        try:
            with open(path, "rb") as file:
                digests[path] = content_hash(file)
            return library.why_lacking(view, path, digests[path])
        except OSError as error:
            unread[path] = f"it cannot be read: {os_reason(error)}"
            return None

    reasons = contents.each("comparing", why_lacking, paths, 4, min(worker_count(), MOST_THREADS))
    lacking = {path: reason for path, reason in zip(paths, reasons, strict=True) if reason}
    repeats = _repeats(lacking, digests, companions)
    for path in [path for path in lacking if path not in repeats]:
        for companion in (each.path for each in companions.of(path) if each.path in digests):
            repeats.pop(companion, None)
            lacking.setdefault(companion, f"it belongs to {as_path(path).name}, which is new")
    if library.unreachable:
        files = counted(len(library.unreachable), "file")
        log.warning("not counted as copies, since they are out of reach: %s in the library", files)
    if target:
        places = ((path, as_directory(target) + path[len(card) :]) for path in lacking if path not in repeats)
        copy_files([(path, os.path.dirname(place)) for path, place in places], progress)
    every = {as_path(path): reason for path, reason in (lacking | repeats | unread).items()}
    return NewFiles(every, sorted(map(as_path, unread)))


def _files_on(card: bytes, reference: Scope) -> tuple[list[bytes], dict[bytes, str]]:
    """Those that can be looked at; and the other files and folders, each with the reason."""
    paths, unread = list[bytes](), dict[bytes, str]()
    for listing in walk(card, Everything()):
        if listing.directory not in reference:
            paths += sorted(listing.directory + name for name in listing.files)
            unread |= listing.problems
            unread |= {listing.directory + name: "it is in the cloud; download it first" for name in listing.in_cloud}
    return paths, unread


def _repeats(lacking: dict[bytes, str], digests: dict[bytes, bytes], companions: Companions) -> dict[bytes, str]:
    """The new files that an identical one before them holds, each with the reason."""
    firsts, repeats = defaultdict[bytes, list[bytes]](list), {}
    for path in lacking:
        earlier = firsts[digests[path]]
        if holder := next((each for each in earlier if not why_not_held(path, each, IDENTICAL, companions, "")), None):
            repeats[path] = f"it has the same bytes as {as_path(holder)}, which is new; one copy is enough"
        else:
            earlier.append(path)
    return repeats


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
            add(index, present, progress)
    except StoreError as error:
        log.warning("the library is taken as it was last indexed: %s", error)
    return reference
