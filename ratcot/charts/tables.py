"""A run's figures as tables and plain sentences, for pages, reports and papers."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from tabulate import tabulate

from ratcot.charts.styles import SYSTEMS
from ratcot.core.evaluation import Evaluation, Figure
from ratcot.core.settings import COTRAINING_ARMS
from ratcot.core.study import language_name
from ratcot.cotraining.references import CROWD_SHARE
from ratcot.metrics.measures import MEASURES, Group
from ratcot.metrics.summary import ArmResult, summarize_figures

TABLE_FORMATS = {"csv": "csv", "markdown": "md", "latex": "tex"}  # with their files' suffixes
REFERENCES = {"gold": "a gold rationale", "crowd": "the crowd's marks"}
_IN_LATEX = {"′S": "$'_S$", "′W": "$'_W$", "−": "$-$", "±": r"$\pm$", "–": "--"}


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, str]]  # no user's text is in them
    # Both stand under it, except in CSV.
    about: str = ""
    finding: str = ""

    def text(self, file_format: str) -> str:
        if file_format == "csv":
            file = io.StringIO()
            writer = csv.DictWriter(file, self.rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows({name: cell.replace("−", "-") for name, cell in row.items()} for row in self.rows)
            return file.getvalue()
        layout = {"markdown": "github", "latex": "latex_booktabs", "html": "html"}[file_format]
        text = tabulate(self.rows, "keys", layout, disable_numparse=True)
        for note in filter(None, (self.about, self.finding)):
            text += "\n\n" + {"latex": note.replace("%", r"\%"), "html": f"<p>{escape(note)}</p>"}.get(
                file_format, note
            )
        for sign, command in _IN_LATEX.items() if file_format == "latex" else ():
            text = text.replace(sign, command)
        return f"{text}\n"


def measures_of(evaluation: Evaluation, group: Group, reference: str | None) -> list[str]:
    """Those that were measured, and that people's marks are fine enough for."""
    by_word = reference is not None and evaluation.references[reference].by_word
    measured = {figure.measure for figure in evaluation.figures if figure.reference == reference}
    return [n for n, m in MEASURES.items() if m.group == group and n in measured and (by_word or not m.needs_words)]


def systems_of(evaluation: Evaluation, measures: Sequence[str], reference: str | None) -> list[str]:
    found = {f.system for f in evaluation.figures if f.measure in measures and f.reference == reference}
    return sorted(found, key=SYSTEMS.index)


def figures_table(evaluation: Evaluation, group: Group, reference: str | None, languages: Sequence[str]) -> Table:
    """A row for each language and system, with each measure and its 95% interval."""
    measures, rows = measures_of(evaluation, group, reference), []
    found = {
        (f.measure, f.language, f.system): f for f in evaluation.figures if f.reference == reference and not f.minus
    }
    results = {(result.arm, result.language): result for result in summarize_figures(evaluation.figures, languages)}
    for language in languages:
        for system in systems_of(evaluation, measures, reference):
            own = {name: found.get((name, language, system)) for name in measures}
            if any(own.values()):
                row = {"Language": language_name(language), "System": system}
                row |= {MEASURES[name].title: with_interval(figure) for name, figure in own.items()}
                if own.get("f1"):
                    row |= _label_cells(results[system, language])
                rows.append(row)
    return Table(rows)


def differences_table(evaluation: Evaluation, first: str, second: str, languages: Sequence[str]) -> Table:
    rows = []
    for group, reference in sections(evaluation):
        for name in measures_of(evaluation, group, reference):
            for language in languages:
                if difference := evaluation.difference(name, reference, language, first, second):
                    rows.append(
                        {
                            "Measure": MEASURES[name].title + (f" ({reference})" if reference else ""),
                            "Language": language_name(language),
                            f"{first} − {second}": with_interval(difference),
                            "Verdict": verdict_on(difference),
                        }
                    )
    return Table(rows)


def sections(evaluation: Evaluation) -> list[tuple[Group, str | None]]:
    """Each group of measures that has figures, with its reference."""
    wanted: list[tuple[Group, str | None]] = [("plausibility", reference) for reference in evaluation.references]
    wanted = [("labels", None), *wanted, ("faithfulness", None)]
    return [section for section in wanted if measures_of(evaluation, *section)]


def usual_pair(evaluation: Evaluation) -> tuple[str, str] | None:
    """The two arms that a run is about: rationalized and vanilla, if it has them."""
    arms = [
        arm for arm in ("rationalized", "vanilla", "partial", "full") if arm in systems_of(evaluation, ["f1"], None)
    ]
    return (arms[0], arms[1]) if len(arms) > 1 else None


def about_the_figures(evaluation: Evaluation) -> str:
    return (
        f"On {evaluation.documents:,} test documents, at the rounds that validation chose, as means over seeds. "
        "Brackets and bars are 95% intervals, from drawing the documents and the seeds again."
    )


def about_the_section(evaluation: Evaluation, group: Group, reference: str | None) -> str:
    if group == "labels":
        results = summarize_figures(evaluation.figures, list({figure.language for figure in evaluation.figures}))
        rivals = "The linear rivals, tfidf and mean-vector, learn from the same labels as partial."
        return f"{rivals} {about_error_reduction(results)}"
    hard = f"A network's hard rationale is {evaluation.cut}."
    if reference is None:
        return f"{hard} Beside each arm stands the same network with as many words drawn at random."
    coverage = evaluation.references[reference]
    some = "All" if coverage.documents == evaluation.documents else f"Only {coverage.documents:,}"
    said = f"{some} of the documents {'has' if coverage.documents == 1 else 'have'} {REFERENCES[reference]}"
    said += ", on words." if coverage.by_word else ", on whole sentences."
    if reference == "crowd":
        said += f" A sentence counts if {CROWD_SHARE:.0%} of those asked marked it."
    elif coverage.documents < evaluation.documents:
        said += " AUPRC, token F1 and IOU F1 take the others to have an empty one, as ERASER does."
    return f"{said} {hard}"


def about_error_reduction(results: Sequence[ArmResult]) -> str:
    """What it is, or why the table has none."""
    arms = {result.arm for result in results}
    meaning = "the share of the gap from partial to full that an arm closes"
    if any(result.error_reduction is not None for result in results):
        return f"Error reduction is {meaning}; a small gap makes it noise, and without a gap there is none."
    # While a run goes on, one arm may be a seed ahead of another.
    complete = {"partial", "full"} <= arms and arms & {*COTRAINING_ARMS} and len({r.seeds for r in results}) == 1
    why = "full did not beat partial" if complete else "it takes the results of partial, full and a co-training arm"
    return f"Error reduction ({meaning}) is not given, since {why}."


def difference_sentence(difference: Figure) -> str:
    measure, verdict = MEASURES[difference.measure], verdict_on(difference)
    amounts = [measure.shown(value, "+") for value in (difference.value, difference.low, difference.high)]
    return (
        f"In {language_name(difference.language)}, {difference.system} minus {difference.minus} is {amounts[0]} "
        f"(95% interval {amounts[1]} to {amounts[2]}): "
        + (f"{verdict}." if difference.is_noise else f"{verdict}, beyond the noise.")
    )


def verdict_on(difference: Figure) -> str:
    if difference.is_noise:
        return (
            "the same in every draw, so within the noise" if difference.low == difference.high else "within the noise"
        )
    first_wins = (difference.value < 0) == MEASURES[difference.measure].lower_is_better
    return f"{difference.system if first_wins else difference.minus} is better"


def with_interval(figure: Figure | None) -> str:
    if figure is None:
        return "–"
    value, low, high = map(MEASURES[figure.measure].shown, (figure.value, figure.low, figure.high))
    return f"{value} ({low} to {high})"


def _label_cells(result: ArmResult) -> dict[str, str]:
    return {
        "Spread over seeds": "–" if result.spread is None else f"± {100 * result.spread:.1f}",
        "Error reduction": result.cells()["Error reduction"],
    }
