"""A document's sentences beside everyone's marks. assets/marks.css goes with it."""

from collections.abc import Iterable, Sequence
from html import escape

from ratcot.core.consensus import DocumentConsensus
from ratcot.core.documents import Annotation, Document


def meter(value: float, full: float, kind: str) -> str:
    """A percentage over a bar that is full at `full`."""
    return f'<span class="meter {kind}" style="--fill:{value / full:.2f}">{value:.0%}</span>'


def marks_table(
    document: Document, annotations: Sequence[Annotation], consensus: DocumentConsensus | None, *, settled: bool = False
) -> str:
    """A column for the consensus, the gold and each annotator, under the label that they gave. All text is escaped."""
    count = document.source.sentence_count
    columns = []
    if consensus:
        verdict = f"{consensus.verdict} {consensus.confidence:.0%}"
        columns.append(("Consensus", verdict, [meter(score, 1, "human") for score in consensus.sentence_scores]))
    gold = document.gold_sentences()
    if document.label is not None or gold is not None:
        ticks = _ticks(None if gold is None else gold.nonzero()[0], count)
        columns.append(("Settled" if settled else "Gold", document.label or "", ticks))
    for given in annotations:
        name = f"{given.worker} (excluded)" if given.excluded else given.worker
        columns.append((name, given.label, _ticks(given.rationale_sentences, count)))
    head = "".join(
        f"<th><bdi>{escape(name)}</bdi><small><bdi>{escape(label)}</bdi></small></th>" for name, label, _ in columns
    )
    rows = [
        f'<tr><td dir="auto">{escape(sentence)}</td>{"".join(f"<td>{cells[index]}</td>" for *_, cells in columns)}</tr>'
        for index, sentence in enumerate(document.source.sentences())
    ]
    head = f"<thead><tr><th><bdi>{escape(document.id)}</bdi></th>{head}</tr></thead>"
    return f'<table class="marks">{head}<tbody>{"".join(rows)}</tbody></table>'


def latest_answers(moves: Sequence[tuple[str, DocumentConsensus, DocumentConsensus]]) -> str:
    """A card for each document's id, with its consensus before and after its last answer. All text is escaped."""
    line = "overflow: hidden; text-overflow: ellipsis; white-space: nowrap"
    cards = []
    for identifier, before, now in moves:
        turned = before.verdict != now.verdict
        colour = "230, 159, 0" if turned or now.confidence < before.confidence else "35, 135, 210"
        old = f"<bdi>{escape(before.verdict)}</bdi> " * turned + f"{before.confidence:.1%}"
        cards.append(
            f'<div style="min-width: 0; padding: .35rem .6rem; border-radius: .4rem; background: rgba({colour}, .14)">'
            f'<div style="{line}; font-size: .8rem"><bdi>{escape(identifier)}</bdi></div>'
            f"{old} → <b><bdi>{escape(now.verdict)}</bdi> {now.confidence:.1%}</b></div>"
        )
    return (
        '<div style="font-size: .875rem; margin-bottom: .3rem">Latest answers, and how the consensus moved</div>'
        '<div class="moves" style="display: grid; gap: .5rem; overflow-wrap: anywhere; '
        f'grid-template-columns: repeat(auto-fill, minmax(13rem, 1fr))">{"".join(cards)}</div>'
    )


def _ticks(marked: Iterable[int] | None, count: int) -> list[str]:
    if marked is None:
        return ['<span title="not asked">–</span>'] * count
    chosen = set(marked)
    return ['<span class="tick" role="img" aria-label="marked">●</span>' if i in chosen else "" for i in range(count)]
