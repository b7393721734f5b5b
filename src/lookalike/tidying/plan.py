"""From groups of duplicates to what moves where, and what stays."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from lookalike.common.paths import Scope, as_directory, as_path, enclosing
from lookalike.common.text import os_reason
from lookalike.duplicates.listing import Listed
from lookalike.files.companions import Sidecars, kind_of
from lookalike.files.moving import digest_of, free_names
from lookalike.results import Left
from lookalike.store.records import FilePicture

_PHOTO_LIBRARY = re.compile(rb"\.(photos?|ap)library[/\\]", re.IGNORECASE)


class Parcel(NamedTuple):
    """A file that moves, and the one that stays in its stead."""

    source: bytes
    hash: bytes
    size: int
    kept: bytes
    kept_hash: bytes
    target: bytes | None = None


class Step(NamedTuple):
    root: bytes
    parcels: list[Parcel]
    """A spare picture, then the sidecars that travel with it."""


class Plan(NamedTuple):
    steps: list[Step]
    left: list[Left]


class _MustStayError(Exception):
    pass


def make_plan(
    groups: Sequence[Listed],
    added_folders: Sequence[bytes],
    target: bytes | None,
    only: Container[bytes] | None,
    kept: Container[bytes],
) -> Plan:
    plan, sidecars, taken, gone = Plan([], []), Sidecars(), set[bytes](), set[bytes]()
    roots, inside_target = set(Scope.of(added_folders).directories), Scope.of([target] if target else [])
    for group, files in groups:
        for shown, file in zip(group.files[1:], files[1:], strict=True):
            try:
                if reason := next(_hindrances(file, files[0], inside_target), None) if shown.spare else shown.reason:
                    raise _MustStayError(reason)
                if file.path in kept:
                    raise _MustStayError("you chose to keep it")
                if only is not None and file.path not in only:
                    raise _MustStayError("it is not among the files to move")
                picture = Parcel(file.path, file.hash, file.size, files[0].path, files[0].hash)
                parcels = [picture, *_travelling(picture, sidecars, gone)]
            except (_MustStayError, OSError) as error:
                plan.left.append(
                    Left(as_path(file.path), os_reason(error) if isinstance(error, OSError) else str(error))
                )
                continue
            root = next((each for each in enclosing(file.path) if each in roots), next(enclosing(file.path)))
            if target:
                names = free_names([as_directory(target) + parcel.source[len(root) :] for parcel in parcels], taken)
                taken.update(name.lower() for name in names)
                parcels = [parcel._replace(target=name) for parcel, name in zip(parcels, names, strict=True)]
            gone.add(file.path)
            plan.steps.append(Step(root, parcels))
    return plan


def _hindrances(file: FilePicture, kept: FilePicture, inside_target: Scope) -> Iterator[str]:
    path = os.path.realpath(file.path)
    if _PHOTO_LIBRARY.search(path):
        yield "it is inside a photo library, which only its own program may change"
    if path in inside_target:
        yield "it is in the target folder already"
    if kept.path in inside_target or os.path.realpath(kept.path) in inside_target:
        yield f"the copy to keep, {as_path(kept.path)}, is in the target folder"


def _travelling(picture: Parcel, sidecars: Sidecars, gone: set[bytes]) -> Iterator[Parcel]:
    """Each of its sidecars must be there, byte for byte, beside the kept one. One that another picture needs stays."""
    if not (own := sidecars.of(picture.source)):
        return
    kept = {digest_of(path): path for path in sidecars.of(picture.kept)}
    for path in own:
        digest = digest_of(path)
        if not digest or digest not in kept:
            raise _MustStayError(f"it has {kind_of(path)}, {as_path(path).name}, that the kept one lacks")
        is_needed = any(owner != picture.source and owner not in gone for owner in sidecars.owners(path))
        if not is_needed and not os.path.islink(path) and not os.path.samefile(path, kept[digest]):
            yield Parcel(path, digest, os.path.getsize(path), kept[digest], digest)
