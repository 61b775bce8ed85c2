"""Chooses the gold documents for the practice round and for the hidden checks."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from ratcot.core.errors import RatcotError
from ratcot.core.study import Study
from ratcot.store import documents, reserved, studies
from ratcot.store.database import Workspace
from ratcot.store.reserved import ROLES, Role

__all__ = ["ROLES", "reserve", "reserved_ids"]

_MOST_CHECKS = 50
_NAMES = {"practice": "The practice round", "check": "A gold check"}

reserved_ids = reserved.ids


def reserve(workspace: Workspace, study: Study, role: Role, chosen: Sequence[str] | None, *, top_up: bool) -> None:
    """Set the `chosen` documents aside for a role. Call it while writing.

    With None, those that it has stay, and more are drawn if it has none or is to `top_up`.
    An empty choice asks for a new draw.
    """
    size = study.rules.practice_size
    least, wanted = (size, 2 * size) if role == "practice" else (int(study.rules.check_rate > 0), _MOST_CHECKS)
    if chosen and not least:
        setting = "a number of practice documents" if role == "practice" else "a rate of checks"
        raise RatcotError(f"{_NAMES[role]} is off, so it needs no documents. Give {setting} above 0 too.")
    if chosen is not None or not least:
        ids = [_checked(workspace, study, role, identifier) for identifier in dict.fromkeys(chosen or ())]
        reserved.replace(workspace, study, role, ids)
    ids = reserved.ids(workspace, study, role)
    if least and not chosen and (top_up or not ids):
        ids += _draw(workspace, study, role, max(0, wanted - len(ids)))
        reserved.replace(workspace, study, role, ids)
    if len(ids) < least:
        raise RatcotError(
            f"{_NAMES[role]} needs more documents with a gold label than the {len(ids)} that it can have. "
            "Import some, name them by id, or ask for less."
        )


def _checked(workspace: Workspace, study: Study, role: Role, identifier: str) -> str:
    document = documents.find(workspace, study, identifier)
    if document is None or document.label is None:
        raise RatcotError(f"There is no document {identifier!r} with a gold label. Choose one that has gold.")
    if reserved.role_of(workspace, documents.key_of(workspace, study, identifier)) not in (None, role):
        raise RatcotError(f"{identifier!r} cannot be both practice and a check: the practice gives its answer away.")
    return identifier


def _draw(workspace: Workspace, study: Study, role: Role, wanted: int) -> list[str]:
    """Each label in turn, and never more than a third of the study, so that most is left to annotate."""
    candidates, draw = reserved.candidates(workspace, study), random.Random(f"{study.key} {role}")
    draw.shuffle(candidates)
    if role == "practice":  # its feedback shows the rationale
        candidates.sort(key=lambda candidate: not candidate[2])
    by_label = defaultdict(list)
    for identifier, label, _ in candidates:
        by_label[label].append(identifier)
    in_turn = [identifier for identifier in chain(*zip_longest(*by_label.values())) if identifier is not None]
    drawn = in_turn[: min(wanted, studies.document_count(workspace, study) // 3)]
    draw.shuffle(drawn)  # labels in turn would be easy to guess
    return drawn
