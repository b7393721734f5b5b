"""The pictures of each content: its only one, its pages, or some of its frames."""

import json

import numpy as np

from lookalike.common.paths import Scope
from lookalike.media.metadata.facts import Metadata
from lookalike.media.picture import Region
from lookalike.ranking.rows import Ids
from lookalike.store.records import (
    DamagedValueError,
    DescriptorSet,
    parsed,
)
from lookalike.store.tables.sql import (
    BY_CONTENT,
    BY_DIRECTORY,
    BY_PICTURE,
    IN_RANGE,
    WITH_PICTURES,
    Sql,
    ranges,
)

_WITH_CONTENTS = "pictures CROSS JOIN contents ON contents.id = content_id"
_IS_FRAME = "pictures.id = ? AND kind = 'video'"


class Pictures(Sql):
    def count(self, described_for: DescriptorSet | None = None) -> int:
        table, column = (described_for.table, "picture_id") if described_for else ("pictures", "id")
        unused = f"SELECT count(*) FROM {table} WHERE {column} IN (SELECT picture_id FROM unused WHERE NOT collected)"
        return int(self.value(f"SELECT (SELECT count(*) FROM {table}) - ({unused})"))

    def in_scope(self, scope: Scope) -> Ids:
        """The pictures of each file in `scope`, so with repeats."""
        statement = f"SELECT pictures.id FROM {BY_DIRECTORY} {WITH_PICTURES} WHERE {IN_RANGE}"
        return np.concatenate([np.empty(0, np.int64), *(self.ids(statement, *each) for each in ranges(scope))])

    def unused(self) -> Ids:
        """Pictures that derived files may hold, but no entry has."""
        return self.ids("SELECT picture_id FROM unused")

    def size(self, picture_id: int) -> tuple[int, int]:
        size = self.sql("SELECT width, height FROM pictures WHERE id = ?", picture_id).fetchone()
        if not size:
            raise DamagedValueError("a descriptor has no picture")
        return size[0], size[1]

    def area(self, picture_id: int) -> Region:
        """The part that was described: all of it, unless a video has bars."""
        text = self.value(f"SELECT metadata FROM {_WITH_CONTENTS} WHERE {_IS_FRAME}", picture_id)
        return (text and parsed(Metadata, text).area) or (0, 0, *self.size(picture_id))

    def siblings(self, picture_id: int) -> list[int]:
        """All pictures of its content, in order."""
        content = "(SELECT content_id FROM pictures WHERE id = ?)"
        return sorted(self.ids(f"SELECT id FROM pictures WHERE content_id = {content}", picture_id).tolist())

    def video_of(self, picture_id: int) -> int | None:
        """Its content's id, if it is a frame of a video."""
        found: int | None = self.value(f"SELECT content_id FROM {_WITH_CONTENTS} WHERE {_IS_FRAME}", picture_id)
        return found

    def frame_times(self) -> dict[int, float]:
        return dict(self.sql("SELECT id, time FROM pictures WHERE time IS NOT NULL"))

    def first_of(self, digest: bytes) -> int | None:
        found: int | None = self.value(f"SELECT min(pictures.id) FROM {BY_CONTENT} WHERE hash = ?", digest)
        return found

    def by_directory(self, picture_ids: Ids) -> list[tuple[bytes, Ids]]:
        """Each directory that holds some of these pictures, with those."""
        chosen = "pictures.id IN (SELECT value FROM json_each(?)) AND path IS NOT NULL"
        statement = f"SELECT path, group_concat(pictures.id) FROM {BY_PICTURE} WHERE {chosen} GROUP BY directory_id"
        found = self.sql(statement, json.dumps(picture_ids.tolist()))
        return [(path, np.fromstring(text, np.int64, sep=",")) for path, text in found]

    def stale(self) -> Ids:
        """The first picture of each content whose metadata is to be read again."""
        return self.ids(
            "SELECT (SELECT min(id) FROM pictures WHERE content_id = contents.id) FROM contents WHERE is_stale"
        )
