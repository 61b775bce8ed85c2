"""What opening a document or a chart costs in a study of 100,000 documents, beside one of 1,000.

The documents are generated and the attention is made up. The pages' real scripts are timed, without a browser.

python benchmarks/opening.py
"""

import json
import tempfile
import time
from dataclasses import asdict
from itertools import product
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from streamlit.testing.v1 import AppTest

from ratcot.core.documents import Document, Translation, View
from ratcot.core.learning import Alignment, Prediction
from ratcot.core.people import RESEARCHER, Person
from ratcot.core.presets import PRESETS
from ratcot.core.resources import APP_FOLDER
from ratcot.core.runs import Checkpoint, RunDocument
from ratcot.core.settings import COTRAINING_ARMS, TrainRequest
from ratcot.metrics.rationales import random_attention
from ratcot.store import documents, jobs, predictions, runs, search
from ratcot.web import components, session
from ratcot.worker import evaluating
from ratcot.worker.context import JobContext, JobProgress
from ratcot.workspace.studies import Workspace, create_study

LABELS, REPEATS = ("negative", "positive"), 15
VISITS = {
    "a document": ("explore", {}),
    "the wrong ones": ("explore", {"show": "wrong"}),
    "a search": ("explore", {"search": "film"}),
    "a search among the wrong ones": ("explore", {"show": "wrong", "search": "film"}),
    "the F1 charts": ("compare", {}),
    "the plausibility charts": ("compare", {"section": "people"}),
}


def fill(workspace: Workspace, count: int) -> None:
    """Three sentences a document, 15% in the test split, and a run of two arms."""
    files = sorted((APP_FOLDER / "data" / "demo").glob("*.jsonl"))
    rows = [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]
    views = [
        (View.from_sentences("en", r["sentences"][:3]), View.from_sentences("fr", r["translation"][:3])) for r in rows
    ]
    study, random, seen, translations = create_study(workspace, "study", LABELS), np.random.default_rng(0), [], {}
    with workspace.writing():
        for number in range(count):
            source, target = views[number % len(views)]
            document = Document(str(number), source, Translation(target), LABELS[number % 2], rationale_sentences=(1,))
            documents.add(workspace, study, document)
            translations[document.id] = documents.add_translation(workspace, study, document.id, Translation(target))
            alignment = Alignment(np.zeros((1, 2), int), source.sentence_lengths, target.sentence_lengths)
            seen.append(RunDocument(document, alignment, "test" if number % 20 < 3 else "train", document.label))
    with jobs.claim_new(workspace, study, "train", {}) as job, workspace.writing():
        settings = asdict(PRESETS["default"]) | {"request": asdict(TrainRequest())}
        run = runs.begin(workspace, study, job, settings, seen, translations)
        for arm, side in product(COTRAINING_ARMS, (0, 1)):
            checkpoint = Checkpoint(arm, study.languages[side], 0, 0)
            runs.add_checkpoint(workspace, run, checkpoint, {"test": 0.5})
            runs.select(workspace, run, checkpoint)
            made_up = (
                Prediction(
                    item.document.id,
                    dict(zip(LABELS, random.dirichlet([1, 1]).tolist(), strict=True)),
                    random_attention(item.document.views()[side].sentence_lengths, random),
                )
                for item in seen
                if item.split == "test"
            )
            predictions.add(workspace, study, run, checkpoint, made_up, {})
        search.index_new_views(workspace)
        evaluating.measure(JobContext(workspace, study, job, JobProgress(workspace, job)), run)
        jobs.finish(workspace, job, "done")


def seconds(workspace: Workspace, page: str, query: dict[str, str]) -> float:
    app = AppTest.from_file(APP_FOLDER / "pages" / f"{page}.py", default_timeout=60)
    app.query_params.update(query)
    app.session_state["study"] = "study"
    components._component.cache_clear()  # each AppTest has components of its own
    with (
        patch.object(session, "workspace", lambda: workspace),
        patch.object(session, "person", lambda: Person(RESEARCHER, None)),
    ):
        began = time.process_time()
        app.run()
    assert not app.exception and app.get("plotly_chart"), app.exception
    return time.process_time() - began


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspaces = [Workspace(Path(folder, name)) for name in ("small", "large")]
        for workspace, count in zip(workspaces, (1000, 100_000), strict=True):
            fill(workspace, count)
        for name, visit in VISITS.items():
            pairs = [[seconds(workspace, *visit) for workspace in workspaces] for _ in range(REPEATS)]
            small, large = (1000 * median(times) for times in zip(*pairs, strict=True))
            print(f"{name}: {small:.0f} ms of 1,000, {large:.0f} ms of 100,000, ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
