"""Seeded, stratified splits, made only where the data has none."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ratcot.core.documents import Document

HELD_OUT_SHARE = 0.15  # for validation, and again for test
_SEED = 0  # every run and seed is scored on the same documents


def assign_splits(documents: Sequence[Document], labels: Mapping[str, str]) -> dict[str, str]:
    """Each document's split. Given splits stand, and documents without one go to training.

    A validation or test split without a labelled document is drawn from the labelled documents that
    have no split, or from the training split if there are too few of those.
    """
    splits = {document.id: document.split or "train" for document in documents}
    labelled = [document for document in documents if document.id in labels]
    missing = [split for split in ("test", "val") if all(d.split != split for d in labelled)]
    trainable = [document for document in labelled if splits[document.id] == "train"]
    quotas = _quotas([labels[document.id] for document in trainable], HELD_OUT_SHARE)
    unsplit = [document for document in trainable if document.split is None]
    spare = Counter(labels[document.id] for document in unsplit)
    enough = all(spare[label] >= quota * len(missing) for label, quota in quotas.items())
    groups = _groups(unsplit if enough else trainable)
    groups = [groups[index] for index in np.random.default_rng(_SEED).permutation(len(groups))]
    for split in missing:
        room, left = quotas.copy(), []
        for group in groups:
            need = Counter(labels[identifier] for identifier in group)
            if need <= room:
                room -= need
                splits.update(dict.fromkeys(group, split))
            else:
                left.append(group)
        groups = left
    return splits


def keep_share(labels: Mapping[str, str], share: float, seed: int) -> set[str]:
    """A random `share` of each label's documents."""
    ids, room, kept = list(labels), _quotas(list(labels.values()), share), set()
    for index in np.random.default_rng(seed).permutation(len(ids)):
        if room[labels[ids[index]]] > 0:
            room[labels[ids[index]]] -= 1
            kept.add(ids[index])
    return kept


def _quotas(labels: Sequence[str], share: float) -> Counter[str]:
    return Counter({label: max(1, round(count * share)) for label, count in Counter(labels).items()})


def _groups(documents: Sequence[Document]) -> list[list[str]]:
    """Equal texts stay in one split, and so do pairs that share their first sentence, the premise."""
    groups = defaultdict(list)
    for document in documents:
        source = document.source
        groups[source.sentences()[0] if source.sentence_count == 2 else source.text].append(document.id)
    return list(groups.values())
