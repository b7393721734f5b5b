"""Files of a data set that were not indexed, and may hold pictures all the same: archives, shards, videos."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lookalike.common.paths import as_path
from lookalike.files.walk import walk
from lookalike.store.view import View

_HEAD_BYTES = 4096


def unread_files(view: View, roots: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each with the reason."""
    for root in roots:
        for listing in walk(os.fsencode(root)):
            for name in listing.in_cloud:
                yield as_path(listing.directory + name), "it is in the cloud, and was not downloaded"
            for path in (listing.directory + name for name in (*listing.others, *listing.files)):
                if not view.files.at(path) and _may_hold_pictures(path):
                    yield as_path(path), "it is of a kind that is not read, and may hold pictures"


def _may_hold_pictures(path: bytes) -> bool:
    """Anything does but text, such as labels and notes."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        return (b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff"))) or head.startswith(b"%PDF")
    return True
