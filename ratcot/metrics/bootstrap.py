"""Intervals and paired differences, by drawing the test documents and the seeds again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from ratcot.core.arrays import Floats
from ratcot.core.evaluation import Figure
from ratcot.metrics.measures import MEASURES

DRAWS = 1000
_Table = tuple[str, str | None, str]  # a measure, a reference and a language


class Tally:
    """Collects each measure's parts by document. Every system meets the same draws, so differences are paired."""

    def __init__(self, documents: int) -> None:
        self._documents = documents
        self._parts: dict[_Table, dict[str, dict[int, Floats]]] = defaultdict(lambda: defaultdict(dict))

    def add(
        self,
        parts: Mapping[str, Sequence[float]],
        document: int,
        reference: str | None,
        language: str,
        system: str,
        seed: int = 0,
    ) -> None:
        for measure, values in parts.items():
            seeds = self._parts[measure, reference, language][system]
            if seed not in seeds:
                seeds[seed] = np.full((self._documents, len(values)), np.nan)
            seeds[seed][document] = values

    def figures(self) -> Iterator[Figure]:
        weights = _weights(self._documents)
        for table, systems in self._parts.items():
            drawn = {}
            for system, seeds in systems.items():
                values = np.column_stack([_values(table[0], seeds[seed], weights) for seed in sorted(seeds)])
                if np.isfinite(values[0]).all():
                    drawn[system] = (values * _weights(len(seeds))).mean(axis=1)
                    spread = float(values[0].std(ddof=1)) if len(seeds) > 1 else None
                    yield Figure(*table, system, None, *_interval(drawn[system]), spread, len(seeds))
            for first, second in combinations(drawn, 2):
                count = min(len(systems[first]), len(systems[second]))
                yield Figure(*table, first, second, *_interval(drawn[first] - drawn[second]), None, count)


def _weights(count: int) -> Floats:
    """[1 + draws, count]: how often each is drawn. The first row is the sample itself."""
    weights, random, even = np.ones((1 + DRAWS, count)), np.random.default_rng(count), np.full(count, 1 / count)
    for row in weights[1:]:  # all at once would hold them twice
        row[:] = random.multinomial(count, even)
    return weights


def _values(measure: str, parts: Floats, weights: Floats) -> Floats:
    known = np.isfinite(parts)
    with np.errstate(invalid="ignore"):  # a draw may hold no document that the measure is defined for
        return MEASURES[measure].combine(weights @ np.where(known, parts, 0) / (weights @ known))


def _interval(drawn: Floats) -> tuple[float, float, float]:
    low, high = np.nanpercentile(drawn[1:], [2.5, 97.5])
    return float(drawn[0]), float(low), float(high)
