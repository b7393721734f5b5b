"""What an older format did not store: a file's facts, from its header alone, and its later pages."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lookalike.errors import PictureError
from lookalike.files.errors import UnreachableError
from lookalike.files.reading import open_file
from lookalike.indexing.describing import Describer, Failed
from lookalike.indexing.fill.gaps import unchanged_files, within_reach
from lookalike.indexing.fill.loop import Backlog
from lookalike.indexing.sources import FileSource
from lookalike.media.decode import DEFAULT_MAX_PIXELS, read_metadata
from lookalike.media.metadata.facts import Metadata
from lookalike.media.stills import has_pages
from lookalike.store.records import Content, DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import Edit


class _Renewed(NamedTuple):
    metadata: Metadata | None = None
    size: tuple[int, int] | None = None
    pages: Content | None = None


class _Header(NamedTuple):
    file: FileSource
    hash: bytes
    size: int = 0

    def read(self, describer: Describer) -> _Renewed:
        path, limit = self.file.path, self.file.max_pixels
        try:
            with open_file(path, whole=False) as file:
                metadata, size = read_metadata(file, path, limit)
                is_paged = has_pages(file, metadata, limit)
        except UnreachableError:
            raise
        except PictureError:  # Trying again would not help.
            return _Renewed()
        return _Renewed(metadata, size, self.file.read(describer) if is_paged else None)


class StaleFacts(Backlog):
    stage = "reading facts"

    def __init__(self, store: Store, sets: Sequence[DescriptorSet]) -> None:
        with store.read() as view:
            self._stale = within_reach(view, view.pictures.stale())
        super().__init__(store, sets, len(self._stale))

    def rounds(self) -> Iterator[Iterable[_Header]]:
        yield (
            _Header(FileSource(each.path, each.stamp, max(each.width * each.height, DEFAULT_MAX_PIXELS)), each.hash)
            for each in unchanged_files(self.store, self._stale)
        )

    def write(self, edit: Edit, source: _Header, outcome: _Renewed | Failed) -> None:
        if isinstance(outcome, Failed) or (outcome.pages and outcome.pages.hash != source.hash):
            return
        if outcome.pages:
            edit.contents.put(outcome.pages)
        edit.contents.renew_metadata(source.hash, outcome.metadata, outcome.size)
