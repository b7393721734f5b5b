"""Which annotations of a copy its holder lacks, wherever and however each of the two records them."""

import os
from collections.abc import Collection, Set

from lookalike.files.companions import Companions
from lookalike.files.formats import is_video_name
from lookalike.media.codecs.containers import MOST_UNSTREAMED_BYTES
from lookalike.media.metadata.annotations import Annotation, annotations_in, uncovered
from lookalike.media.metadata.extra import Extra, kinds_of
from lookalike.media.metadata.segments import embedded_extras
from lookalike.media.metadata.sidecars import read_sidecar

Lacking = frozenset[Annotation] | None
"""None if the holder lacks something else too."""


def annotations_of(path: bytes, companions: Companions) -> set[Annotation]:
    """Inside the file, and in its sidecars. Like all here, it raises `OSError`."""
    sources = _inside(path), *map(read_sidecar, companions.sidecars(path))
    return {annotation for extras in sources for annotation in annotations_in(extras).values()}


def lacking_from_file(path: bytes, own_kinds: Collection[str], holder: bytes, companions: Companions) -> Lacking:
    """`own_kinds` are those that comparing the two found in `path` alone. Some of them show only in its pixels."""
    extras = _inside(path)
    own = extras - _inside(holder)
    return _lacking(own, extras, holder, companions) if {*own_kinds} <= {*kinds_of(own)} else None


def lacking_from_sidecar(sidecar: bytes, holder: bytes, companions: Companions) -> Lacking:
    """One without any annotation may be of a kind that is not understood."""
    if not annotations_in(extras := {*read_sidecar(sidecar)}):
        return None
    theirs = {extra for each in companions.sidecars(holder) for extra in read_sidecar(each)}
    return _lacking(extras - theirs, extras, holder, companions)


def _lacking(own: Set[Extra], every: Set[Extra], holder: bytes, companions: Companions) -> Lacking:
    understood = annotations_in(every)
    if not own <= understood.keys():
        return None
    return frozenset(uncovered(map(understood.__getitem__, own), annotations_of(holder, companions) if own else ()))


def _inside(path: bytes) -> set[Extra]:
    if is_video_name(path) or os.path.getsize(path) > MOST_UNSTREAMED_BYTES:
        return set()
    with open(path, "rb") as file:
        return {*embedded_extras(file.read())}
