"""Reading a content's original for comparing."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO, NamedTuple

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.files.errors import UnreachableError
from lookalike.files.reading import content_hash, open_file
from lookalike.media.codecs.jpeg_damage import damage_in
from lookalike.media.codecs.pillow import Image
from lookalike.media.colour.srgb import SRGB, srgb_pixels
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.media.frames import inventory_of, read_frames
from lookalike.media.metadata.extra import Extra
from lookalike.media.picture import CheckedPicture, Picture

_UNKNOWN_STEP, _PALETTE_STEP = 60, 100
"""The mean JPEG step that errs as much as a poor WebP, AVIF or HEIC, and as a palette."""


class Page(NamedTuple):
    colours: Planes
    opacity: Planes | None
    extras: frozenset[Extra]


class Original:
    """One picture is kept in memory. Several are read anew each time."""

    def __init__(self, candidate: Candidate, path: bytes) -> None:
        self.candidate, self._path = candidate, path
        self._max_pixels = max(DEFAULT_MAX_PIXELS, candidate.pixel_count)
        self._is_checked = False
        with self._opened() as file:
            self.inventory = inventory_of(file, path, self._max_pixels)
            self._kept = list(self._pages(file)) if self.inventory.frames == 1 else []

    @property
    def step(self) -> float:
        """How coarsely it was saved, as a JPEG's mean quantisation step."""
        if self.inventory.has_palette:
            return _PALETTE_STEP
        return 0 if self.inventory.is_lossless else self.candidate.metadata.jpeg_step or _UNKNOWN_STEP

    @lazy_property
    def damage(self) -> str:
        """The decoders of the other formats refuse a file with errors."""
        is_jpeg = self.candidate.metadata.format == "JPEG"
        return damage_in(self.data(), is_checked=self._is_checked) if is_jpeg else ""

    def data(self) -> bytes:
        with self._opened() as file:
            file.seek(0)
            return file.read()

    def pages(self, *, in_srgb: bool = False) -> Generator[Page, None, None]:
        if self._kept:
            yield self._converted if in_srgb and self.inventory.colour_space != SRGB else self._kept[0]
            return
        with self._opened() as file:
            yield from self._pages(file)

    def first_page(self) -> Page:
        with closing(self.pages()) as pages:
            return next(pages)

    @lazy_property
    def _converted(self) -> Page:
        page = self._kept[0]
        pixels = srgb_pixels(Image.fromarray(page.colours.pixels), self.inventory.colour_space)
        return page._replace(colours=Planes(Picture(pixels, *page.colours.size)))

    def _pages(self, file: BinaryIO) -> Iterator[Page]:
        for frame in read_frames(file, self._path, self.inventory, self._max_pixels):
            self._is_checked = isinstance(frame.picture, CheckedPicture)
            opacity = Planes(frame.opacity) if frame.opacity else None
            yield Page(Planes(frame.picture, self.inventory.jpeg), opacity, frame.extras)

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        with open_file(self._path) as file:
            if content_hash(file) != self.candidate.hash:
                raise UnreachableError("the file has changed", os.fsdecode(self._path))
            yield file
