CREATE TABLE IF NOT EXISTS settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

-- Small things that no model reads: flags, guidelines, where a document was left.
CREATE TABLE IF NOT EXISTS notes (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    PRIMARY KEY (kind, key)
);

-- The log names labels by id, so renaming, merging and deleting rewrite no entry, and can be undone.
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    words TEXT NOT NULL, -- JSON
    patterns TEXT NOT NULL, -- JSON
    merged_into INTEGER REFERENCES labels DEFERRABLE INITIALLY DEFERRED,
    synonym INTEGER NOT NULL, -- a value of `Merged`
    deleted INTEGER NOT NULL
);

-- Texts are written a few at a time, so that no answer waits. They join the project together, in `documents`.
CREATE TABLE IF NOT EXISTS texts (
    digest BLOB PRIMARY KEY,
    text BLOB NOT NULL, -- UTF-8
    tokens BLOB NOT NULL, -- little-endian int32: each token's start and end, in code points
    sentences BLOB NOT NULL, -- little-endian int32: each sentence's first token, then the number of tokens
    meta TEXT NOT NULL, -- JSON
    columns TEXT NOT NULL -- JSON
);

CREATE TABLE IF NOT EXISTS documents (
    number INTEGER PRIMARY KEY, -- from 0
    digest BLOB NOT NULL UNIQUE REFERENCES texts,
    lots BLOB, -- little-endian int32: once sentences have been numbered afresh, the number that each had at first
    removed INTEGER NOT NULL DEFAULT 0 -- the bits of `Out`
);

-- See `Places`.
CREATE TABLE IF NOT EXISTS places (
    number INTEGER PRIMARY KEY REFERENCES documents,
    batch INTEGER, -- the first number of the texts that it came with; NULL if it stands for itself alone
    sentences INTEGER NOT NULL,
    words INTEGER NOT NULL,
    place INTEGER UNIQUE, -- in the pool, from 0; NULL in the reserve
    weight REAL NOT NULL
);

CREATE INDEX IF NOT EXISTS places_by_batch ON places (batch);

-- The fields are those of `Entry` and its `Statement`. Positions count code points in the document.
CREATE TABLE IF NOT EXISTS log (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    document INTEGER REFERENCES documents,
    origin TEXT NOT NULL,
    replaces INTEGER REFERENCES log,
    batch TEXT,
    mirrors TEXT,
    source TEXT NOT NULL,
    source_kind TEXT NOT NULL CHECK (source_kind IN ('person', 'file', 'guess')),
    seen INTEGER,
    seconds REAL NOT NULL,
    labels TEXT NOT NULL, -- JSON: the ids that were looked for
    said TEXT NOT NULL -- a JSON object: ranges, spans and so on. A span is [start, end, label id], then any other fields.
);

CREATE TRIGGER log_never_changes BEFORE UPDATE ON log
WHEN NOT EXISTS (SELECT 1 FROM documents WHERE number = old.document AND removed & 4) -- but for an erased text
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER log_never_shrinks BEFORE DELETE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
