"""These run when RATCOT_TEST_DATA names the folder that docs/results.md describes."""

import json
import re
import tarfile
from collections import Counter

import torch

from ratcot.core.presets import DEFAULT_ENCODER
from ratcot.neural.aligner import link_words
from ratcot.neural.devices import fast_precision
from ratcot.neural.encoder import Encoder
from ratcot.neural.hub import find_model
from ratcot.workspace import results
from ratcot.workspace.importing import import_files
from ratcot.workspace.studies import get_study
from tests.commands import ratcot, rows_of


def test_movies_imports_whole_with_its_french_and_every_evidence_in_place(workspace, real_data):
    archive = real_data / "movies" / "movies.tar.gz"
    report = import_files(workspace, "movies", [archive, real_data / "movies" / "movies_fr.jsonl.gz"])
    assert (report.documents, report.translations) == (1999, 1999)
    documents = {d.id: d for d in results.documents_in_order(workspace, get_study(workspace, "movies"))}
    assert Counter(d.split for d in documents.values()) == {"train": 1600, "val": 200, "test": 199}
    with tarfile.open(archive) as files:
        rows = [json.loads(line) for split in ("train", "test") for line in files.extractfile(f"movies/{split}.jsonl")]
    for row in rows:
        document = documents[row["annotation_id"]]
        found = {" ".join(document.source.text[start:end].split()) for start, end in document.rationale_spans}
        assert found == {evidence["text"] for group in row["evidences"] for evidence in group} - {""}


def test_marta_recovers_the_amazon_labels_from_the_real_crowd(real_data):
    path = real_data / "amazon" / "amazon.jsonl"
    assert "0 translations and 2,157 annotations" in ratcot("import", "amazon", path).stdout
    assert ratcot("infer", "amazon").returncode == 0
    labels = [json.loads(line)["label"] for line in path.read_text("utf-8").splitlines()]
    consensus = rows_of("export", "amazon", "consensus")
    assert sum(row["label"] == label for row, label in zip(consensus, labels, strict=True)) >= 0.97 * 195
    assert len(rows_of("export", "amazon", "workers")) == 190


def test_word_links_match_the_hansards_gold(real_data):
    lines = (real_data / "hansards" / "enfr.src-tgt").read_text("utf-8").splitlines()
    device = torch.device("cpu")
    encoder = Encoder(find_model(DEFAULT_ENCODER), 1, device, fast_precision(device))
    sides = [encoder.encode([line.split("|||")[side].split() for line in lines]) for side in (0, 1)]
    found = {
        (n, i + 1, j + 1) for n, pair in enumerate(zip(*sides, strict=True)) for i, j in link_words(*pair).tolist()
    }
    gold = (real_data / "hansards" / "enfr.gold").read_text("utf-8").splitlines()
    sure, possible = (
        {(n, int(i), int(j)) for n, line in enumerate(gold) for i, j in re.findall(pattern, line)}
        for pattern in (r"(\d+)-(\d+)", r"(\d+)[-p](\d+)")
    )
    error = 1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure))
    print(f"alignment error {error:.1%}")
    assert error < 0.07
