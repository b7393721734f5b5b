"""From format 1, where a content was also its one picture and its one row.

Ids stay, so derived files stay good. So does the table of keypoints, which is most of an index's bytes.
"""

import sqlite3

from lookalike.results import Progress, ProgressCallback
from lookalike.store.records import KEYPOINTS_ROLE, SEARCH_ROLE, UNKNOWN_INODE_PATH, UNKNOWN_MOUNT
from lookalike.store.schema import FACTS_CHECKSUM, FACTS_SET, TABLES, descriptor_table
from lookalike.store.scripts import run_script

_BATCH = 2000


def _setting(name: str) -> str:
    return f"(SELECT value FROM main.settings WHERE name = '{name}')"


_SET_SETTINGS = ", ".join(f"'{name}', {_setting(name)}" for name in ("row_dtype", "row_width", "model", "model_digest"))

# Each of today's tables, from the old ones. `{0}` is what comes before their names.
_SOURCES = {
    "directories (id, path, inode_path)": f"""
        SELECT id, path, CASE WHEN EXISTS (
            SELECT 1 FROM main.mounts WHERE NOT is_link AND mounts.path = substr(old.path, 1, length(mounts.path))
        ) THEN '{UNKNOWN_MOUNT}' ELSE '{UNKNOWN_INODE_PATH}' END FROM {{0}}directories AS old""",
    """entries (id, directory_id, name, size, modified, changed, content_id, added_by_name, inode_path, attributes,
        kind, is_provisional, sidecars, xmp_date, takeout_date)""": """
        SELECT *, NULL, NULL, 'file', 0, NULL, NULL, NULL FROM main.files""",
    "contents (id, hash, size, metadata, is_stale, kind)": "SELECT id, hash, size, origin, 1, 'still' FROM {0}contents",
    "pictures (id, content_id, page, time, width, height)": "SELECT id, id, NULL, NULL, width, height FROM {0}contents",
    "unused (picture_id, collected)": "SELECT * FROM {0}unused",
    "vocabularies (digest, data)": f"SELECT {_setting('vocabulary_digest')}, data FROM main.vocabulary",
    "sets (id, role, extractor, method, version, settings, vocabulary, is_wanted, may_have_gaps, file_stem)": f"""
        SELECT 1, '{SEARCH_ROLE}', 'method', {_setting("method")}, {_setting("method_version")},
            json_object({_SET_SETTINGS}), {_setting("vocabulary_digest")}, 1, 0, 'rows'
        UNION ALL SELECT 2, '{KEYPOINTS_ROLE}', 'keypoints', NULL, {_setting("keypoints_version")}, json_object(),
            NULL, {_setting("keypoints")}, {_setting("keypoints_missing")}, 'postings'""",
}

VIEWS = "".join(f"CREATE TEMP VIEW {table} AS {source.format('main.')};" for table, source in _SOURCES.items())
VIEWS += """
    CREATE TEMP VIEW descriptors_1 (id, picture_id, data) AS SELECT id, id, row FROM main.contents;
    CREATE TEMP VIEW descriptors_2 (id, picture_id, data) AS SELECT * FROM main.keypoints;
    CREATE TEMP VIEW folders AS SELECT *, NULL AS videos FROM main.folders;
    CREATE TEMP TABLE checksums (picture_id, set_id, value);
"""

_MAKE_ROOM = """
    DROP TRIGGER file_added;
    DROP TRIGGER file_removed;
    DROP INDEX contents_by_size;
    DROP INDEX unused_to_collect;
    DROP INDEX files_by_content;
    ALTER TABLE folders ADD COLUMN videos INTEGER;
    ALTER TABLE directories RENAME TO old_directories;
    ALTER TABLE contents RENAME TO old_contents;
    ALTER TABLE unused RENAME TO old_unused;
    ALTER TABLE keypoints RENAME TO descriptors_2;
    ALTER TABLE descriptors_2 RENAME COLUMN content_id TO picture_id;
"""
_CLEAR_AWAY = """
    DELETE FROM sqlite_sequence WHERE name IN ('entries', 'contents', 'pictures', 'descriptors_1');
    INSERT INTO sqlite_sequence SELECT 'entries', seq FROM sqlite_sequence WHERE name = 'files';
    INSERT INTO sqlite_sequence SELECT value, seq
        FROM sqlite_sequence, json_each('["contents", "pictures", "descriptors_1"]') WHERE name = 'old_contents';
    DELETE FROM settings;
    INSERT INTO settings SELECT 'identity', token FROM commits ORDER BY number LIMIT 1;
    DROP TABLE old_directories;
    DROP TABLE old_contents;
    DROP TABLE old_unused;
    DROP TABLE files;
    DROP TABLE mounts;
    DROP TABLE vocabulary;
"""


def migrate(connection: sqlite3.Connection, progress: ProgressCallback) -> None:
    (total,) = connection.execute("SELECT count(*) FROM contents").fetchone()
    progress(Progress("migrating", 0, total))
    run_script(connection, _MAKE_ROOM + TABLES + descriptor_table(1))
    copies = {table.split()[0]: f"INSERT INTO {table} {source.format('old_')}" for table, source in _SOURCES.items()}
    in_batches = [f"{copies.pop(table)} WHERE id <= :last" for table in ("contents", "pictures")]
    in_batches += [
        "INSERT INTO descriptors_1 SELECT id, id, row FROM old_contents WHERE id <= :last",
        f"""INSERT INTO checksums
            SELECT id, 1, crc32(data) FROM descriptors_1 WHERE id > :done
            UNION ALL SELECT picture_id, 2, crc32(data) FROM descriptors_2
                WHERE picture_id > :done AND picture_id <= :last
            UNION ALL SELECT pictures.id, {FACTS_SET}, {FACTS_CHECKSUM}
                FROM pictures CROSS JOIN contents ON contents.id = content_id WHERE pictures.id > :done
            ORDER BY 1, 2""",
        "DELETE FROM old_contents WHERE id <= :last",  # So that the next batch takes these pages.
    ]
    for statement in copies.values():
        connection.execute(statement)
    last = 0
    for start in range(0, total, _BATCH):
        next_ids = "SELECT id FROM old_contents ORDER BY id LIMIT ?"
        done, (last,) = last, connection.execute(f"SELECT max(id) FROM ({next_ids})", [_BATCH]).fetchone()
        for statement in in_batches:
            connection.execute(statement, {"done": done, "last": last})
        progress(Progress("migrating", min(start + _BATCH, total), total))
    run_script(connection, _CLEAR_AWAY)
