"""The sets of descriptors that an index keeps, and their vocabularies."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from lookalike.common.lazy import lazy_property
from lookalike.store.records import (
    KEYPOINTS_ROLE,
    SEARCH_ROLE,
    DamagedValueError,
    DescriptorSet,
    SetSettings,
    as_json,
    parsed,
)
from lookalike.store.schema import descriptor_table
from lookalike.store.tables.pictures import Pictures
from lookalike.store.tables.sql import Sql


@lru_cache(64)
def _as_set(row: tuple[Any, ...]) -> DescriptorSet:
    return DescriptorSet(*row[:5], parsed(SetSettings, row[5]), *row[6:])  # type: ignore[call-arg]


class Sets(Sql):
    def all(self) -> list[DescriptorSet]:
        columns = "id, role, extractor, method, version, settings, vocabulary, is_wanted, may_have_gaps, file_stem"
        return list(map(_as_set, self.sql(f"SELECT {columns} FROM sets ORDER BY id")))

    def find(self, role: str) -> DescriptorSet | None:
        return next((each for each in self.all() if each.role == role), None)

    def get(self, role: str) -> DescriptorSet:
        if found := self.find(role):
            return found
        raise DamagedValueError("its settings are incomplete")

    @lazy_property
    def search(self) -> DescriptorSet:
        """An upgrade may put another in its place, so it holds for this view alone."""
        return self.get(SEARCH_ROLE)

    @lazy_property
    def keypoints(self) -> DescriptorSet:
        return self.get(KEYPOINTS_ROLE)

    def vocabulary(self, digest: str) -> bytes:
        data: bytes = self.value("SELECT data FROM vocabularies WHERE digest = ?", digest) or b""
        return data


class SetsEdit(Sets):
    def add(self, new: DescriptorSet, vocabulary: bytes | None = None) -> DescriptorSet:
        """An empty set, which gets its id here."""
        if vocabulary:
            self.sql("INSERT OR IGNORE INTO vocabularies VALUES (?, ?)", new.vocabulary, vocabulary)
        values = new.role, new.extractor, new.method, new.version, new.vocabulary
        set_id = self._insert("sets VALUES (NULL, ?, ?, ?, ?, '{}', ?, 0, 0, '')", *values)
        self.sql(descriptor_table(set_id))
        has_gaps = not new.is_wanted or Pictures(self._connection).count() > 0
        self.update(new := replace(new, id=set_id, may_have_gaps=has_gaps, file_stem=f"set-{set_id}"))
        return new

    def update(self, changed: DescriptorSet) -> None:
        values = as_json(changed.settings), changed.is_wanted, changed.may_have_gaps, changed.file_stem, changed.id
        self.sql("UPDATE sets SET settings = ?, is_wanted = ?, may_have_gaps = ?, file_stem = ? WHERE id = ?", *values)

    def promote(self, old: DescriptorSet, new: DescriptorSet) -> None:
        """`new` takes the role of `old`, which goes with all that it holds."""
        self.remove(old)
        self.sql("UPDATE sets SET role = ? WHERE id = ?", old.role, new.id)

    def remove(self, old: DescriptorSet) -> None:
        self.sql(f"DROP TABLE {old.table}")
        self.sql("DELETE FROM checksums WHERE set_id = ?", old.id)
        self.sql("DELETE FROM sets WHERE id = ?", old.id)
        self.sql("DELETE FROM vocabularies WHERE digest NOT IN (SELECT ifnull(vocabulary, '') FROM sets)")
