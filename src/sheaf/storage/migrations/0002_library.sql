-- AUTOINCREMENT, as rows elsewhere keep a file's id: a deleted file's id must not come back.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,  -- Its absolute path, or "upload:…" or "note:…".
    member TEXT NOT NULL,  -- Its name inside an archive or e-mail, or ''.
    name TEXT NOT NULL,    -- Its place in the workspace's tree, with "/".
    content TEXT NOT NULL,
    size INTEGER NOT NULL,
    verdict TEXT,          -- 'failed' or 'skipped', if it could not be read.
    reason BLOB,
    binned INTEGER NOT NULL DEFAULT 0,
    UNIQUE (origin, member)
);
CREATE INDEX files_by_content ON files (content);

-- Every content that a file has had, so that deleting the file for good finds them all.
CREATE TABLE file_contents (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    content TEXT NOT NULL,
    PRIMARY KEY (file, content)
) WITHOUT ROWID;
CREATE INDEX file_contents_by_content ON file_contents (content);

CREATE TABLE folders (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE parsed (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    pages INTEGER NOT NULL,
    document BLOB NOT NULL
);

CREATE TABLE text_corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content TEXT NOT NULL,
    page INTEGER NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL,
    misread TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX text_corrections_by_content ON text_corrections (content);

CREATE TABLE templates (name TEXT PRIMARY KEY, body TEXT NOT NULL);
