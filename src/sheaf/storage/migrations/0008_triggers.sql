CREATE TABLE triggers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    spec BLOB NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    attended INTEGER NOT NULL,  -- Made by `sheaf watch`, and active only under that command.
    cursor REAL NOT NULL,       -- The time, or the table event, up to which it has fired.
    problem BLOB,               -- What keeps it from firing, or from writing its export, now.
    dismissed INTEGER NOT NULL DEFAULT 0  -- The last firing whose failure a person has seen.
);

CREATE TABLE trigger_firings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trigger INTEGER NOT NULL REFERENCES triggers ON DELETE CASCADE,
    time REAL NOT NULL,
    run INTEGER,                -- NULL if no run could start.
    inputs INTEGER NOT NULL DEFAULT 0,
    open INTEGER NOT NULL DEFAULT 0,  -- Its run has yet to be seen to stop.
    problem BLOB,
    key TEXT,                   -- Digests of a call's idempotency key, and of what it sent.
    request TEXT
);
CREATE INDEX trigger_firings_by_trigger ON trigger_firings (trigger, id);
CREATE INDEX trigger_firings_failed ON trigger_firings (trigger, id, run) WHERE problem IS NOT NULL;
CREATE INDEX trigger_firings_open ON trigger_firings (trigger) WHERE open;
CREATE UNIQUE INDEX trigger_firings_by_key ON trigger_firings (trigger, key) WHERE key IS NOT NULL;

-- Digests only, so that a document that was deleted for good leaves no name and is not taken again.
CREATE TABLE trigger_files (
    trigger INTEGER NOT NULL REFERENCES triggers ON DELETE CASCADE,
    place TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (trigger, place)
) WITHOUT ROWID;

-- Exports as they were last written, which no watcher takes for a document.
CREATE TABLE trigger_exports (place TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
