-- Every call to a model: what it cost, and the words, so that it is never paid for twice.
CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT,               -- Of the model and the prompt. NULL if the reply must not be replayed.
    run TEXT NOT NULL,
    model TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    cost REAL NOT NULL,
    prompt BLOB,            -- NULL, like the reply, once its document is deleted.
    reply BLOB
);
CREATE INDEX model_calls_by_key ON model_calls (key);
CREATE INDEX model_calls_by_run ON model_calls (run, model, tokens, cost);

CREATE TABLE model_call_contents (
    content TEXT NOT NULL,
    call INTEGER NOT NULL REFERENCES model_calls,
    PRIMARY KEY (content, call)
) WITHOUT ROWID;

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    key TEXT UNIQUE,        -- Of the step that added it, which may be attempted again.
    turn BLOB NOT NULL
);
CREATE INDEX turns_by_conversation ON turns (conversation, id);
CREATE TRIGGER turns_never_change BEFORE UPDATE ON turns
BEGIN
    SELECT RAISE(ABORT, 'a turn cannot be changed');
END;

CREATE TABLE turn_contents (
    content TEXT NOT NULL,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    PRIMARY KEY (content, turn)
) WITHOUT ROWID;
CREATE INDEX turn_contents_by_turn ON turn_contents (turn);

CREATE TABLE agents (name TEXT PRIMARY KEY, settings TEXT NOT NULL);

-- Fields whose label wordings a model has proposed: what the user then removes stays removed.
CREATE TABLE worded_fields (
    template TEXT NOT NULL,
    field TEXT NOT NULL,
    PRIMARY KEY (template, field)
) WITHOUT ROWID;
