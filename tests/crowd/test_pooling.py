"""MARTA's labels without any text, against crowd-kit on simulated crowds."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.metrics import average_precision_score

import ratcot
from benchmarks.consensus.crowds import CROWDS, crowd_kit_accuracy
from ratcot.crowd.habits import Likelihood, by_habit, log_odds
from ratcot.crowd.scoring import calibration_error, label_accuracy, mean_average_precision
from ratcot.crowd.votes import Answers


@pytest.mark.parametrize(
    "name",
    [
        "equal workers",
        "1 vote, labels 80:20",
        "2 votes, labels 90:10",
        "the same, three labels",
        "60% lean to one label",
        "own favourites, labels 60:30:10",
    ],
)
def test_marta_keeps_up_with_the_best_of_crowd_kit_and_knows_how_sure_it_is(name):
    frame, truth = CROWDS[name].simulate(50)
    found = ratcot.aggregate(frame, labels=range(len(CROWDS[name].shares)))
    chances = found.probabilities.to_numpy()
    assert found.converged
    assert label_accuracy(chances, truth) >= max(crowd_kit_accuracy(frame, truth, 15).values()) - 0.015
    assert calibration_error(chances, truth) < 0.08


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(2, 4), st.integers(1, 2))
def test_the_gradient_is_that_of_the_likelihood(seed, values, levels):
    random = np.random.default_rng(seed)
    likelihood = Likelihood(Answers(*(random.integers(n, size=12) for n in (5, 3, values)), 5, 3, values))
    habits, prior = random.normal(size=(1 + values + values**2, 3)), random.normal(size=(levels, values, 5))

    def expect(flat):
        return likelihood.expect(log_odds(flat.reshape(habits.shape), values), prior)

    numeric = approx_fprime(habits.ravel(), lambda flat: expect(flat).log_likelihood)
    assert by_habit(expect(habits).gradient).ravel() == pytest.approx(numeric, abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1))
def test_average_precision_is_scikit_learns(sentences):
    scores, truth = (np.array(column) for column in zip(*sentences, strict=True))
    expected = pytest.approx(average_precision_score(truth, scores)) if truth.any() else None
    assert mean_average_precision([scores], [truth]) == expected


def test_a_tie_scores_as_a_guess_and_calibration_compares_confidence_with_accuracy():
    chances, truth = np.array([[0.5, 0.5], [0.95, 0.05], [0.95, 0.05], [0.25, 0.75]]), np.array([0, 0, 1, 1])
    assert label_accuracy(chances, truth) == (0.5 + 1 + 0 + 1) / 4
    assert calibration_error(chances, truth) == pytest.approx((0 + (1.9 - 1) + 0.25) / 4)


def test_on_a_real_crowd_without_text_marta_keeps_up_with_the_majority(real_data):
    rows = [json.loads(line) for line in (real_data / "amazon" / "amazon.jsonl").read_text("utf-8").splitlines()]
    votes = pd.DataFrame(vote | {"task": task} for task, row in enumerate(rows) for vote in row["annotations"])
    labels, gaps = ["book", "other"], []
    truth = np.array([labels.index(row["label"]) for row in rows])
    for each in (1, 2, 3, 5):
        drawn = votes.sample(frac=1, random_state=50).groupby("task").head(each)[["task", "worker", "label"]]
        found = (ratcot.aggregate(drawn, method, labels=labels).probabilities for method in ("marta", "majority"))
        marta, majority = (label_accuracy(chances.sort_index().to_numpy(), truth) for chances in found)
        gaps.append(marta - majority)
    assert min(gaps) > -0.011  # two documents
    assert np.mean(gaps) >= 0


@pytest.mark.parametrize("seed", [101, 104, 117])
def test_a_crowd_that_all_leans_one_way_is_not_taken_for_documents_of_one_label(seed):
    frame, truth = CROWDS["all lean, 30 votes"].simulate(seed)
    assert (ratcot.aggregate(frame).labels == truth).mean() > 0.8  # the majority gets one half
