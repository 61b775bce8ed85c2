CREATE TABLE annotators (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    name TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    UNIQUE (study, name)
);
CREATE TABLE annotations (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    label TEXT NOT NULL,
    rationale_sentences TEXT,
    submission_id TEXT,
    created REAL NOT NULL,
    UNIQUE (annotator, submission_id)
);
CREATE INDEX annotations_by_document ON annotations (document, annotator, key);
CREATE INDEX annotations_by_annotator ON annotations (annotator, document);
CREATE VIEW current_annotations AS
    SELECT * FROM annotations AS a WHERE key = (
        SELECT max(key) FROM annotations WHERE document = a.document AND annotator = a.annotator
    );
CREATE TABLE leases (
    annotator INTEGER PRIMARY KEY REFERENCES annotators ON DELETE CASCADE,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    expires REAL NOT NULL
);
CREATE INDEX leases_by_document ON leases (document, expires);
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    annotator INTEGER REFERENCES annotators ON DELETE CASCADE,
    created REAL NOT NULL,
    expires REAL
);
CREATE INDEX tokens_by_annotator ON tokens (annotator);
