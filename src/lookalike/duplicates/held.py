"""The one rule: a file is held by another when nothing would be lost without it. In doubt it is not held.

A file is spare if it is held, and can be moved. `duplicates`, `tidy`, `new`, `merge`, `overlap`, `audit` and the page
all ask here.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from lookalike.common.paths import as_path
from lookalike.common.text import listed, os_reason
from lookalike.duplicates.annotations import lacking_from_file, lacking_from_sidecar
from lookalike.duplicates.verdict import Verdict
from lookalike.files.archives import member_at
from lookalike.files.attributes import users_attributes
from lookalike.files.companions import Companions
from lookalike.files.formats import is_video_name
from lookalike.media.metadata.annotations import Annotation

_PHOTO_LIBRARY = re.compile(rb"\.(photos?|ap)library[/\\]", re.IGNORECASE)


class Loss(NamedTuple):
    reason: str
    annotations: frozenset[Annotation] = frozenset()
    """If these are all that would be lost. Then a new sidecar can make up for it."""


def loss_without(path: bytes, holder: bytes, verdict: Verdict, companions: Companions, name: str) -> Loss | None:
    """None if `holder` holds `path`. Both were read just now, and `verdict` compares the holder with the file.

    `name` is what the reason calls the holder.
    """
    found = []
    try:
        for loss in _losses(path, holder, verdict, companions, name):
            if not loss.annotations:
                return loss
            found.append(loss)
    except OSError as error:
        return Loss(f"its tags or companion files cannot be read: {os_reason(error)}")
    return Loss(found[0].reason, frozenset().union(*(each.annotations for each in found))) if found else None


def why_not_movable(path: bytes, is_linked_to: bool, companions: Companions) -> str | None:
    """None unless moving it would break something, though nothing would be lost."""
    if member_at(path):
        return "it is inside an archive"
    if os.path.islink(path):
        return "it is a link"
    if is_linked_to:
        return "a link leads to it"
    if is_in_photo_library(path):
        return "it is inside a photo library, which only its own program may change"
    if owner := companions.owner_of(path):
        return f"it is the {'video of the Live Photo' if is_video_name(path) else 'mask of'} {as_path(owner).name}"
    return None


def is_in_photo_library(path: bytes) -> bool:
    return bool(_PHOTO_LIBRARY.search(os.path.realpath(path)))


def _losses(path: bytes, holder: bytes, verdict: Verdict, companions: Companions, name: str) -> Iterator[Loss]:
    yield from map(Loss, _in_pixels(verdict, name))

    # Everything else inside it.
    if (own := verdict.second.own) and (lacking := lacking_from_file(path, own, holder, companions)) != frozenset():
        yield Loss(f"it has {listed(own)} that {name} lacks", lacking or frozenset())

    # What the file system keeps for it.
    if attributes := users_attributes(path).items() - users_attributes(holder).items():
        yield Loss(f"it has the extended attribute {min(attributes)[0]}, which {name} lacks")

    # The files that belong to it.
    for companion in companions.of(path):
        if companions.match(companion, holder):
            continue
        is_sidecar = companion.path in companions.sidecars(path)
        if (lacking := lacking_from_sidecar(companion.path, holder, companions) if is_sidecar else None) != frozenset():
            reason = f"it has {companion.kind}, {as_path(companion.path).name}, that {name} lacks"
            yield Loss(reason, lacking or frozenset())


def _in_pixels(verdict: Verdict, name: str) -> Iterator[str]:
    if not verdict.is_confirmed:
        yield "the two were not compared in full"
    if verdict.second.damage:
        yield f"it is damaged: {verdict.second.damage}"
    if verdict.first.damage:
        yield f"{name} is damaged: {verdict.first.damage}"
    if verdict.difference:
        yield f"it differs by {verdict.difference}"
    if verdict.doubt:
        yield verdict.doubt
    if not verdict.second.is_derived:
        yield (
            f"{name} was made from it"
            if verdict.first.is_derived
            else f"it could not be shown to be a plain copy of {name}"
        )
