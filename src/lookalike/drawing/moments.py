"""Naming and showing the page or the second that a result is about."""

import os

from lookalike.files.formats import is_video_name
from lookalike.media.decode import decode
from lookalike.media.picture import DECODE_SIDE, Picture, Region, Source
from lookalike.results import Facts, GroupFile, Label


def place_of(result: Facts) -> str:
    """As a player or a viewer counts; empty where the whole file is meant."""
    if isinstance(result, GroupFile | Label) or (result.page is None and result.time is None):
        return ""
    if result.time is None:
        return f"page {(result.page or 0) + 1}"
    minutes, seconds = divmod(int(result.time), 60)
    return f"at {minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"at {minutes}:{seconds:02}"


def decode_shown(
    source: Source,
    side: int = DECODE_SIDE,
    page: int | None = None,
    time: float | None = None,
    region: Region | None = None,
) -> Picture:
    """Like `decode`, but a video needs no time: its first frame is shown."""
    if time is None and isinstance(source, str | os.PathLike) and is_video_name(os.fsencode(source)):
        time = 0
    return decode(source, side, region=region, page=page, time=time)
