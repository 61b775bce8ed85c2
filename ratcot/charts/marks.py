"""A document's sentences beside everyone's marks. assets/heatmap.css goes with it."""

from collections.abc import Iterable, Sequence
from html import escape

from ratcot.core.consensus import DocumentConsensus
from ratcot.core.documents import Annotation, Document


def meter(value: float, full: float, kind: str) -> str:
    """A percentage over a bar that is full at `full`."""
    return f'<span class="meter {kind}" style="--fill:{value / full:.2f}">{value:.0%}</span>'


def marks_table(document: Document, annotations: Sequence[Annotation], consensus: DocumentConsensus | None) -> str:
    """A column for the consensus, the gold and each annotator, under the label that they gave. All text is escaped."""
    count = document.source.sentence_count
    columns = []
    if consensus:
        verdict = f"{consensus.verdict} {consensus.confidence:.0%}"
        columns.append(("Consensus", verdict, [meter(score, 1, "human") for score in consensus.sentence_scores]))
    gold = document.gold_sentences()
    if document.label is not None or gold is not None:
        columns.append(("Gold", document.label or "", _ticks(None if gold is None else gold.nonzero()[0], count)))
    columns += [(a.worker, a.label, _ticks(a.rationale_sentences, count)) for a in annotations]
    head = "".join(
        f"<th><bdi>{escape(name)}</bdi><small><bdi>{escape(label)}</bdi></small></th>" for name, label, _ in columns
    )
    rows = [
        f'<tr><td dir="auto">{escape(sentence)}</td>{"".join(f"<td>{cells[index]}</td>" for *_, cells in columns)}</tr>'
        for index, sentence in enumerate(document.source.sentences())
    ]
    head = f"<thead><tr><th><bdi>{escape(document.id)}</bdi></th>{head}</tr></thead>"
    return f'<table class="marks">{head}<tbody>{"".join(rows)}</tbody></table>'


def _ticks(marked: Iterable[int] | None, count: int) -> list[str]:
    if marked is None:
        return ['<span title="not asked">–</span>'] * count
    chosen = set(marked)
    return ['<span class="tick" role="img" aria-label="marked">●</span>' if i in chosen else "" for i in range(count)]
