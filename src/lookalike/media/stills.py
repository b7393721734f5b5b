"""The pictures of a file that go into the index: its one picture, its pages, or some of its frames."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import BinaryIO, NamedTuple

import numpy as np

from lookalike.errors import PictureError
from lookalike.files.errors import UnreachableError, decoder_errors
from lookalike.files.formats import Name, is_picture_name, is_video_name, video_container_of
from lookalike.media.codecs.containers import open_image, sniff
from lookalike.media.codecs.jpeg_damage import quick_damage
from lookalike.media.codecs.pillow import Image
from lookalike.media.decode import DEFAULT_MAX_PIXELS, read_page, read_picture
from lookalike.media.metadata.facts import Metadata
from lookalike.media.picture import ContentKind, Picture, SuspectPicture
from lookalike.media.video.canvas import Canvas
from lookalike.media.video.reader import Frame, Video, open_video
from lookalike.media.video.sampling import Sampler, is_plain
from lookalike.media.video.timeline import Moment, note, tiny_of

MOST_PAGES, MOST_ANIMATION_FRAMES, MOST_VIDEO_FRAMES = 500, 64, 4000

_PAGED_FORMATS = "TIFF", "GIF", "PNG", "WEBP", "AVIF"
_MOST_ANIMATION_PIXELS, _MOST_ANIMATION_LOOKS = 10**9, 5000
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_SECONDS_A_FRAME = 3.5  # What 200 kB a minute pays for.
_PACED_FRAMES = 1000
"""So many follow the change in a long video. The rest of `MOST_VIDEO_FRAMES` is for its cuts."""
_SHORTEST_SCENE = 1.5  # Seconds. With some room for where the glimpses fall, this finds each scene of two.
_MOST_SAVED = 3
_HEADROOM = 8  # Frames that a sampler can get ahead of its pace.
_WORK_A_SECOND = 8 * 1920 * 1080
"""The gap that may be left between key frames grows by a second for so many seconds × pixels of video."""
_GAPS = 1.2, 12
"""Phones put a key frame every second, and x264 at most every 250 frames."""


class Place(NamedTuple):
    page: int | None = None
    time: float | None = None


class Still(NamedTuple):
    picture: Picture
    """A video's is without its bars."""
    size: tuple[int, int]
    place: Place = Place()
    moments: Sequence[Moment] = ()
    """Of a video, from this frame up to the next that is kept."""
    is_damaged: bool = False

    @staticmethod
    def of(picture: Picture, page: int | None = None) -> "Still":
        return Still(picture, (picture.width, picture.height), Place(page))


def is_video(file: BinaryIO, name: Name) -> bool:
    encoded = os.fsencode(name)
    return not sniff(file) and (
        is_video_name(encoded) or (not is_picture_name(encoded) and bool(video_container_of(file)))
    )


def has_pages(file: BinaryIO, metadata: Metadata, max_pixels: int) -> bool:
    if metadata.format not in _PAGED_FORMATS:
        return False
    with open_image(file, max_pixels) as image:
        return _is_paged(image)


class Stills:
    """Read one at a time. `kind`, `metadata` and `loss` hold once all have been."""

    def __init__(
        self, file: BinaryIO, name: Name, max_pixels: int = DEFAULT_MAX_PIXELS, places: Sequence[Place] = ()
    ) -> None:
        """With `places`, those are read, and nothing is chosen."""
        self._file, self._name, self._max_pixels, self._places = file, name, max_pixels, places
        self.kind: ContentKind = "still"
        self.metadata = Metadata()
        self.loss: str | None = None
        """What could not be read."""

    def __iter__(self) -> Iterator[Still]:
        if is_video(self._file, self._name):
            self.kind = "video"
            yield from self._of_video()
            return
        first, self.metadata = read_picture(self._file, self._name, max_pixels=self._max_pixels)
        if self.metadata.format not in _PAGED_FORMATS:
            if self.metadata.format == "JPEG" and (
                damage := quick_damage(self._file, isinstance(first, SuspectPicture))
            ):
                self.loss = f"it is damaged: {damage}"
            yield Still.of(first)._replace(is_damaged=bool(self.loss))
            return
        with open_image(self._file, self._max_pixels) as image:
            if not _is_paged(image):
                yield Still.of(first)
                return
            self.kind = "pages" if image.format == "TIFF" else "animation"
            if not self._places or not all(place.page for place in self._places):
                yield Still.of(first, 0)
            try:
                yield from self._later_pages(image, first)
            except UnreachableError:
                raise
            except PictureError as error:
                self.loss = f"a page or frame, and all after it, could not be read: {error.reason}"

    def _later_pages(self, image: Image.Image, first: Picture) -> Iterator[Still]:
        if self._places:
            pages = sorted(place.page for place in self._places if place.page)
            yield from (Still.of(read_page(image, page, self._max_pixels), page) for page in pages)
        elif self.kind == "pages":
            yield from self._of_tiff(image)
        else:
            yield from self._of_animation(image, first)

    def _of_tiff(self, image: Image.Image) -> Iterator[Still]:
        for page in count(1):
            if not _can_seek(image, page):
                return
            if page == MOST_PAGES:
                self.loss = f"only its first {MOST_PAGES} pages are taken"
                return
            if not getattr(image, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                yield Still.of(read_page(image, page, self._max_pixels), page)

    def _of_animation(self, image: Image.Image, first: Picture) -> Iterator[Still]:
        with decoder_errors():
            total = getattr(image, "n_frames", 1)
        looks = min(total, _MOST_ANIMATION_LOOKS, 1 + _MOST_ANIMATION_PIXELS // (image.width * image.height))
        pace = 1 if looks <= MOST_ANIMATION_FRAMES else looks / (MOST_ANIMATION_FRAMES - _HEADROOM)
        sampler = Sampler(pace, most_saved=MOST_ANIMATION_FRAMES, memory=MOST_ANIMATION_FRAMES)
        sampler.keeps(first.pixels, 0)
        for page in range(1, looks):
            if sampler.keeps((picture := read_page(image, page, self._max_pixels)).pixels, page):
                yield Still.of(picture, page)
        if looks < total:
            self.loss = f"only its first {looks:,} frames are looked at"

    def _of_video(self) -> Iterator[Still]:
        with open_video(self._file, self._max_pixels) as video:
            canvas = Canvas(video)
        with open_video(self._file, self._max_pixels) as video:
            if self._places:
                yield from (
                    _frame(canvas, video, video.frame_at(time), time) for _, time in self._places if time is not None
                )
            else:
                yield from self._chosen_frames(video, canvas)
            self.metadata = replace(video.metadata, seconds=round(video.seconds_read, 3), area=canvas.area)

    def _chosen_frames(self, video: Video, canvas: Canvas) -> Iterator[Still]:
        seconds = video.stated_seconds
        pace = max(_SECONDS_A_FRAME, seconds / (_PACED_FRAMES - _HEADROOM))
        scene = max(_SHORTEST_SCENE, seconds / (MOST_VIDEO_FRAMES - _PACED_FRAMES))
        gap = float(np.clip((seconds or 60) * math.prod(canvas.size) / _WORK_A_SECOND, *_GAPS))
        gap = max(gap, seconds / _PACED_FRAMES)
        sampler = Sampler(pace, most_saved=_MOST_SAVED, memory=1, shortest_scene=scene)
        kept, plain, waiting, moments = 0, None, None, list[Moment]()
        for frame in video.glimpses(gap, min(gap / 4, scene)):
            still = _frame(canvas, video, frame, time := round(max(frame.time, 0), 3))
            if is_plain(still.picture.pixels):
                plain = plain or still
                continue
            if sampler.keeps(still.picture.pixels, frame.time):
                if (kept := kept + 1) > MOST_VIDEO_FRAMES:
                    self.loss = f"only its first {frame.time:,.0f} s are taken, which gave {MOST_VIDEO_FRAMES:,} frames"
                    break
                yield from [waiting._replace(moments=moments)] if waiting else ()
                waiting, moments = still, []
            note(moments, Moment(time, tiny_of(still.picture.pixels)))
        yield waiting._replace(moments=moments) if waiting else plain or _frame(canvas, video, video.frame_at(0), 0.0)
        if not self.loss and video.is_cut_off:
            self.loss = f"it is cut off after {video.seconds_read:,.1f} s"


def _frame(canvas: Canvas, video: Video, frame: Frame, time: float) -> Still:
    return Still(canvas.picture(video, frame), canvas.size, Place(time=time))


def _is_paged(image: Image.Image) -> bool:
    with decoder_errors():
        return bool(getattr(image, "is_animated", False))


def _can_seek(image: Image.Image, page: int) -> bool:
    with decoder_errors():
        try:
            image.seek(page)
        except EOFError:
            return False
    return True
