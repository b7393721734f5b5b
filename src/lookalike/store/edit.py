"""Changing the catalogue, within one transaction."""

import json
import time
import zlib
from dataclasses import replace

from lookalike.common.paths import Scope, split
from lookalike.files.stamps import Stamp
from lookalike.media.metadata.facts import Metadata
from lookalike.store.records import ITEMS, Content, DescriptorSet, Failure, Folder, as_json
from lookalike.store.schema import FACTS_CHECKSUM, FACTS_SET, descriptor_table
from lookalike.store.view import View, ranges

_TOLERATED_DEAD_ROWS = 64
_TOLERATED_DEAD_SHARE = 0.1


class Edit(View):
    def add_set(self, new: DescriptorSet, vocabulary: bytes | None = None) -> DescriptorSet:
        """An empty set, which gets its id here."""
        if vocabulary:
            self.sql("INSERT OR IGNORE INTO vocabularies VALUES (?, ?)", new.vocabulary, vocabulary)
        values = new.role, new.method, new.version, new.vocabulary
        set_id = self._insert("sets VALUES (NULL, ?, ?, ?, '{}', ?, 0, 0, '')", *values)
        self.sql(descriptor_table(set_id))
        has_gaps = not new.is_wanted or self.picture_count() > 0
        self.update_set(new := replace(new, id=set_id, may_have_gaps=has_gaps, file_stem=f"set-{set_id}"))
        return new

    def update_set(self, changed: DescriptorSet) -> None:
        values = as_json(changed.settings), changed.is_wanted, changed.may_have_gaps, changed.file_stem, changed.id
        self.sql("UPDATE sets SET settings = ?, is_wanted = ?, may_have_gaps = ?, file_stem = ? WHERE id = ?", *values)

    def replace_set(self, old: DescriptorSet, new: DescriptorSet) -> None:
        """`new` takes the role of `old`, which goes with all that it holds."""
        self.remove_set(old)
        self.sql("UPDATE sets SET role = ? WHERE id = ?", old.role, new.id)

    def remove_set(self, old: DescriptorSet) -> None:
        self.sql(f"DROP TABLE {old.table}")
        self.sql("DELETE FROM checksums WHERE set_id = ?", old.id)
        self.sql("DELETE FROM sets WHERE id = ?", old.id)
        self.sql("DELETE FROM vocabularies WHERE digest NOT IN (SELECT ifnull(vocabulary, '') FROM sets)")

    def put_folder(self, folder: Folder) -> None:
        exclude = None if folder.exclude is None else json.dumps(folder.exclude)
        self.sql("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", folder.path, exclude, folder.max_pixels)
        if folder.videos is not None:
            self.sql("INSERT OR REPLACE INTO settings VALUES ('videos ' || hex(?), ?)", folder.path, folder.videos)

    def remove_folder(self, path: bytes) -> None:
        """Its entries stay."""
        self.sql("DELETE FROM folders WHERE path = ?", path)
        self._drop_wishes_of_former_folders()

    def put_content(self, content: Content) -> int:
        """Its id, whether or not it is new. Descriptors and pages that it lacked are added."""
        known: dict[tuple[int, float | None], int] = {}
        if content_id := self.content_id(content.hash):
            found = self.sql("SELECT id, ifnull(page, 0), time FROM pictures WHERE content_id = ?", content_id)
            known = {row[1:]: row[0] for row in found}
        else:
            content_id = self._insert(
                "contents VALUES (NULL, ?, ?, ?, 0)", content.hash, content.size, as_json(content.metadata)
            )
        count = len(known)
        for each in content.pictures:
            if (place := (each.page or 0, each.time)) not in known and not (count and each.time is not None):
                values = content_id, each.page, each.time, each.width, each.height
                known[place] = self._insert("pictures VALUES (NULL, ?, ?, ?, ?, ?)", *values)
            for set_id, data in each.descriptors.items() if place in known else ():
                self.put_descriptor(set_id, known[place], data)
        if count and len(known) > count:
            self.sql("UPDATE pictures SET page = ifnull(page, 0) WHERE content_id = ?", content_id)
        if len(known) > count:
            self._note_checksums(content_id)
        return content_id

    def put_descriptor(self, set_id: int, picture_id: int, data: bytes) -> None:
        """Unless the picture has one, or has gone."""
        statement = f"INSERT OR IGNORE INTO descriptors_{set_id:d} SELECT NULL, id, ? FROM pictures WHERE id = ?"
        if self.sql(statement, data, picture_id).rowcount:
            self.sql("INSERT INTO checksums VALUES (?, ?, ?)", picture_id, set_id, zlib.crc32(data))

    def renew_metadata(self, digest: bytes, metadata: Metadata | None, size: tuple[int, int] | None = None) -> None:
        """None keeps what is stored."""
        content_id = self.content_id(digest)
        text = metadata and as_json(metadata)
        self.sql("UPDATE contents SET metadata = ifnull(?, metadata), is_stale = 0 WHERE id = ?", text, content_id)
        if size:
            self.sql("UPDATE pictures SET width = ?, height = ? WHERE content_id = ?", *size, content_id)
        self._note_checksums(content_id)

    def put_entry(self, path: bytes, trail: str, stamp: Stamp, content_id: int, added_by_name: bool) -> None:
        """Add a file that has no entry. `trail` is for its directory, if that is new."""
        directory, name = split(path)
        known = self.directory(directory)
        directory_id = known.id if known else self._insert("directories VALUES (NULL, ?, ?)", directory, trail)
        values = directory_id, name, *stamp, content_id, added_by_name
        self._insert("entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)", *values)

    def put_item(self, key: bytes, digest: bytes, attributes: str | None) -> None:
        self.remove_item(key)
        columns = "NULL, ?, ?, size, ?, 0, id, 0, NULL, ?"
        values = ITEMS, key, time.time_ns() // 1000, attributes, digest
        self.sql(f"INSERT INTO entries SELECT {columns} FROM contents WHERE hash = ?", *values)

    def remove_item(self, key: bytes) -> int:
        return self.sql("DELETE FROM entries WHERE directory_id = ? AND name = ?", ITEMS, key).rowcount

    def erase_item(self, key: bytes) -> int:
        """With its content, at once, unless another entry has that. A writer's unused contents are left to it."""
        if not (item := self.item(key)):
            return 0
        content_id = self.content_id(item.hash)
        self.remove_item(key)
        for (picture_id,) in self.sql("SELECT id FROM pictures WHERE content_id = ?", content_id).fetchall():
            self._collect(f"picture_id = {picture_id:d}")
        return 1

    def restamp(self, entry_id: int, stamp: Stamp) -> None:
        self.sql("UPDATE entries SET size = ?, modified = ?, changed = ? WHERE id = ?", *stamp, entry_id)

    def set_directory_trail(self, directory_id: int, trail: str) -> None:
        self.sql("UPDATE directories SET trail = ? WHERE id = ?", trail, directory_id)

    def set_entry_trail(self, entry_id: int, trail: str | None) -> None:
        """None makes it that of its directory."""
        self.sql("UPDATE entries SET trail = ? WHERE id = ?", trail, entry_id)

    def mark_added_by_name(self, entry_id: int) -> None:
        self.sql("UPDATE entries SET added_by_name = 1 WHERE id = ? AND NOT added_by_name", entry_id)

    def remove_entry(self, entry_id: int) -> None:
        self.sql("DELETE FROM entries WHERE id = ?", entry_id)

    def put_failure(self, path: bytes, failure: Failure) -> None:
        self.sql("INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?)", path, *failure.stamp, *failure[1:])

    def remove_failure(self, path: bytes) -> None:
        self.sql("DELETE FROM failures WHERE path = ?", path)

    def remove(self, path: bytes) -> int:
        """Drop all that is known at or below `path`, and return the number of entries that went."""
        scope = Scope.of([path])
        for table in ("folders", "forgotten", "failures"):
            self.sql(f"DELETE FROM {table} WHERE path >= ? AND path < ?", *ranges(scope)[0])
        self.remove_failure(path)
        self._drop_wishes_of_former_folders()
        directories = self.directories(scope).values()
        removed = sum(self.sql("DELETE FROM entries WHERE directory_id = ?", each.id).rowcount for each in directories)
        if entry := self.entry_at(path):
            self.remove_entry(entry.id)
            removed += 1
        return removed

    def keep_out(self, path: bytes) -> None:
        self.sql("INSERT OR IGNORE INTO forgotten VALUES (?)", path)

    def let_in(self, path: bytes) -> None:
        self.sql("DELETE FROM forgotten WHERE path = ?", path)

    def collect_unused(self) -> bool:
        """Delete the contents that no entry has. True if so many have gone that derived files start afresh."""
        if not (dead := self.value("SELECT count(*) FROM unused")):
            return False
        self._collect()
        alive = self.picture_count()
        if dead <= min(alive, _TOLERATED_DEAD_ROWS + _TOLERATED_DEAD_SHARE * alive):
            return False
        self.sql("DELETE FROM unused")
        # Numbers must go on rising: readers tell by them whether a derived file is newer than their view.
        self.sql("DELETE FROM commits WHERE number < ?", self._insert("commits DEFAULT VALUES"))
        return True

    def _collect(self, condition: str = "1") -> None:
        """Delete the unused pictures that meet `condition`, with their contents."""
        waiting = f"(SELECT picture_id FROM unused WHERE NOT collected AND {condition})"
        for table in (*(each.table for each in self.sets()), "checksums"):
            self.sql(f"DELETE FROM {table} WHERE picture_id IN {waiting}")
        self.sql(f"DELETE FROM contents WHERE id IN (SELECT content_id FROM pictures WHERE id IN {waiting})")
        self.sql(f"DELETE FROM pictures WHERE id IN {waiting}")
        self.sql(f"UPDATE unused SET collected = 1 WHERE picture_id IN {waiting}")

    def _drop_wishes_of_former_folders(self) -> None:
        self.sql(
            "DELETE FROM settings WHERE name LIKE 'videos %' AND substr(name, 8) NOT IN (SELECT hex(path) FROM folders)"
        )

    def _note_checksums(self, content_id: int | None) -> None:
        pictures = "contents CROSS JOIN pictures ON content_id = contents.id WHERE contents.id = ?"
        self.sql(
            f"INSERT OR REPLACE INTO checksums SELECT pictures.id, {FACTS_SET}, {FACTS_CHECKSUM} FROM {pictures}",
            content_id,
        )

    def _insert(self, target: str, *values: object) -> int:
        new_id = self.sql(f"INSERT INTO {target}", *values).lastrowid
        assert new_id is not None
        return new_id
