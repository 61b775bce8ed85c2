"""Gives a run's documents their labels: gold, or a consensus that knows nothing of later splits."""

from collections.abc import Sequence

import numpy as np

from ratcot.core.consensus import DocumentConsensus
from ratcot.core.documents import SPLITS, Annotation, Document
from ratcot.core.learning import Attention, Example
from ratcot.core.settings import TrainRequest
from ratcot.cotraining.plan import Plan
from ratcot.cotraining.projection import human_attention, sentence_attention
from ratcot.crowd.methods import estimate
from ratcot.crowd.votes import Votes
from ratcot.store import consensus
from ratcot.worker.context import JobContext
from ratcot.worker.features import Features

_SPLIT_NAMES = {"train": "training", "val": "validation", "test": "test"}


def consensus_method(context: JobContext) -> str:
    newest = consensus.newest(context.workspace, context.study)
    return newest.method if newest else "marta"


def make_examples(
    context: JobContext,
    request: TrainRequest,
    plan: Plan,
    documents: Sequence[Document],
    annotations: Sequence[Annotation],
    features: Features,
) -> dict[str, Example]:
    """One example for each document that has a label. A tie in the consensus is no label."""
    voted, annotated = set(plan.voted), {annotation.document for annotation in annotations}
    taught = {d.id for d in documents if request.human_rationales and plan.splits[d.id] == "train"}
    marked = {annotation.document for annotation in annotations if annotation.rationale_sentences} & taught
    # A gold rationale goes with a gold label. Otherwise the crowd gives one, if anyone marked something.
    crowd_rationales = {d.id for d in documents if d.id in marked and (d.id in voted or d.gold_words() is None)}
    wanted = voted | crowd_rationales
    inferred: dict[str, DocumentConsensus] = {}
    method, labels = consensus_method(context), context.study.labels
    for position, split in enumerate(SPLITS):
        if here := [identifier for identifier in wanted if plan.splits[identifier] == split]:
            # Training sees only its own votes, and validation sees no test vote.
            seen = [d for d in documents if d.id in annotated and plan.splits[d.id] in SPLITS[: position + 1]]
            context.progress.stage(f"Inferring the {_SPLIT_NAMES[split]} labels", 1)
            votes = Votes.collect({d.id: d.source.sentence_count for d in seen}, annotations, labels)
            networks = features.networks(seen, len(labels))
            result = votes.consensus(method, estimate(method, votes, networks, context.progress.reach))
            inferred |= {identifier: result.documents[identifier] for identifier in here}

    examples = {}
    for document in documents:
        label, weight, attention = plan.gold.get(document.id), 1.0, None
        if document.id in voted:
            label, weight = inferred[document.id].label, inferred[document.id].confidence
        if document.id in crowd_rationales:
            attention = sentence_attention(inferred[document.id].sentence_scores, document.source.sentence_lengths)
        elif document.id in taught and document.id not in voted:
            attention = _gold_attention(document)
        if label is not None:
            examples[document.id] = Example(document.id, label, weight, attention)
    return examples


def _gold_attention(document: Document) -> Attention | None:
    lengths, words, sentences = document.source.sentence_lengths, document.gold_words(), document.gold_sentences()
    if words is None or sentences is None:
        return None
    if document.rationale_spans is None:
        return sentence_attention(sentences.astype(np.float64), lengths)
    return human_attention(words.astype(np.float64), lengths)
