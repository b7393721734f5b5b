"""Distinct bytes, each described once however many entries hold them."""

import json
from collections.abc import Sequence

from lookalike.media.metadata.facts import Metadata
from lookalike.ranking.rows import Ids
from lookalike.store.records import (
    Content,
    as_json,
)
from lookalike.store.schema import FACTS_CHECKSUM, FACTS_SET
from lookalike.store.tables.descriptors import DescriptorsEdit
from lookalike.store.tables.pictures import Pictures
from lookalike.store.tables.sets import Sets
from lookalike.store.tables.sql import (
    BY_CONTENT,
    Sql,
)

_TOLERATED_DEAD_ROWS = 64
_TOLERATED_DEAD_SHARE = 0.1


class Contents(Sql):
    def id_of(self, digest: bytes) -> int | None:
        found: int | None = self.value("SELECT id FROM contents WHERE hash = ?", digest)
        return found

    def most_pixels(self, digest: bytes) -> int | None:
        """Of a content's largest picture; None if there is no such content."""
        found: int | None = self.value(f"SELECT max(width * height) FROM {BY_CONTENT} WHERE hash = ?", digest)
        return found

    def known_sizes(self, sizes: Sequence[int]) -> Ids:
        """Those of `sizes` that some content has, previews aside."""
        is_preview = "EXISTS (SELECT 1 FROM entries WHERE content_id = contents.id AND is_provisional)"
        is_known = f"EXISTS (SELECT 1 FROM contents WHERE contents.size = value AND NOT {is_preview})"
        statement = f"SELECT value FROM json_each(?) WHERE {is_known}"
        return self.ids(statement, json.dumps(sizes))


class ContentsEdit(Contents):
    def put(self, content: Content) -> int:
        """Its id, whether or not it is new. Descriptors and pages that it lacked are added."""
        known: dict[tuple[int, float | None], int] = {}
        if content_id := self.id_of(content.hash):
            found = self.sql("SELECT id, ifnull(page, 0), time FROM pictures WHERE content_id = ?", content_id)
            known = {row[1:]: row[0] for row in found}
        else:
            content_id = self._insert(
                "contents VALUES (NULL, ?, ?, ?, 0, ?)",
                content.hash,
                content.size,
                as_json(content.metadata),
                content.kind,
            )
        count = len(known)
        for each in content.pictures:
            if (place := (each.page or 0, each.time)) not in known and not (count and content.kind == "video"):
                values = content_id, each.page, each.time, each.width, each.height
                known[place] = self._insert("pictures VALUES (NULL, ?, ?, ?, ?, ?)", *values)
            for set_id, data in each.descriptors.items() if place in known else ():
                DescriptorsEdit(self._connection).put(set_id, known[place], data)
        if count and len(known) > count:
            self.sql("UPDATE pictures SET page = ifnull(page, 0) WHERE content_id = ?", content_id)
            self.sql("UPDATE contents SET kind = ? WHERE id = ?", content.kind, content_id)
        if len(known) > count:
            self._note_checksums(content_id)
        return content_id

    def renew_metadata(self, digest: bytes, metadata: Metadata | None, size: tuple[int, int] | None = None) -> None:
        """None keeps what is stored."""
        content_id = self.id_of(digest)
        text = metadata and as_json(metadata)
        self.sql("UPDATE contents SET metadata = ifnull(?, metadata), is_stale = 0 WHERE id = ?", text, content_id)
        if size:
            self.sql("UPDATE pictures SET width = ?, height = ? WHERE content_id = ?", *size, content_id)
        self._note_checksums(content_id)

    def collect_unused(self) -> bool:
        """Delete the contents that no entry has. True if so many have gone that derived files start afresh."""
        if not (dead := self.value("SELECT count(*) FROM unused")):
            return False
        self.collect()
        alive = Pictures(self._connection).count()
        if dead <= min(alive, _TOLERATED_DEAD_ROWS + _TOLERATED_DEAD_SHARE * alive):
            return False
        self.sql("DELETE FROM unused")
        # Numbers must go on rising: readers tell by them whether a derived file is newer than their view.
        self.sql("DELETE FROM commits WHERE number < ?", self._insert("commits DEFAULT VALUES"))
        return True

    def collect(self, condition: str = "1") -> None:
        """Delete the unused pictures that meet `condition`, with their contents."""
        waiting = f"(SELECT picture_id FROM unused WHERE NOT collected AND {condition})"
        for table in (*(each.table for each in Sets(self._connection).all()), "checksums"):
            self.sql(f"DELETE FROM {table} WHERE picture_id IN {waiting}")
        self.sql(f"DELETE FROM contents WHERE id IN (SELECT content_id FROM pictures WHERE id IN {waiting})")
        self.sql(f"DELETE FROM pictures WHERE id IN {waiting}")
        self.sql(f"UPDATE unused SET collected = 1 WHERE picture_id IN {waiting}")

    def _note_checksums(self, content_id: int | None) -> None:
        pictures = f"{BY_CONTENT} WHERE contents.id = ?"
        self.sql(
            f"INSERT OR REPLACE INTO checksums SELECT pictures.id, {FACTS_SET}, {FACTS_CHECKSUM} FROM {pictures}",
            content_id,
        )
