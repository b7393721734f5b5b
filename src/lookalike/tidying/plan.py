"""From groups of duplicates to what moves where, and what stays."""

import os
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from lookalike.common.paths import Scope, as_directory, as_path, enclosing
from lookalike.common.text import os_reason
from lookalike.duplicates.advise import Advice
from lookalike.files.companions import Companions
from lookalike.files.moving import digest_of, free_names
from lookalike.results import Left
from lookalike.store.records import StoredEntry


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
    """A spare picture, then the companions that travel with it."""


class Plan(NamedTuple):
    steps: list[Step]
    left: list[Left]


def make_plan(
    groups: Sequence[Advice], added_folders: Sequence[bytes], target: bytes | None, only: Container[bytes] | None
) -> Plan:
    plan, companions, taken, gone = Plan([], []), Companions(Scope.of(added_folders)), set[bytes](), set[bytes]()
    roots, inside_target = set(Scope.of(added_folders).directories), Scope.of([target] if target else [])
    for advice in groups:
        for shown, file, holder in list(zip(advice.group.files, advice.files, advice.holders, strict=True))[1:]:
            reason = next(_hindrances(file, holder, inside_target, only), None) if holder else shown.reason
            root = next((each for each in enclosing(file.path) if each in roots), next(enclosing(file.path), b""))
            if holder and not reason:
                picture = Parcel(file.path, file.hash, file.size, holder.path, holder.hash)
                try:
                    parcels = [picture, *_travelling(picture, root, companions, gone)]
                except OSError as error:
                    reason = os_reason(error)
            if reason:
                plan.left.append(Left(as_path(file.path), reason))
                continue
            if target:
                names = free_names([as_directory(target) + parcel.source[len(root) :] for parcel in parcels], taken)
                taken.update(name.lower() for name in names)
                parcels = [parcel._replace(target=name) for parcel, name in zip(parcels, names, strict=True)]
            gone.update(parcel.source for parcel in parcels)
            plan.steps.append(Step(root, parcels))
    return plan


def _hindrances(
    file: StoredEntry, holder: StoredEntry, inside_target: Scope, only: Container[bytes] | None
) -> Iterator[str]:
    """What keeps a spare file out of this very plan."""
    if only is not None and file.path not in only:
        yield "it is not among the files to move"
    if os.path.realpath(file.path) in inside_target:
        yield "it is in the target folder already"
    if holder.path in inside_target or os.path.realpath(holder.path) in inside_target:
        yield f"the copy to keep, {as_path(holder.path)}, is in the target folder"


def _travelling(picture: Parcel, root: bytes, companions: Companions, gone: set[bytes]) -> Iterator[Parcel]:
    """Its companions go with it, except those that a file that stays may need."""
    for companion in companions.of(picture.source):
        path, match, digest = companion.path, companions.match(companion, picture.kept), digest_of(companion.path)
        if not (match and digest):
            raise OSError(f"its companion, {as_path(path).name}, has changed")
        if companion.entry or path in gone or not path.startswith(root):
            continue
        is_needed = any(owner != picture.source and owner not in gone for owner in companions.owners(path))
        if not is_needed and not os.path.islink(path) and not os.path.samefile(path, match.path):
            yield Parcel(path, digest, os.path.getsize(path), match.path, digest)
