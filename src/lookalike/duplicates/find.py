"""Grouping the files that show the same picture."""

import os
from collections import defaultdict
from numbers import Real

from lookalike.common.paths import Folders, Scope, identity, path_order
from lookalike.duplicates.copy_search import CopySearch, groups_by_row
from lookalike.duplicates.grouping import Groups
from lookalike.errors import ArgumentError
from lookalike.matching.verification import BEST_COPY_SCORE
from lookalike.results import DuplicateGroup, GroupFile, ProgressCallback
from lookalike.search.facts import facts_of
from lookalike.search.scope import resolve_scope
from lookalike.store.records import FilePicture
from lookalike.store.store import Store


def duplicates(
    store: Store,
    *,
    within: Folders | None,
    against: Folders | None,
    min_score: float | None,
    progress: ProgressCallback,
) -> list[DuplicateGroup]:
    if min_score is not None and not (isinstance(min_score, Real) and 0 <= min_score <= 1):
        raise ArgumentError(f"min_score must be a number from 0 to 1, not {min_score!r}")
    files: dict[int, list[FilePicture]] = defaultdict(list)
    with store.read() as view:
        scope, reference = resolve_scope(view, within), resolve_scope(view, against)
        both = Scope.of(scope.directories + reference.directories) if scope and reference else scope
        for entry in view.files(both):
            files[entry.picture_id].append(entry)
    leaders, sought = set(files), set(files)
    if reference:
        leaders = {key for key, entries in files.items() if any(entry.path in reference for entry in entries)}
        sought = {key for key, entries in files.items() if any(entry.path not in reference for entry in entries)}
    copies: Groups = {}
    if (min_score or 0) <= BEST_COPY_SCORE:
        copies = CopySearch(store, files, progress).groups(leaders, sought, min_score or 0)
        copies |= groups_by_row(store, files, leaders)
    alone = leaders.difference(copies, *copies.values())
    groups = []
    for leader in (*copies, *alone):
        if leader in copies or len(files[leader]) > 1:
            groups.append(_as_group(files, leader, copies.get(leader, {}), reference))
    return sorted((group for group in groups if len(group.paths) > 1), key=lambda group: group.paths[0])


def _as_group(
    files: dict[int, list[FilePicture]], leader: int, members: dict[int, float], reference: Scope | None
) -> DuplicateGroup:
    scored = [(score, entry.path) for content, score in {leader: 1.0, **members}.items() for entry in files[content]]
    scored.sort(key=lambda item: (-item[0], _is_link(item[1]), path_order(item[1])))
    if reference:
        best = next(item for item in scored if item[1] in reference)
        target = os.path.realpath(best[1])  # A link in the folder is no copy of the file that it points to.
        scored = [best, *(item for item in scored if item[1] not in reference and item[1] != target)]
    scores = [score for score, _ in scored]
    by_path = {file.path: file for key in (leader, *members) for file in files[key]}
    seen, listed = set(), []
    for _, path in scored:
        is_link = os.path.islink(path) or (identity(path) or path) in seen
        seen.add(identity(path))
        listed.append(GroupFile(link=is_link, **facts_of(by_path[path])))
    return DuplicateGroup("identical" if scores[-1] == 1 else "copy", [file.path for file in listed], scores, listed)


def _is_link(path: bytes) -> bool:
    """The file is a link, or is reached through one."""
    return os.path.realpath(path) != path
