"""Filing pictures by the date on which they were taken."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import PurePath

from lookalike.errors import ArgumentError, LookalikeError
from lookalike.files.companions import Companions
from lookalike.files.formats import is_video_name
from lookalike.files.reading import open_file
from lookalike.media.decode import DEFAULT_MAX_PIXELS, read_metadata
from lookalike.media.metadata.sidecars import sidecar_dates
from lookalike.media.video.reader import open_video


def check_layout(layout: str) -> None:
    try:
        folder, later = (
            PurePath(datetime(year, year % 12 + 1, year % 28 + 1).strftime(layout)) for year in (2001, 2014)
        )
        if not folder.anchor and ".." not in folder.parts and folder != later and "\0" not in layout:
            return
    except (TypeError, ValueError):
        pass
    raise ArgumentError(f"a layout names folders below the library by a date, as %Y/%m does; got {layout!r:.60}")


def dated_folder(pictures: Iterable[bytes], companions: Companions, layout: str) -> bytes | None:
    """By the first of them that has a date."""
    taken = next(filter(None, (_taken(path, companions) for path in pictures)), None)
    return os.fsencode(PurePath(taken.strftime(layout))) if taken else None


def _taken(path: bytes, companions: Companions) -> datetime | None:
    own = None
    with suppress(LookalikeError), open_file(path, whole=False) as file:
        if is_video_name(path):
            with open_video(file, DEFAULT_MAX_PIXELS) as video:
                own = video.metadata.taken
        else:
            own = read_metadata(file, path, DEFAULT_MAX_PIXELS)[0].taken
    with suppress(OSError):
        return sidecar_dates(companions.sidecars(path)).taken(own)
    return own
