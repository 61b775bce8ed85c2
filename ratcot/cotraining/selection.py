"""Which documents of the pool a teacher passes on."""

from collections import Counter
from collections.abc import Sequence

from ratcot.core.learning import Prediction


def round_size(share: float, pool: int, round_number: int) -> int:
    """s = p·|U|·k, at least one document and at most the pool."""
    return min(pool, max(1, round(share * pool * round_number)))


def most_confident(predictions: Sequence[Prediction], count: int) -> list[Prediction]:
    return sorted(predictions, key=lambda prediction: -prediction.confidence)[:count]


def most_confident_by_label(
    predictions: Sequence[Prediction], count: int, known_labels: Sequence[str]
) -> list[Prediction]:
    """Each label in its share of `known_labels`, since the most confident are often all of one label."""
    return [
        prediction
        for label, known in Counter(known_labels).items()
        for prediction in most_confident(
            [candidate for candidate in predictions if candidate.label == label],
            max(1, round(count * known / len(known_labels))),
        )
    ]
