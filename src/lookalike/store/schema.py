"""The catalogue's tables. Paths are absolute bytes; a directory's ends with the separator."""

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Look")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;

CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE vocabulary (data BLOB NOT NULL);

-- A derived file names the commit that it reflects, and is stale once that commit is not listed here.
CREATE TABLE commits (number INTEGER PRIMARY KEY, token TEXT NOT NULL DEFAULT (hex(randomblob(16))));

-- What the user added. NULL inherits from the enclosing folder, or else takes the default.
CREATE TABLE folders (path BLOB PRIMARY KEY, exclude TEXT, max_pixels INTEGER) WITHOUT ROWID;
CREATE TABLE forgotten (path BLOB PRIMARY KEY) WITHOUT ROWID;
-- Directories that were seen on another drive than their parent.
CREATE TABLE mounts (path BLOB PRIMARY KEY, is_link INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE directories (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE);

-- An id is never used again, and an edited file gets a new one. Times are in microseconds.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    directory_id INTEGER NOT NULL,
    name BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    content_id INTEGER NOT NULL,
    added_by_name INTEGER NOT NULL DEFAULT 0,
    UNIQUE (directory_id, name)
);
CREATE INDEX files_by_content ON files (content_id);
CREATE INDEX files_added_by_name ON files (id) WHERE added_by_name;

-- Contents and keypoints never change and their ids only rise, so derived files can follow by appending.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    origin TEXT NOT NULL,
    row BLOB NOT NULL
);
CREATE INDEX contents_by_size ON contents (size);
CREATE TABLE keypoints (id INTEGER PRIMARY KEY AUTOINCREMENT, content_id INTEGER NOT NULL UNIQUE, data BLOB NOT NULL);

-- Contents that no file has. A collected one is gone from `contents`, but may still lie in derived files.
CREATE TABLE unused (content_id INTEGER PRIMARY KEY, collected INTEGER NOT NULL DEFAULT 0);
CREATE INDEX unused_to_collect ON unused (content_id) WHERE NOT collected;

CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    DELETE FROM unused WHERE content_id = new.content_id;
END;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    INSERT INTO unused (content_id)
        SELECT old.content_id WHERE NOT EXISTS (SELECT 1 FROM files WHERE content_id = old.content_id);
    DELETE FROM directories
        WHERE id = old.directory_id AND NOT EXISTS (SELECT 1 FROM files WHERE directory_id = old.directory_id);
END;

INSERT INTO commits DEFAULT VALUES;
COMMIT;
"""
