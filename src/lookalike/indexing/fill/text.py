"""The rows for text search, of any indexed pictures. The model is slow, so a search may ask for only a few.

A picture that cannot be reached is described from its stored thumbnail, in a second set. So the first set still
lacks it, and gets it once it is back.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lookalike.errors import PictureError
from lookalike.files.reading import content_hash, open_file
from lookalike.files.stamps import current_stamp
from lookalike.indexing.describing import Describer, Failed
from lookalike.indexing.extractors import TextExtractor
from lookalike.indexing.fill.loop import Backlog
from lookalike.media.decode import DEFAULT_MAX_PIXELS, decode
from lookalike.media.stills import Place, Still, Stills
from lookalike.ranking.rows import Ids
from lookalike.store.records import TEXT_ROLE, TEXT_THUMBNAIL_ROLE, DescribedPicture, DescriptorSet, StoredEntry
from lookalike.store.store import Store
from lookalike.store.view import Edit, View

TEXT_STAGE = "describing for text search"


class TextRow(NamedTuple):
    picture: DescribedPicture
    role: str
    """Of the set that it belongs in."""

    @property
    def data(self) -> bytes:
        (data,) = self.picture.descriptors.values()
        return data


class StoredPicture(NamedTuple):
    """From its file, or else from its thumbnail."""

    store: Store
    picture_id: int
    size: int = 0

    def read(self, describer: Describer) -> TextRow:
        from lookalike.matching.keypoints import unpack

        with self.store.read() as view:
            files = view.entries.of_picture(self.picture_id)
            record = view.descriptors.get(view.sets.keypoints, self.picture_id)
        for file in filter(may_be_unchanged, files):
            with suppress(PictureError):
                for still in _stills_if_unchanged(file):
                    return TextRow(describer.add(Still.of(still.picture)), TEXT_ROLE)
        if not record:
            raise PictureError("it is offline or an item, and the index has no thumbnail of it")
        return TextRow(describer.add(Still.of(decode(unpack(record).jpeg))), TEXT_THUMBNAIL_ROLE)


class TextRows(Backlog):
    """Its sources hold the store, so they need workers in this process."""

    stage = "describing thumbnails for text search"

    def __init__(self, store: Store, extractor: TextExtractor, picture_ids: Ids) -> None:
        super().__init__(store, [extractor.new_set(TEXT_ROLE)], len(picture_ids))
        self._extractor, self._picture_ids = extractor, picture_ids

    def rounds(self) -> Iterator[Iterable[StoredPicture]]:
        yield self.sources(self._picture_ids)

    def sources(self, picture_ids: Ids) -> list[StoredPicture]:
        return [StoredPicture(self.store, each) for each in picture_ids.tolist()]

    def write(self, edit: Edit, source: StoredPicture, outcome: TextRow | Failed) -> None:
        """Unless the index has taken another model meanwhile."""
        if isinstance(outcome, Failed) or not text_set(edit, self._extractor, TEXT_ROLE):
            return
        if of := text_set(edit, self._extractor, outcome.role):
            edit.descriptors.put(of.id, source.picture_id, outcome.data)


def text_set(edit: Edit, extractor: TextExtractor, role: str) -> DescriptorSet | None:
    """It is made if there is none. None if it is another model's."""
    own = extractor.new_set(role)
    stored = edit.sets.find(role) or edit.sets.add(own)
    is_same = (stored.version, stored.settings.model_digest) == (own.version, own.settings.model_digest)
    return stored if is_same else None


def only_thumbnails_left(view: View) -> Ids:
    """The pictures that the model has seen in no form, and that have a thumbnail."""
    unseen = view.descriptors.lacking(*filter(None, map(view.sets.find, (TEXT_ROLE, TEXT_THUMBNAIL_ROLE))))
    return unseen[view.descriptors.exist(view.sets.keypoints, unseen)]


def may_be_unchanged(file: StoredEntry) -> bool:
    """A drive that is back may give other times. Only the hash tells for sure."""
    return (stamp := current_stamp(file.path)) is not None and stamp[0] == file.size


def _stills_if_unchanged(file: StoredEntry) -> list[Still]:
    with open_file(file.path, whole=not file.is_video) as opened:
        # A video is too large to hash for each of its frames.
        if not ((file.is_video and file.is_unchanged()) or content_hash(opened) == file.hash):
            return []
        limit = max(DEFAULT_MAX_PIXELS, file.width * file.height)
        return list(Stills(opened, file.path, limit, [Place(file.page, file.time)]))
