CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow TEXT NOT NULL,
    trial INTEGER NOT NULL,  -- One node tried alone, which is no part of the history.
    state TEXT NOT NULL,
    reason BLOB,
    attempt INTEGER NOT NULL DEFAULT 1,  -- Each resume is another attempt.
    taken INTEGER NOT NULL DEFAULT 0,    -- Whether all its inputs are in run_items.
    request TEXT,                        -- 'paused' or 'cancelled', asked by another process.
    started REAL NOT NULL,
    ended REAL,
    progress BLOB
);

-- Apart from `runs`, as it can be large and that row is rewritten several times a second.
CREATE TABLE run_setups (run INTEGER PRIMARY KEY, setup BLOB NOT NULL);

-- Each distinct input. Reusable steps are indexed by this rising id and not by their own random
-- key, so that a commit touches the same few pages however long the run is.
CREATE TABLE run_subjects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    content TEXT
);
CREATE INDEX run_subjects_by_content ON run_subjects (content) WHERE content IS NOT NULL;

CREATE TABLE run_items (
    run INTEGER NOT NULL,
    item INTEGER NOT NULL,
    subject INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',  -- Or 'waiting' for a batch step, 'ended' or 'failed'.
    record BLOB NOT NULL,
    PRIMARY KEY (run, item)
);
CREATE INDEX run_items_by_subject ON run_items (subject);

CREATE TABLE run_steps (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    item INTEGER NOT NULL,
    part TEXT NOT NULL,     -- '' unless the item has split into several documents.
    node TEXT NOT NULL,     -- Its id, or its path inside a loop: 'each[2]/post'.
    subject INTEGER,        -- Set if later runs may reuse its output.
    key BLOB NOT NULL,
    looked BLOB,            -- Stamps of the variables, date and file name that it depended on.
    state TEXT NOT NULL,    -- 'ran', 'reused' or 'failed'.
    attempt INTEGER NOT NULL,
    after TEXT NOT NULL,    -- The steps whose outputs make its input, one a line.
    edit BLOB,              -- What a loop or a person laid over that input.
    output BLOB,
    origin INTEGER,         -- For a reused step: the one that holds the output.
    started REAL NOT NULL,
    seconds REAL NOT NULL,
    tries INTEGER NOT NULL,
    usage TEXT,
    replaced INTEGER NOT NULL DEFAULT 0  -- Kept because it was paid for and may be an origin.
);
CREATE INDEX run_steps_by_item ON run_steps (run, item);
CREATE INDEX run_steps_by_subject ON run_steps (subject) WHERE subject IS NOT NULL;

CREATE TABLE run_waiting (
    run INTEGER NOT NULL,
    item INTEGER NOT NULL,
    part TEXT NOT NULL,
    node TEXT NOT NULL,
    rank INTEGER,
    key BLOB NOT NULL,
    after TEXT NOT NULL,
    edit BLOB,
    record BLOB NOT NULL,
    PRIMARY KEY (run, item, part, node)
);

CREATE TABLE run_rows (
    run INTEGER NOT NULL,
    item INTEGER NOT NULL,
    part TEXT NOT NULL,
    status TEXT NOT NULL,
    rank INTEGER,
    node TEXT,  -- Where it stopped, if it ended early.
    record BLOB NOT NULL,
    PRIMARY KEY (run, item, part)
);

CREATE TABLE workflows (name TEXT PRIMARY KEY, positions TEXT NOT NULL DEFAULT '{}');

CREATE TABLE workflow_versions (
    name TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE ON UPDATE CASCADE,
    number INTEGER NOT NULL,
    saved REAL NOT NULL,
    note TEXT NOT NULL,
    root TEXT NOT NULL,
    PRIMARY KEY (name, number)
);

-- Nodes and stretches of long texts, each stored once under its hash.
CREATE TABLE workflow_pieces (digest TEXT PRIMARY KEY, body BLOB NOT NULL);
