CREATE TABLE inferences (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    method TEXT NOT NULL,
    encoder TEXT,
    trace TEXT NOT NULL,
    converged INTEGER NOT NULL,
    last_annotation INTEGER NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE inferred_documents (
    inference INTEGER NOT NULL REFERENCES inferences ON DELETE CASCADE,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    confidence REAL NOT NULL,
    annotations INTEGER NOT NULL,
    probabilities TEXT NOT NULL,
    sentence_scores BLOB NOT NULL,
    PRIMARY KEY (document, inference)
);
CREATE INDEX inferred_by_doubt ON inferred_documents (inference, annotations = 0, confidence, document);
CREATE TABLE inferred_annotators (
    inference INTEGER NOT NULL REFERENCES inferences ON DELETE CASCADE,
    annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    annotations INTEGER NOT NULL,
    right_count REAL NOT NULL,
    wrong_count REAL NOT NULL,
    sensitivity REAL,
    specificity REAL,
    PRIMARY KEY (inference, annotator)
);
