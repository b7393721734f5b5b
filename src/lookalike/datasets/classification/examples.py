"""The examples of each class, as a user gives them."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from blake3 import blake3

from lookalike.common.paths import UserPath, absolute, as_path, resolved
from lookalike.common.threads import ordered_map
from lookalike.errors import ArgumentError, PictureError
from lookalike.files.walk import is_clutter, list_pictures
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.examples import Query, Stored, as_queries, example_rows, resolve_example
from lookalike.media.picture import Picture
from lookalike.ranking.rows import Rows
from lookalike.results import Entry, Progress, ProgressCallback

log = logging.getLogger(__name__)

Examples = UserPath | Mapping[str, Query | Sequence[Query]]


class Given(NamedTuple):
    label: int
    query: Query
    is_named: bool
    """Otherwise it lay in a folder, and may be passed over."""


class Example(NamedTuple):
    label: int
    row: Rows
    picture_id: int | None
    """If the index holds it."""


def checked_classes(names: Sequence[object]) -> list[str]:
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise ArgumentError(f"a class needs a name, not {name!r:.40}")
    if len(distinct := list(dict.fromkeys(map(str, names)))) < 2:
        only = f"only {distinct[0]!r}" if distinct else "none"
        raise ArgumentError(f"sorting needs at least two classes, but there is {only}; add one for everything else")
    return distinct


def list_examples(examples: Examples) -> tuple[list[str], list[Given]]:
    by_class = examples if isinstance(examples, Mapping) else _class_folders(examples)
    classes, given = checked_classes(list(by_class)), []
    for label, pictures in enumerate(by_class.values()):
        for query in as_queries(pictures):
            if isinstance(query, str | os.PathLike) and os.path.isdir(absolute(query)):
                given += [Given(label, path, False) for path in list_pictures(query)]
            else:
                given.append(Given(label, query, True))
    _refuse_empty(classes, given)
    return classes, given


def describe_examples(
    index: OpenIndex, classes: Sequence[str], given: Sequence[Given], progress: ProgressCallback
) -> list[Example]:
    """Each distinct picture once."""

    def describe(each: Given) -> tuple[object, Example] | None:
        try:
            with index.store.read() as view:
                found = resolve_example(view, each.query)
                row = example_rows(index.store, view, index.method(view.sets.search), [found])[0]
        except PictureError as error:
            if each.is_named:
                raise
            log.warning("not used as an example: %s", error)
            return None
        identity = (
            blake3(np.ascontiguousarray(found.pixels).tobytes()).digest()
            if isinstance(found, Picture)
            else found.picture_id
        )
        return identity, Example(each.label, row, found.picture_id if isinstance(found, Stored) else None)

    firsts: dict[object, tuple[Given, Example]] = {}
    for done, (each, described) in enumerate(zip(given, ordered_map(describe, given), strict=True), 1):
        if described and (first := firsts.setdefault(described[0], (each, described[1]))[0]).label != each.label:
            places = " and ".join(f"{classes[one.label]!r} ({_name(one.query)})" for one in (first, each))
            raise ArgumentError(f"one picture is given for two classes: {places}")
        progress(Progress("reading examples", done, len(given)))
    _refuse_empty(classes, [each for each, _ in firsts.values()])
    return [example for _, example in firsts.values()]


def _class_folders(folder: UserPath) -> Mapping[str, Query]:
    if not os.path.isdir(root := resolved(folder)):
        raise ArgumentError(f"{as_path(root)} is not a folder of class folders")
    try:
        paths = [os.path.join(root, name) for name in sorted(os.listdir(root)) if not name.startswith(b".")]
    except OSError as error:
        raise ArgumentError(f"cannot read {as_path(root)}: {error.strerror}") from error
    return {as_path(path).name: as_path(path) for path in paths if os.path.isdir(path) and not is_clutter(path)}


def _refuse_empty(classes: Sequence[str], given: Sequence[Given]) -> None:
    if empty := set(range(len(classes))) - {each.label for each in given}:
        raise ArgumentError(f"the class {classes[min(empty)]!r} has no readable picture")


def _name(query: Query) -> str:
    if isinstance(query, Entry):
        return query.key
    return os.fspath(query) if isinstance(query, str | os.PathLike) else f"given as {type(query).__name__}"
