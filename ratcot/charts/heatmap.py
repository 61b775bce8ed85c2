"""Both views of a document side by side, shaded by attention. assets/heatmap.css and .js go with it."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape

import numpy as np

from ratcot.charts.marks import meter
from ratcot.charts.rationales import Rationale
from ratcot.core.arrays import Bools, starts
from ratcot.core.documents import View
from ratcot.core.learning import Alignment, Attention
from ratcot.core.runs import RunDocument, StoredPrediction
from ratcot.core.study import language_name

_MARKED = 0.5  # the score from which a whole sentence is drawn as marked


def attention_heatmap(seen: RunDocument, stored: Sequence[StoredPrediction], human: Rationale | None) -> str:
    """`stored` holds the source's prediction, then the translation's. All text is escaped."""
    document, views = seen.document, seen.document.views()
    alignments = seen.alignment, seen.alignment.reversed()
    marked = _marked_words(human, seen.alignment)
    sides = [
        _sentences(side, views[side], stored[side].prediction.attention, alignments[side], marked[side])
        for side in (0, 1)
    ]
    flagged = document.translation.flagged if document.translation else ()
    rows = []
    for index, (source, target) in enumerate(zip(*sides, strict=True)):
        people = f'<td class="people">{meter(human.sentences[index], 1, "human")}</td>' if human else ""
        flag = ' <em class="flag">not translated</em>' if index in flagged else ""
        rows.append(f"<tr>{people}{source}</td>{target}{flag}</td></tr>")
    head = "".join(_heading(item, seen.label or document.label) for item in stored)
    people = '<th class="people">Marks</th>' if human else ""
    return (
        f'{_legend(human)}<table class="attention"><thead><tr>{people}{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>"
    )


def _legend(human: Rationale | None) -> str:
    items = [
        '<span><i class="ramp"></i> A word: its share of the attention, from low to high</span>',
        '<span><i class="key model"></i> A sentence: its attention</span>',
    ]
    if human:
        items.append(
            f'<span><i class="key human"></i> Marks: {escape(human.meaning)}; '
            '<span class="marked">underlined</span> where marked</span>'
        )
    return f'<p class="legend">{"".join(items)}<span>Point at a word to see its links.</span></p>'


def _heading(stored: StoredPrediction, truth: str | None) -> str:
    prediction, checkpoint = stored.prediction, stored.checkpoint
    verdict = f"<b><bdi>{escape(prediction.label)}</bdi></b> {prediction.confidence:.0%}"
    if truth is not None:
        verdict += ", ✓ right" if prediction.label == truth else f", ✗ should be <bdi>{escape(truth)}</bdi>"
    if stored.pseudo_label is not None:
        verdict += f" · the other view taught <bdi>{escape(stored.pseudo_label)}</bdi>"
    title = f"{escape(language_name(checkpoint.language))}, round {checkpoint.round}"
    return f'<th class="weight"></th><th>{title}<small>{verdict}</small></th>'


def _marked_words(human: Rationale | None, alignment: Alignment) -> list[Bools]:
    """In both views. Marked spans reach the translation through the word links."""
    lengths = alignment.source_lengths, alignment.target_lengths
    if human is None or human.words is None:
        sentences = np.zeros(len(lengths[0]), dtype=bool) if human is None else human.sentences >= _MARKED
        return [np.repeat(sentences, counts) for counts in lengths]
    linked = alignment.links[human.words[alignment.links[:, 0]], 1]
    return [human.words, np.isin(np.arange(lengths[1].sum()), linked)]


def _sentences(side: int, view: View, attention: Attention, alignment: Alignment, marked: Bools) -> list[str]:
    """For each sentence, the cell with its weight and the still open cell with its words."""
    links = defaultdict(list)
    for word, other in alignment.links.tolist():
        links[word].append(f"{1 - side}-{other}")
    shares = attention.words * np.repeat(attention.sentences, view.sentence_lengths)
    # The square root, or one strong word would leave the rest of a long document blank.
    shades, spans = np.sqrt(shares / shares.max()), view.word_spans.tolist()
    cells = []
    for index, (first, length) in enumerate(zip(starts(view.sentence_lengths), view.sentence_lengths, strict=True)):
        parts = []
        for word in range(first, first + length):
            start, end = spans[word]
            if word > first and (gap := escape(view.text[spans[word - 1][1] : start])):
                parts.append(f'<span class="marked">{gap}</span>' if marked[word - 1] and marked[word] else gap)
            parts.append(
                f'<span class="word{" marked" if marked[word] else ""}" data-word="{side}-{word}" '
                f'data-links="{" ".join(links[word])}" data-weight="{attention.words[word]:.1%}" '
                f'style="--shade:{shades[word]:.2f}">{escape(view.text[start:end])}</span>'
            )
        weight = meter(attention.sentences[index], attention.sentences.max(), "model")
        cells.append(f'<td class="weight">{weight}</td><td dir="auto" lang="{escape(view.language)}">{"".join(parts)}')
    return cells
