"""The catalogue's tables.

    entry (a file's path, or an item's key) → content (hash, size, metadata) → picture (page or time, size)
                                                                                 → descriptor, in each set that has one

Paths are absolute bytes, and a directory's ends with the separator. Times are in microseconds.
"""

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"Look")

FACTS_SET = 0
"""Stands for a picture's own values in `checksums`."""
FACTS_CHECKSUM = """crc32(CAST(
    contents.size || metadata || ifnull(page, '') || ' ' || ifnull(time, '') || ' ' || width || ' ' || height AS BLOB
))"""

SETS_TABLE = """
-- Each set keeps its descriptors in a table of its own, and may be partly filled. The role says which question the
-- set answers. `add` describes every picture for the sets that are wanted, and seeks gaps only if there may be some.
CREATE TABLE sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    role TEXT UNIQUE,
    extractor TEXT NOT NULL,
    method TEXT,
    version INTEGER NOT NULL,
    settings TEXT NOT NULL,
    vocabulary TEXT,
    is_wanted INTEGER NOT NULL,
    may_have_gaps INTEGER NOT NULL,
    file_stem TEXT NOT NULL
);
"""

TABLES = f"""
-- Holds the index's `identity`, which tells it from another that is made at the same path.
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- A derived file names the commit that it reflects, and is stale once that commit is not listed here.
CREATE TABLE IF NOT EXISTS commits (number INTEGER PRIMARY KEY, token TEXT NOT NULL DEFAULT (hex(randomblob(16))));

-- What the user added. NULL inherits from the enclosing folder, or else takes the default.
CREATE TABLE IF NOT EXISTS folders (
    path BLOB PRIMARY KEY, exclude TEXT, max_pixels INTEGER, videos INTEGER
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS forgotten (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- The inode path (see files/volumes.py) says on which volume, and in which folder of it, the entries were last seen.
CREATE TABLE directories (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, inode_path TEXT NOT NULL);

-- An id is never used again, and an edited file gets a new one. The kind is 'file' or 'item'. An item has
-- directory 0, and its key for a name. A provisional entry stands for its file's preview, until the file is decoded.
-- An entry has an inode path of its own while it is missing from a directory whose inode path has changed.
-- `sidecars` is a checksum of the names and stamps of the file's sidecars, and the two dates are what those say.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    directory_id INTEGER NOT NULL,
    name BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    content_id INTEGER NOT NULL,
    added_by_name INTEGER NOT NULL DEFAULT 0,
    inode_path TEXT,
    attributes TEXT,
    kind TEXT NOT NULL DEFAULT 'file',
    is_provisional INTEGER NOT NULL DEFAULT 0,
    sidecars INTEGER,
    xmp_date TEXT,
    takeout_date TEXT,
    UNIQUE (directory_id, name)
);
CREATE INDEX entries_by_content ON entries (content_id);
CREATE INDEX entries_added_by_name ON entries (id) WHERE added_by_name;
CREATE INDEX entries_left_behind ON entries (id) WHERE inode_path IS NOT NULL;
CREATE INDEX provisional_entries ON entries (id) WHERE is_provisional;
CREATE INDEX entries_with_sidecars ON entries (directory_id) WHERE sidecars IS NOT NULL;

-- Files that gave no picture, and need not be tried again while all of this stays the same. One with no reason was
-- never taken for a picture.
CREATE TABLE failures (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    max_pixels INTEGER NOT NULL,
    decoders INTEGER NOT NULL,
    reason TEXT
) WITHOUT ROWID;

-- The kind is 'still', 'pages', 'animation' or 'video'.
-- A migration marks the metadata as stale when newer code reads more of it. The next `add` fills it in.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    metadata TEXT NOT NULL,
    is_stale INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL DEFAULT 'still'
);
CREATE INDEX contents_by_size ON contents (size);
CREATE INDEX stale_contents ON contents (id) WHERE is_stale;

-- The page and the time are NULL in a file that holds one picture. The size is that of the upright original.
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content_id INTEGER NOT NULL,
    page INTEGER,
    time REAL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL
);
CREATE INDEX pictures_by_content ON pictures (content_id);

CREATE TABLE vocabularies (digest TEXT PRIMARY KEY, data BLOB NOT NULL);

{SETS_TABLE}
-- The CRC-32 of each descriptor, since SQLite checks only its own structure.
CREATE TABLE checksums (
    picture_id INTEGER, set_id INTEGER, value INTEGER NOT NULL, PRIMARY KEY (picture_id, set_id)
) WITHOUT ROWID;

-- Pictures that no entry has. A collected one is gone from the tables above, but may still lie in derived files.
CREATE TABLE unused (picture_id INTEGER PRIMARY KEY, collected INTEGER NOT NULL DEFAULT 0);
CREATE INDEX unused_to_collect ON unused (picture_id) WHERE NOT collected;

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    DELETE FROM unused WHERE picture_id IN (SELECT id FROM pictures WHERE content_id = new.content_id);
END;
CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    INSERT INTO unused (picture_id) SELECT id FROM pictures
        WHERE content_id = old.content_id AND NOT EXISTS (SELECT 1 FROM entries WHERE content_id = old.content_id);
    DELETE FROM directories
        WHERE id = old.directory_id AND NOT EXISTS (SELECT 1 FROM entries WHERE directory_id = old.directory_id);
END;

INSERT INTO settings VALUES ('identity', hex(randomblob(16)));
"""


def descriptor_table(set_id: int) -> str:
    """A descriptor never changes and its id only rises, so derived files can follow by appending."""
    columns = "id INTEGER PRIMARY KEY AUTOINCREMENT, picture_id INTEGER NOT NULL UNIQUE, data BLOB NOT NULL"
    return f"CREATE TABLE descriptors_{set_id} ({columns});"
