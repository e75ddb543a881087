CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

-- Answers name labels by id, so renaming and merging rewrite no answer. Ids rise in the order of adding.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    definition TEXT NOT NULL DEFAULT '',
    words TEXT NOT NULL DEFAULT '[]', -- JSON
    merged_into INTEGER REFERENCES labels
);

-- The split is stored, so that a better splitter in a later release moves no answer.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    text BLOB NOT NULL, -- UTF-8
    tokens BLOB NOT NULL, -- little-endian int32: each token's start and end, in code points
    sentences BLOB NOT NULL, -- little-endian int32: each sentence's first token, then the number of tokens
    meta TEXT NOT NULL, -- JSON
    columns TEXT NOT NULL -- JSON
);

-- The fields are those of `Answer`, in answers.py.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    key TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('label', 'skip', 'undo')),
    source TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    focus_start INTEGER NOT NULL,
    focus_end INTEGER NOT NULL,
    newest_label INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    replaces INTEGER REFERENCES answers,
    seconds REAL NOT NULL,
    spans TEXT NOT NULL -- JSON
);

CREATE TRIGGER answers_never_change BEFORE UPDATE ON answers
BEGIN SELECT RAISE(ABORT, 'the log of answers is append-only'); END;

CREATE TRIGGER answers_never_go BEFORE DELETE ON answers
BEGIN SELECT RAISE(ABORT, 'the log of answers is append-only'); END;
