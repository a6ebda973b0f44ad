-- The documents that can be found. All of this, and the index folder, can be made again.
CREATE TABLE searchable (
    content TEXT PRIMARY KEY,
    parsed INTEGER NOT NULL,    -- The reading, and
    revision INTEGER NOT NULL,  -- the latest correction, that its passages were cut from.
    key TEXT NOT NULL UNIQUE    -- Random: its name in the keyword index.
) WITHOUT ROWID;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content TEXT NOT NULL REFERENCES searchable ON DELETE CASCADE,
    page INTEGER NOT NULL,
    start INTEGER NOT NULL,     -- The page's lines from `start` up to `stop`.
    stop INTEGER NOT NULL,
    box BLOB NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX passages_by_content ON passages (content);

CREATE TABLE passage_vectors (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    signs BLOB NOT NULL,        -- One bit a dimension.
    vector BLOB NOT NULL        -- One byte a dimension.
);

-- The runs in which a `search` step quoted a document.
CREATE TABLE search_quotes (
    content TEXT NOT NULL,
    run INTEGER NOT NULL,
    PRIMARY KEY (content, run)
) WITHOUT ROWID;

-- What the assistant showed with a turn. It goes when the turn does.
CREATE TABLE answers (
    turn TEXT PRIMARY KEY REFERENCES turns (key) ON DELETE CASCADE,
    answer BLOB NOT NULL
);

CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    answer TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    state TEXT NOT NULL,
    proposal BLOB NOT NULL,
    receipt BLOB                -- What undoing it needs.
);
CREATE INDEX proposals_by_answer ON proposals (answer);
