"""From the files that are to go, to what moves where, and what stays."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from lookalike.common.paths import Scope, as_directory, as_path, enclosing
from lookalike.common.text import os_reason
from lookalike.files.companions import Companions
from lookalike.files.moving import free_names
from lookalike.files.sidecar_names import new_xmp_name
from lookalike.media.metadata.annotations import Annotation
from lookalike.media.metadata.sidecars import compose_xmp
from lookalike.tidying.wishes import Wish


class Parcel(NamedTuple):
    """A file that moves."""

    source: bytes
    hash: bytes
    size: int
    reason: str
    kept: bytes | None
    """The file that holds it."""
    needs: Mapping[bytes, bytes]
    """The files that must stay for it to go, with their hashes."""
    target: bytes | None = None


class Step(NamedTuple):
    root: bytes
    parcels: list[Parcel]
    """A picture, then the companions that travel with it."""
    sidecar: bytes | None
    """The one that must be written first."""


class Plan(NamedTuple):
    steps: list[Step]
    left: dict[bytes, str]
    sidecars: dict[bytes, bytes]
    """What each new one holds, by its path."""


class Planner:
    def __init__(
        self,
        companions: Companions,
        added_folders: Sequence[bytes],
        target: bytes | None,
        only: Container[bytes] | None,
    ) -> None:
        self._companions, self._roots, self._target, self._only = companions, Scope.of(added_folders), target, only
        self._inside_target = Scope.of([target] if target else [])
        self._taken, self._gone = set[bytes](), set[bytes]()

    def plan(self, spare: Mapping[bytes, Wish], selected: Mapping[bytes, Wish]) -> Plan:
        """The spare files come first. One whose holder is itself leaving stays, unless it was selected too."""
        leaving = {path for path, wish in selected.items() if not any(self._hindrances(wish))}
        orphans = {path for path, wish in spare.items() if wish.stand_in and wish.stand_in.path in leaving}
        plan = Plan([], dict.fromkeys(orphans - selected.keys(), "the file that holds it is moving"), {})
        wishes, carried = (
            {path: spare[path] for path in spare if path not in orphans},
            defaultdict[bytes, set[Annotation]](set),
        )
        for wish in (*wishes.values(), *(selected[path] for path in selected if path not in wishes)):
            try:
                if hindrance := next(self._hindrances(wish), None):
                    plan.left[wish.path] = hindrance
                    continue
                plan.steps.append(step := self._step(wish))
                if step.sidecar:
                    carried[step.sidecar] |= wish.carried
            except OSError as error:
                plan.left[wish.path] = os_reason(error)
        plan.sidecars.update((path, compose_xmp(annotations) or b"") for path, annotations in carried.items())
        return plan

    def _hindrances(self, wish: Wish) -> Iterator[str]:
        """What keeps a file out of this very plan."""
        if self._only is not None and wish.path not in self._only:
            yield "it is not among the files to move"
        if os.path.realpath(wish.path) in self._inside_target:
            yield "it is in the target folder already"
        kept = wish.stand_in.path if wish.stand_in else None
        if kept and (kept in self._inside_target or os.path.realpath(kept) in self._inside_target):
            yield f"the copy to keep, {as_path(kept)}, is in the target folder"

    def _step(self, wish: Wish) -> Step:
        root = self._roots.around(wish.path) or next(enclosing(wish.path), b"")
        needs = {wish.stand_in.path: wish.stand_in.hash} if wish.stand_in else {}
        kept = wish.stand_in.path if wish.stand_in and wish.is_held else None
        needs |= {each: self._digest(each) for each in (self._companions.sidecars(kept) if kept else ())}
        picture = Parcel(wish.path, wish.hash, os.path.getsize(wish.path), wish.reason, kept, needs)
        parcels = [picture, *self._travelling(picture, root)]
        if self._target:
            places = [as_directory(self._target) + parcel.source[len(root) :] for parcel in parcels]
            names = free_names(places, self._taken)
            self._taken.update(name.lower() for name in names)
            parcels = [parcel._replace(target=name) for parcel, name in zip(parcels, names, strict=True)]
        self._gone.update(parcel.source for parcel in parcels)
        return Step(root, parcels, new_xmp_name(kept) if kept and wish.carried else None)

    def _travelling(self, picture: Parcel, root: bytes) -> Iterator[Parcel]:
        """Its companions go with it, except those that a file that stays may need."""
        companions, reason = self._companions, f"it belongs to {as_path(picture.source).name}"
        for companion in companions.of(picture.source):
            path, match = companion.path, companions.match(companion, picture.kept) if picture.kept else None
            if companion.entry or path in self._gone or not path.startswith(root) or os.path.islink(path):
                continue
            if any(owner != picture.source and owner not in self._gone for owner in companions.owners(path)):
                continue
            digest, size = self._digest(path), os.path.getsize(path)
            if not match:
                yield Parcel(path, digest, size, reason, picture.kept, picture.needs)
            elif not os.path.samefile(path, match.path):
                yield Parcel(path, digest, size, reason, match.path, {match.path: digest})

    def _digest(self, companion: bytes) -> bytes:
        """As it was when it was compared."""
        if not (digest := self._companions.digest(companion)):
            raise OSError(f"the companion file {as_path(companion).name} cannot be read")
        return digest
