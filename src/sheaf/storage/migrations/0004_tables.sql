CREATE TABLE tables (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    parent INTEGER REFERENCES tables ON DELETE CASCADE,  -- Set on a table of line items.
    binned INTEGER NOT NULL DEFAULT 0,
    layout BLOB NOT NULL
);
CREATE UNIQUE INDEX tables_by_name ON tables (name) WHERE parent IS NULL AND NOT binned;

-- A row's id gives its order, and so decides which of two twins counts.
CREATE TABLE table_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL,
    parent INTEGER,
    identity TEXT,             -- How a later run finds the row again.
    digest TEXT,               -- Of the record last written.
    hidden INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL,
    touched INTEGER NOT NULL DEFAULT 0,  -- A person changed it, or one of its items.
    file_id INTEGER,
    content TEXT,
    key TEXT,                  -- This and `copy` find its possible twins; `marks` compares them.
    copy TEXT,
    marks TEXT,
    twin INTEGER,
    likeness TEXT,
    data TEXT NOT NULL,        -- A JSON array, by column id, so a new column touches no row.
    detail BLOB                -- Evidence, flags and rulings. Last, so that scans skip it.
);
CREATE INDEX table_rows_by_table ON table_rows (table_id, hidden, status);
CREATE INDEX table_rows_by_identity ON table_rows (table_id, identity) WHERE identity IS NOT NULL;
CREATE INDEX table_rows_by_parent ON table_rows (parent) WHERE parent IS NOT NULL;
CREATE INDEX table_rows_by_file ON table_rows (file_id) WHERE file_id IS NOT NULL;
CREATE INDEX table_rows_by_content ON table_rows (content) WHERE content IS NOT NULL;
CREATE INDEX table_rows_by_key ON table_rows (key) WHERE key IS NOT NULL;
CREATE INDEX table_rows_by_copy ON table_rows (copy) WHERE copy IS NOT NULL;

-- Rows by status, and a version of each thing that a view may depend on.
CREATE TABLE table_counters (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    name TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (table_id, name)
) WITHOUT ROWID;

-- Which of several equal records, with no file behind them, a step of a run wrote.
CREATE TABLE table_claims (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    run TEXT NOT NULL,
    origin TEXT NOT NULL,
    number INTEGER NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (table_id, run, origin, number)
) WITHOUT ROWID;
CREATE INDEX table_claims_by_step ON table_claims (step);

-- The values by which a link can name a row.
CREATE TABLE table_handles (
    row INTEGER NOT NULL REFERENCES table_rows ON DELETE CASCADE,
    handle TEXT NOT NULL,
    PRIMARY KEY (row, handle)
) WITHOUT ROWID;
CREATE INDEX table_handles_by_handle ON table_handles (handle);

CREATE TABLE table_actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    label TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX table_actions_by_table ON table_actions (table_id, undone);

-- `state` is the side of the change that is not in force: undo and redo both swap it in.
CREATE TABLE table_changes (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES table_actions ON DELETE CASCADE,
    table_id INTEGER NOT NULL,
    row INTEGER REFERENCES table_rows ON DELETE CASCADE,
    content TEXT,
    kind TEXT NOT NULL,
    target INTEGER NOT NULL,
    state BLOB NOT NULL
);
CREATE INDEX table_changes_by_action ON table_changes (action);
CREATE INDEX table_changes_by_row ON table_changes (row);
CREATE INDEX table_changes_by_content ON table_changes (content) WHERE content IS NOT NULL;

CREATE TABLE table_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    row INTEGER NOT NULL,
    kind TEXT NOT NULL,
    run TEXT
);
CREATE INDEX table_events_by_table ON table_events (table_id);

-- Files that entered or left the bin, until their rows and those rows' twins have followed.
CREATE TABLE table_bin_moves (file_id INTEGER PRIMARY KEY, binned INTEGER NOT NULL);
CREATE TRIGGER table_rows_follow_bin AFTER UPDATE OF binned ON files WHEN old.binned != new.binned
BEGIN
    REPLACE INTO table_bin_moves VALUES (new.id, new.binned);
    UPDATE revisions SET revision = revision + 1 WHERE topic = 'tables' OR topic IN
        (SELECT 'table:' || table_id FROM table_rows WHERE file_id = new.id);
END;
