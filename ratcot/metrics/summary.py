"""A run's results table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import mean, stdev

from ratcot.core.runs import RIVALS, Score
from ratcot.core.settings import ARMS, COTRAINING_ARMS


@dataclass(frozen=True)
class ArmResult:
    """Test macro F1 at the rounds that validation chose."""

    arm: str
    language: str
    seeds: int
    f1: float
    spread: float | None  # the standard deviation over seeds
    error_reduction: float | None

    def cells(self) -> dict[str, str]:
        """For a table, in points from 0 to 100."""
        return {
            "Arm": self.arm,
            "Language": self.language,
            "Seeds": str(self.seeds),
            "Test F1": f"{100 * self.f1:.1f}" + ("" if self.spread is None else f" ± {100 * self.spread:.1f}"),
            "Error reduction": "–" if self.error_reduction is None else f"{100 * self.error_reduction:.0f}%",
        }


def error_reduction(cotrained: float, partial: float, full: float) -> float | None:
    """The share of the gap between partial and full that co-training closes. Never clipped."""
    return (cotrained - partial) / (full - partial) if full > partial else None


def summarize(scores: Iterable[Score], languages: Sequence[str]) -> list[ArmResult]:
    f1: dict[tuple[str, str], list[float]] = defaultdict(list)
    for score in scores:
        if score.selected and score.split == "test":
            f1[score.checkpoint.arm, score.checkpoint.language].append(score.f1)
    results = []
    for arm, language in product((*ARMS, *RIVALS), languages):
        if not (values := f1.get((arm, language))):
            continue
        partial, full = f1.get(("partial", language)), f1.get(("full", language))
        reduction = None
        if arm in COTRAINING_ARMS and partial and full and len(partial) == len(full) == len(values):
            reduction = error_reduction(mean(values), mean(partial), mean(full))
        spread = stdev(values) if len(values) > 1 else None
        results.append(ArmResult(arm, language, len(values), mean(values), spread, reduction))
    return results
