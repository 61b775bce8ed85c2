"""Documents for tests, taken from the demo study."""

import json
from itertools import chain, zip_longest
from pathlib import Path

from ratcot.core.documents import Document, View

ROOT = Path(__file__).resolve().parent.parent
MARKUP = '<img src=x onerror="window.hacked=1"> **bold** [a](b) :smile: 😀 مرحبا'


def demo_rows():
    files = sorted((ROOT / "data" / "demo").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def review_rows(count, without=()):
    """The shortest reviews, with the two labels in turn."""
    rows = sorted(demo_rows(), key=lambda row: len("".join(row["sentences"])))
    by_label = [[row for row in rows if row["label"] == label] for label in ("negative", "positive")]
    chosen = list(chain(*zip_longest(*by_label)))[:count]
    return [{field: value for field, value in row.items() if field not in without} for row in chosen]


def with_votes(rows, workers=("w1", "w2", "w3")):
    """Each simulated worker repeats the gold."""
    for row in rows:
        answer = {"label": row["label"], "rationale_sentences": row["rationale_sentences"]}
        row["annotations"] = [{"worker": worker} | answer for worker in workers]
    return rows


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def document(identifier, sentences=None, **fields):
    return Document(identifier, View.from_sentences("en", sentences or [f"Text {identifier}."]), **fields)
