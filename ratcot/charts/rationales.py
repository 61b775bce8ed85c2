"""The human rationales that can be drawn over a document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ratcot.core.arrays import Bools, Floats
from ratcot.core.consensus import DocumentConsensus
from ratcot.core.documents import Annotation, Document


@dataclass(frozen=True, eq=False)
class Rationale:
    meaning: str  # what a sentence's score is, for the legend
    sentences: Floats  # [sentences], 0 to 1
    words: Bools | None = None  # [source words], where people marked spans


def human_rationales(
    document: Document, annotations: Sequence[Annotation], consensus: DocumentConsensus | None
) -> dict[str, Rationale]:
    """Those that exist, by name."""
    rationales = {}
    if (gold := document.gold_sentences()) is not None:
        words = document.gold_words() if document.rationale_spans is not None else None
        rationales["Gold"] = Rationale("the gold rationale", gold.astype(np.float64), words)
    marks = [a.rationale_sentences for a in annotations if a.rationale_sentences is not None]
    if consensus and marks:
        rationales["Consensus"] = Rationale("its importance in the consensus", consensus.sentence_scores)
    if marks:
        shares = np.mean([np.isin(np.arange(document.source.sentence_count), marked) for marked in marks], axis=0)
        rationales["Votes"] = Rationale(f"the share of its {len(marks)} annotators who marked it", shares)
    return rationales
