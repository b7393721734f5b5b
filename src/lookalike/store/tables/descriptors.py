"""What each set holds for each picture."""

import json
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lookalike.ranking.rows import Ids
from lookalike.store.records import (
    DescriptorSet,
)
from lookalike.store.tables.sql import (
    Sql,
)


class Descriptors(Sql):
    def get(self, of: DescriptorSet, picture_id: int) -> bytes | None:
        data: bytes | None = self.value(f"SELECT data FROM {of.table} WHERE picture_id = ?", picture_id)
        return data

    def starts(self, of: DescriptorSet, length: int) -> Iterator[tuple[int, bytes]]:
        """Each picture that has a descriptor, with its first bytes."""
        return self.sql(f"SELECT picture_id, substr(data, 1, ?) FROM {of.table}", length)

    def after(self, of: DescriptorSet, last_id: int, batch: int) -> Iterator[list[tuple[int, bytes]]]:
        """Pictures with their descriptors, in the order of describing, `batch` at a time."""
        cursor = self.sql(f"SELECT picture_id, data FROM {of.table} WHERE id > ? ORDER BY id", last_id)
        while found := cursor.fetchmany(batch):
            yield found

    def last(self, of: DescriptorSet) -> tuple[int, int]:
        """Its id and its picture's; zeros if the set is empty."""
        return self.sql(f"SELECT id, picture_id FROM {of.table} ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)

    def lacking(self, *sets: DescriptorSet) -> Ids:
        """The pictures in use that all these sets lack."""
        tables = ["unused", *(each.table for each in sets)]
        return self.ids("SELECT id FROM pictures" + "".join(f" EXCEPT SELECT picture_id FROM {t}" for t in tables))

    def exist(self, of: DescriptorSet, picture_ids: Ids) -> NDArray[np.bool_]:
        chosen = f"SELECT value FROM json_each(?) WHERE value IN (SELECT picture_id FROM {of.table})"
        return np.isin(picture_ids, self.ids(chosen, json.dumps(picture_ids.tolist())))


class DescriptorsEdit(Descriptors):
    def put(self, set_id: int, picture_id: int, data: bytes) -> None:
        """Unless the picture has one, or has gone."""
        statement = f"INSERT OR IGNORE INTO descriptors_{set_id:d} SELECT NULL, id, ? FROM pictures WHERE id = ?"
        if self.sql(statement, data, picture_id).rowcount:
            self.sql("INSERT INTO checksums VALUES (?, ?, ?)", picture_id, set_id, zlib.crc32(data))
