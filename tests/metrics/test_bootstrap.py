import numpy as np
import pytest

from ratcot.charts.tables import Table, difference_sentence
from ratcot.core.evaluation import Figure
from ratcot.metrics.bootstrap import Tally


def figures(**systems):
    """Each system is [seeds, documents]."""
    tally = Tally(400)
    for system, seeds in systems.items():
        for (seed, document), value in np.ndenumerate(seeds):
            tally.add({"sentence_ap": [value]}, document, "gold", "en", system, seed)
    return {(figure.system, figure.minus): figure for figure in tally.figures()}


def test_an_interval_is_about_two_standard_errors_and_leaves_undefined_documents_out():
    values = np.random.default_rng(0).normal(0.5, 0.2, (1, 400))
    values[0, 100:] = np.nan
    (figure,) = figures(a=values).values()
    assert figure.value == pytest.approx(np.nanmean(values))
    assert (figure.high - figure.low) / 2 == pytest.approx(1.96 * np.nanstd(values) / 10, rel=0.12)


def test_pairing_finds_a_small_steady_gain_that_the_separate_intervals_hide():
    random = np.random.default_rng(0)
    base = random.normal(0.5, 0.2, (1, 400))
    found = figures(a=base + 0.005 + random.normal(0, 0.005, 400), b=base)
    assert found["a", None].low < found["b", None].value
    assert not found["a", "b"].is_noise


def test_a_gain_in_one_seed_of_three_is_within_the_noise():
    found = figures(a=np.zeros((3, 400)) + np.array([[0.3], [0], [0]]), b=np.zeros((3, 400)))
    assert (found["a", "b"].value, found["a", "b"].is_noise) == (pytest.approx(0.1), True)
    assert found["a", None].spread == pytest.approx(0.3 / 3**0.5)


@pytest.mark.parametrize(("measure", "winner"), [("comprehensiveness", "vanilla"), ("sufficiency", "full")])
def test_the_verdict_knows_where_lower_is_better(measure, winner):
    sentence = difference_sentence(Figure(measure, None, "fr", "full", "vanilla", -0.2, -0.3, -0.1, None, 1))
    assert sentence.endswith(f"is −0.200 (95% interval −0.300 to −0.100): {winner} is better, beyond the noise.")


def test_a_latex_table_is_plain_ascii():
    text = Table([{"L′S": "−1.0 ± 2", "Error reduction": "40%", "IOU F1": "–"}]).text("latex")
    assert text.isascii() and r"L$'_S$" in text and r"40\%" in text and r"$-$1.0 $\pm$ 2" in text
