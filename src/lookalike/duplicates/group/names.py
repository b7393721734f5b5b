"""What file names say about which of two equal files is the copy."""

import os
import re
from collections.abc import Iterable

from lookalike.files.sidecar_names import EDIT_SUFFIX

_COPY = re.compile(rb"^copy (\(\d+\) )?of |[ _-]copy( \(?\d+\)?)?$|\(\d{1,3}\)$")
_EDIT = re.compile(EDIT_SUFFIX + rb"[ _(\d)-]*")


def copy_signs(name: bytes, others: Iterable[bytes]) -> int:
    """File managers add words to the name of a copy, in the user's language."""
    stem = _stem(name)
    adds_words = (
        stem.endswith(b" " + other) or stem.startswith(tuple(other + gap for gap in (b" ", b"_", b"-", b"(")))
        for other in map(_stem, others)
    )
    return bool(_COPY.search(stem)) + any(adds_words)


def is_named_as_edit(names: Iterable[bytes], originals: Iterable[bytes]) -> bool:
    """As Google Photos and Lightroom name theirs."""
    stems = [_stem(name) for name in originals]
    return any(own.startswith(stem) and _EDIT.fullmatch(own, len(stem)) for own in map(_stem, names) for stem in stems)


def _stem(name: bytes) -> bytes:
    return os.path.splitext(name)[0].lower()
