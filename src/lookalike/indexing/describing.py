"""What a worker does: read a batch, decode each picture once, and run every extractor on it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from lookalike.errors import PictureError
from lookalike.files.errors import UnknownFormatError, UnreachableError
from lookalike.indexing.extractors import ExtractorFor
from lookalike.media.stills import Place, Still
from lookalike.store.records import (
    DescribedPicture,
    DescriptorSet,
)

Result = TypeVar("Result", covariant=True)

_MOST_WAITING = 8


@dataclass(frozen=True)
class Failed:
    reason: str
    is_unreachable: bool = False
    """The failure says nothing about the picture, so an entry that it has may stay."""
    is_unknown_format: bool = False
    message: str = ""
    """The reason, with the file's name."""

    @classmethod
    def of(cls, error: PictureError) -> Self:
        return cls(error.reason, isinstance(error, UnreachableError), isinstance(error, UnknownFormatError), str(error))


class Describer:
    """Pictures wait for a batch, but not for so long that a video would be in memory whole."""

    def __init__(
        self, sets: Sequence[DescriptorSet], extractor_for: ExtractorFor, stop: threading.Event | None = None
    ) -> None:
        self.sets, self._extractor_for, self._stop = sets, extractor_for, stop
        self._waiting: list[tuple[Still, DescribedPicture]] = []

    @property
    def is_stopped(self) -> bool:
        return bool(self._stop and self._stop.is_set())

    def add(self, still: Still) -> DescribedPicture:
        """It has its descriptors after `finish`."""
        described = DescribedPicture(*still.size, {}, *still.place)
        self._waiting.append((still, described))
        if still.place != Place() and len(self._waiting) >= _MOST_WAITING:
            self.finish()
        return described

    def finish(self) -> None:
        waiting, self._waiting = self._waiting, []
        for of in self.sets if waiting else ():
            found = self._extractor_for(of).extract([still for still, _ in waiting])
            for (_, described), data in zip(waiting, found, strict=True):
                described.descriptors[of.id] = data


class Readable(Protocol[Result]):
    """Where some pictures come from: a file, its preview, an item, or a stored thumbnail."""

    @property
    def size(self) -> int:
        """In bytes, roughly."""

    def read(self, describer: Describer, /) -> Result:
        """Hand each picture to `describer`. Raises `PictureError` if there is none."""


def describe(sources: Sequence[Readable[Result]], describer: Describer) -> list[Result | Failed]:
    """One outcome for each, or none at all once the describer is stopped."""
    outcomes: list[Result | Failed] = []
    for source in sources:
        try:
            outcomes.append(source.read(describer))
        except PictureError as error:
            outcomes.append(Failed.of(error))
        if describer.is_stopped:
            return []
    describer.finish()
    return outcomes
