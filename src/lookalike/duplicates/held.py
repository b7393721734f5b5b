"""The one rule: a file is held by another when nothing would be lost without it. In doubt it is not held.

A file is spare if it is held, and can be moved. `duplicates`, `tidy`, `new`, `audit` and the page all ask here.
"""

import os
import re
from collections.abc import Iterator

from lookalike.common.paths import as_path
from lookalike.common.text import listed, os_reason
from lookalike.duplicates.verdict import Verdict
from lookalike.files.attributes import users_attributes
from lookalike.files.companions import Companions
from lookalike.files.formats import is_video_name

_PHOTO_LIBRARY = re.compile(rb"\.(photos?|ap)library[/\\]", re.IGNORECASE)


def why_not_held(path: bytes, holder: bytes, verdict: Verdict, companions: Companions, name: str) -> str | None:
    """None if `holder` holds `path`. Both were read just now, and `verdict` compares the holder with the file.

    `name` is what the reason calls the holder.
    """
    try:
        return next(_losses(path, holder, verdict, companions, name), None)
    except OSError as error:
        return f"its tags or companion files cannot be read: {os_reason(error)}"


def why_not_movable(path: bytes, is_linked_to: bool, companions: Companions) -> str | None:
    """None unless moving it would break something, though nothing would be lost."""
    if os.path.islink(path):
        return "it is a link"
    if is_linked_to:
        return "a link leads to it"
    if _PHOTO_LIBRARY.search(os.path.realpath(path)):
        return "it is inside a photo library, which only its own program may change"
    if owner := companions.owner_of(path):
        return f"it is the {'video of the Live Photo' if is_video_name(path) else 'mask of'} {as_path(owner).name}"
    return None


def _losses(path: bytes, holder: bytes, verdict: Verdict, companions: Companions, name: str) -> Iterator[str]:
    # Its pixels.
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
        yield f"{name} was made from it" if verdict.first.is_derived else f"nothing shows that it was made from {name}"

    # Everything else inside it.
    if verdict.second.own:
        yield f"it has {listed(verdict.second.own)} that {name} lacks"

    # What the file system keeps for it.
    if own := users_attributes(path).items() - users_attributes(holder).items():
        yield f"it has the extended attribute {min(own)[0]}, which {name} lacks"

    # The files that belong to it.
    for companion in companions.of(path):
        if not companions.match(companion, holder):
            yield f"it has {companion.kind}, {as_path(companion.path).name}, that {name} lacks"
