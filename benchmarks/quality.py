"""Scores a study's newest consensus and newest run against its gold.

python benchmarks/quality.py STUDY
"""

import json
import sys
from collections import defaultdict
from statistics import mean, stdev
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from ratcot.core.documents import Document
from ratcot.workspace import results
from ratcot.workspace.exporting import export_lines
from ratcot.workspace.studies import Workspace, get_study


def mean_precision(documents: dict[str, Document], scores: dict[str, Any]) -> float:
    """The mean over the documents that have a gold rationale, or NaN if none has."""
    golds = {identifier: documents[identifier].gold_sentences() for identifier in scores}
    found = [average_precision_score(gold, scores[i]) for i, gold in golds.items() if gold is not None and gold.any()]
    return mean(found) if found else float("nan")


def score_consensus(documents: dict[str, Document], rows: list[dict[str, Any]]) -> None:
    right = [row["label"] == documents[row["id"]].label for row in rows if documents[row["id"]].label]
    print(f"{rows[0]['method']}: {sum(right)} of {len(right)} labels right")
    if np.isfinite(precision := mean_precision(documents, {row["id"]: row["sentence_scores"] for row in rows})):
        print(f"{rows[0]['method']}: sentence average precision {precision:.2f}")


def score_attention(documents: dict[str, Document], rows: list[dict[str, Any]]) -> None:
    attention: dict[str, dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        attention["uniform"][0][row["id"]] = np.ones(len(row["sentence_attention"]))
        attention[f"{row['arm']}, {row['language']}"][row["seed"]][row["id"]] = row["sentence_attention"]
    for name, seeds in attention.items():
        values = [mean_precision(documents, scores) for scores in seeds.values()]
        if not np.isfinite(values).all():
            return
        spread = f" ± {stdev(values):.2f}" if len(values) > 1 else ""
        print(f"{name}: test sentence average precision {mean(values):.2f}{spread}")


def main(name: str) -> None:
    workspace = Workspace()
    study = get_study(workspace, name)
    documents = {document.id: document for document in results.documents_in_order(workspace, study)}
    if results.newest_inference(workspace, study):
        score_consensus(documents, [json.loads(line) for line in export_lines(workspace, study, "consensus")])
    if results.study_runs(workspace, study):
        score_attention(documents, [json.loads(line) for line in export_lines(workspace, study, "predictions")])


if __name__ == "__main__":
    main(sys.argv[1])
