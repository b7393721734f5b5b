"""From format 2, which told kinds apart by special values and had no columns for them. No id changes."""

import sqlite3

from lookalike.results import Progress, ProgressCallback
from lookalike.store.schema import SETS_TABLE
from lookalike.store.scripts import run_script

_IS_ITEM = "directory_id = 0"
_IS_PROVISIONAL = f"changed = {-(2**62)}"
_TAKES_VIDEOS = "(SELECT value FROM main.settings WHERE name = 'videos ' || hex(path))"
_CONTENT_KIND = """(
    SELECT CASE WHEN time IS NOT NULL THEN 'video' WHEN page IS NULL THEN 'still'
        WHEN instr(metadata, '"format":"TIFF"') THEN 'pages' ELSE 'animation' END
    FROM main.pictures WHERE content_id = contents.id
)"""
_SETS = """SELECT id, role, CASE WHEN method IN ('keypoints', 'text') THEN method ELSE 'method' END AS extractor,
    nullif(nullif(method, 'keypoints'), 'text') AS method,
    version, settings, vocabulary, is_wanted, may_have_gaps, file_stem"""

VIEWS = f"""
    CREATE TEMP VIEW folders AS SELECT *, {_TAKES_VIDEOS} AS videos FROM main.folders;
    CREATE TEMP VIEW directories AS SELECT id, path, trail AS inode_path FROM main.directories;
    CREATE TEMP VIEW entries AS SELECT *, trail AS inode_path, {_IS_PROVISIONAL} AS is_provisional,
        NULL AS sidecars, NULL AS xmp_date, NULL AS takeout_date,
        CASE WHEN {_IS_ITEM} THEN 'item' ELSE 'file' END AS kind FROM main.entries;
    CREATE TEMP VIEW contents AS SELECT *, {_CONTENT_KIND} AS kind FROM main.contents;
    CREATE TEMP VIEW sets AS {_SETS} FROM main.sets;
"""

_SCRIPT = f"""
    ALTER TABLE folders ADD COLUMN videos INTEGER;
    UPDATE folders SET videos = {_TAKES_VIDEOS};
    DELETE FROM settings WHERE name LIKE 'videos %';

    ALTER TABLE directories RENAME COLUMN trail TO inode_path;
    ALTER TABLE entries RENAME COLUMN trail TO inode_path;
    ALTER TABLE entries ADD COLUMN kind TEXT NOT NULL DEFAULT 'file';
    ALTER TABLE entries ADD COLUMN is_provisional INTEGER NOT NULL DEFAULT 0;
    UPDATE entries SET kind = 'item' WHERE {_IS_ITEM};
    UPDATE entries SET is_provisional = 1 WHERE {_IS_PROVISIONAL};
    CREATE INDEX provisional_entries ON entries (id) WHERE is_provisional;
    ALTER TABLE entries ADD COLUMN sidecars INTEGER;
    ALTER TABLE entries ADD COLUMN xmp_date TEXT;
    ALTER TABLE entries ADD COLUMN takeout_date TEXT;
    CREATE INDEX entries_with_sidecars ON entries (directory_id) WHERE sidecars IS NOT NULL;

    ALTER TABLE contents ADD COLUMN kind TEXT NOT NULL DEFAULT 'still';
    UPDATE contents SET kind = {_CONTENT_KIND}
        WHERE id IN (SELECT content_id FROM pictures WHERE page IS NOT NULL OR time IS NOT NULL);

    ALTER TABLE sets RENAME TO old_sets;
    {SETS_TABLE}
    UPDATE sqlite_sequence SET name = 'sets' WHERE name = 'old_sets';
    INSERT INTO sets {_SETS} FROM old_sets;
    DROP TABLE old_sets;
"""


def migrate(connection: sqlite3.Connection, progress: ProgressCallback) -> None:
    progress(Progress("migrating", 0, 1))
    run_script(connection, _SCRIPT)
    progress(Progress("migrating", 1, 1))
