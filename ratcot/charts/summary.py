"""A run in one table: Table 1 of the co-training paper, with the linear rivals and uniform attention."""

from collections.abc import Sequence

from ratcot.charts.tables import REFERENCES, Table, about_error_reduction, measures_of, usual_pair, verdict_on
from ratcot.core.evaluation import UNIFORM, Evaluation, Figure
from ratcot.core.study import language_name
from ratcot.metrics.measures import MEASURES
from ratcot.metrics.summary import ArmResult, summarize_figures

_GAPS = ("sentence_l1", "word_l1", "word_l1_all")
_NONE = "–"


def scores_table(results: Sequence[ArmResult], languages: Sequence[str]) -> Table:
    """All that is known of a run that is not measured."""
    return Table([row for language in languages for row in _rows(results, language)], _about(results))


def measured_table(evaluation: Evaluation, languages: Sequence[str]) -> Table:
    """Attention is held against gold rationales where there are any, else against the crowd's marks."""
    reference = next((name for name in evaluation.references if _gaps(evaluation, name)), None)
    gaps = _gaps(evaluation, reference)
    own = (figure for figure in evaluation.figures if figure.reference == reference and not figure.minus)
    figures = {(figure.measure, figure.language, figure.system): figure for figure in own}
    results, rows = summarize_figures(evaluation.figures, languages), []
    for language in languages:
        systems = _rows(results, language)
        if gaps:
            systems.append(dict.fromkeys(systems[0], _NONE) | {"Language": language_name(language), "System": UNIFORM})
        for row in systems:
            rows.append(row | {MEASURES[n].title: with_spread(figures.get((n, language, row["System"]))) for n in gaps})
    about = f"{_about(results)} There are {evaluation.documents:,} test documents. {_about_the_gaps(gaps, reference)}"
    return Table(rows, about, _paired_sentence(evaluation, languages))


def with_spread(figure: Figure | None) -> str:
    return _NONE if figure is None else MEASURES[figure.measure].with_spread(figure.value, figure.spread)


def _gaps(evaluation: Evaluation, reference: str | None) -> list[str]:
    return [name for name in measures_of(evaluation, "plausibility", reference) if name in _GAPS]


def _rows(results: Sequence[ArmResult], language: str) -> list[dict[str, str]]:
    rows = []
    for cells in (result.cells() for result in results if result.language == language):
        del cells["Language"]
        rows.append({"Language": language_name(language), "System": cells.pop("Arm")} | cells)
    return rows


def _about(results: Sequence[ArmResult]) -> str:
    spread = ", ± the standard deviation over seeds" if any(result.seeds > 1 for result in results) else ""
    return f"Macro F1 on the test split at the round that validation chose{spread}. {about_error_reduction(results)}"


def _about_the_gaps(gaps: Sequence[str], reference: str | None) -> str:
    if reference is None:
        return "People have marked none of them, so there is no L′S or L′W."
    said = (
        f"L′S is the mean gap between sentence attention and {REFERENCES[reference]}, in hundredths; lower is closer."
    )
    if "word_l1" not in gaps:
        return f"{said} People marked whole sentences, so there is no L′W."
    return f"{said} L′W is that for words, within the marked sentences, or within all with the others against zeros."


def _paired_sentence(evaluation: Evaluation, languages: Sequence[str]) -> str:
    """Empty for a run with one arm."""
    pair, parts = usual_pair(evaluation), []
    if pair is None:
        return ""
    for language in languages:
        if found := evaluation.difference("f1", None, language, *pair):
            value, low, high = (MEASURES["f1"].shown(number, "+") for number in (found.value, found.low, found.high))
            parts.append(f"{value} in {language_name(language)} ({low} to {high}: {verdict_on(found)})")
    return f"With its paired 95% interval, the F1 of {pair[0]} minus {pair[1]} is {' and '.join(parts)}."
