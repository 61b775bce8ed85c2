"""Which documents play which part in a run. Cheap, so that a bad request is refused before any work."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ratcot.core.documents import Annotation, Document
from ratcot.core.errors import RatcotError
from ratcot.core.settings import ARMS, COTRAINING_ARMS, TrainRequest
from ratcot.cotraining.splits import assign_splits, keep_share

LEAST_A_CLASS = 5
USUAL_SHARE = 0.2


@dataclass(frozen=True)
class Plan:
    splits: dict[str, str]  # of every document
    gold: dict[str, str]  # the documents that take their gold label, with it
    voted: list[str]  # those that take the consensus label
    labelled: list[set[str]]  # for each seed, the training documents that keep their labels
    share: float | None
    arms: tuple[str, ...]
    notices: tuple[str, ...]


def plan_run(
    documents: Sequence[Document],
    annotations: Iterable[Annotation],
    labels: Sequence[str],
    request: TrainRequest,
) -> Plan:
    # Only for stratifying and counting. The consensus is inferred later, without the held-out votes.
    plurality = _pluralities(annotations)
    gold = {document.id: document.label for document in documents if document.label is not None}
    _require_labels(gold, plurality, request.labels_from)
    usable = {"gold": gold, "consensus": plurality, None: plurality | gold}[request.labels_from]
    scored = {d.id: label for d in documents if d.split in ("val", "test") and (label := gold.get(d.id))}
    splits = assign_splits(documents, scored | usable)
    for split, name in (("val", "validation"), ("test", "test")):
        if not any(splits[identifier] == split for identifier in scored | usable):
            raise RatcotError(
                f"There are too few labelled documents to set a {name} split aside: {len(usable)}. "
                f"Training needs {LEAST_A_CLASS} for each label, and more to score on. Import or annotate more."
            )
    # The test split is scored against gold wherever there is some, whatever trained the networks.
    voted = [
        d.id
        for d in documents
        if d.id in plurality
        and request.labels_from != "gold"
        and (d.id not in gold or (request.labels_from == "consensus" and splits[d.id] != "test"))
    ]
    training = [document.id for document in documents if splits[document.id] == "train"]
    known = {identifier: usable[identifier] for identifier in training if identifier in usable}

    share, notices = request.labelled, []
    if share is None and len(known) == len(training):
        share = USUAL_SHARE
        notices.append(
            f"Every training document has a label, so a share of {share:g} keeps theirs and the rest form the pool."
        )
    labelled = [keep_share(known, share or 1, seed) for seed in range(request.seeds)]
    _require_enough(known, labelled[0], labels)
    arms = _possible_arms(request, len(training) - len(labelled[0]), len(known) - len(labelled[0]), notices)
    taken = {i: label for i, label in gold.items() if i in usable or splits[i] != "train"}
    for identifier in voted:
        taken.pop(identifier, None)
    return Plan(splits, taken, voted, labelled, share, arms, tuple(notices))


def _pluralities(annotations: Iterable[Annotation]) -> dict[str, str]:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for annotation in annotations:
        votes[annotation.document][annotation.label] += 1
    return {identifier: counts.most_common(1)[0][0] for identifier, counts in votes.items()}


def _require_labels(gold: Mapping[str, str], plurality: Mapping[str, str], source: str | None) -> None:
    if source == "consensus" and not plurality:
        raise RatcotError(
            "There are no annotations yet, so there is no consensus to train on. "
            "Collect or import annotations, or train on gold labels."
        )
    if not gold and (source == "gold" or not plurality):
        raise RatcotError(
            "No document has a gold label"
            + (". Train on the consensus instead." if plurality else " or an annotation. Import or annotate some.")
        )


def _require_enough(known: Mapping[str, str], kept: set[str], labels: Sequence[str]) -> None:
    available, counts = Counter(known.values()), Counter(known[identifier] for identifier in kept)
    rarest = min(labels, key=available.__getitem__)
    if counts[rarest] >= LEAST_A_CLASS:
        return
    remedy = f"Import or annotate more documents with the label {rarest!r}."
    if available[rarest] >= LEAST_A_CLASS:
        share = math.ceil(100 * LEAST_A_CLASS / available[rarest]) / 100
        remedy = f"Raise the labelled share to {share:g} (--labelled), or add labelled documents."
    raise RatcotError(
        f"There are too few labelled documents: {rarest!r} has {counts[rarest]} to train on, "
        f"and each label needs {LEAST_A_CLASS}. {remedy}"
    )


def _possible_arms(request: TrainRequest, pool: int, withheld: int, notices: list[str]) -> tuple[str, ...]:
    arms = [arm for arm in ARMS if arm in request.arms]
    if not pool:
        dropped, reason = {*COTRAINING_ARMS, "full"}, "no training document is left unlabelled"
    else:
        dropped, reason = set() if withheld else {"full"}, "the pool has no labels of its own"
    skipped, kept = [arm for arm in arms if arm in dropped], tuple(arm for arm in arms if arm not in dropped)
    if not kept:
        raise RatcotError(f"No arm can run, because {reason}. Give a labelled share below 1, or add the partial arm.")
    if skipped:
        notices.append(f"Left out, because {reason}: {', '.join(skipped)}.")
    return kept
