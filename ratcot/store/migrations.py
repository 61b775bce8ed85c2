"""The schema. A released migration never changes: add a new one below it.

`key` is always a row's own number, and a document's `id` is the string that came with the data.
"""

from sqlite_utils import Database, Migrations

migrations = Migrations("ratcot")

_FORMAT_1 = """
CREATE TABLE studies (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    language TEXT NOT NULL,
    target_language TEXT NOT NULL,
    labels TEXT NOT NULL,
    guidelines TEXT NOT NULL DEFAULT '',
    annotations_per_document INTEGER NOT NULL DEFAULT 3,
    is_demo INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL
);
CREATE TABLE documents (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    id TEXT NOT NULL,
    answers INTEGER NOT NULL DEFAULT 0,
    label TEXT,
    split TEXT,
    tokenized INTEGER NOT NULL,
    rationale_spans TEXT,
    rationale_sentences TEXT,
    metadata TEXT NOT NULL,
    UNIQUE (study, id)
);
CREATE INDEX documents_in_order ON documents (study, key);
CREATE INDEX documents_by_need ON documents (study, answers, key);
CREATE TABLE views (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    is_translation INTEGER NOT NULL,
    language TEXT NOT NULL,
    translator TEXT,
    flagged TEXT NOT NULL,
    text TEXT NOT NULL,
    sentence_spans BLOB NOT NULL,
    sentence_lengths BLOB NOT NULL,
    word_spans BLOB NOT NULL
);
CREATE INDEX views_by_document ON views (document, is_translation, key);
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
CREATE TABLE jobs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    kind TEXT NOT NULL,
    request TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    by_command INTEGER NOT NULL,
    stage TEXT NOT NULL DEFAULT '',
    done REAL NOT NULL DEFAULT 0,
    total REAL NOT NULL DEFAULT 0,
    stage_seconds REAL NOT NULL DEFAULT 0,
    device TEXT,
    notices TEXT NOT NULL DEFAULT '[]',
    error TEXT,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL
);
CREATE INDEX jobs_by_state ON jobs (state, key);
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
CREATE TABLE runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL UNIQUE REFERENCES jobs ON DELETE CASCADE,
    settings TEXT NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE run_documents (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    split TEXT NOT NULL,
    label TEXT,
    translation INTEGER NOT NULL REFERENCES views,
    links BLOB NOT NULL,
    PRIMARY KEY (document, run)
);
CREATE INDEX run_documents_by_split ON run_documents (run, split, document);
CREATE TABLE checkpoints (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    arm TEXT NOT NULL,
    language TEXT NOT NULL,
    seed INTEGER NOT NULL,
    round INTEGER NOT NULL,
    selected INTEGER NOT NULL DEFAULT 0,
    UNIQUE (run, arm, language, seed, round)
);
CREATE TABLE scores (
    checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    split TEXT NOT NULL,
    f1 REAL NOT NULL,
    PRIMARY KEY (checkpoint, split)
);
CREATE TABLE predictions (
    checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    pseudo_label TEXT,
    probabilities TEXT NOT NULL,
    sentence_attention BLOB NOT NULL,
    word_attention BLOB NOT NULL,
    PRIMARY KEY (checkpoint, document)
);
CREATE INDEX predictions_by_document ON predictions (document)
"""


@migrations()
def format_1(db: Database) -> None:
    # One by one, because executescript would commit the migration apart from its record.
    for statement in _FORMAT_1.split(";"):
        db.execute(statement)
