-- `learned` is derived from the layout's examples, unless the layout was imported.
CREATE TABLE layouts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    template TEXT NOT NULL,
    learned BLOB NOT NULL,
    wordings BLOB NOT NULL,
    imported INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX layouts_by_template ON layouts (template);

CREATE TABLE layout_examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    layout INTEGER NOT NULL REFERENCES layouts ON DELETE CASCADE,
    content TEXT NOT NULL,
    identity TEXT NOT NULL,  -- A digest of the text, which tells the parts of a stack apart.
    file TEXT NOT NULL,
    marks BLOB NOT NULL,
    fields BLOB NOT NULL,
    read TEXT NOT NULL  -- The reader's values, whose words are kept out of a shared file.
);
CREATE INDEX layout_examples_by_layout ON layout_examples (layout);
CREATE INDEX layout_examples_by_content ON layout_examples (content);
