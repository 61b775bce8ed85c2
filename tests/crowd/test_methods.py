"""The four methods, with the real network on made-up sentence vectors."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from ratcot.core.documents import Annotation
from ratcot.crowd.baselines import dawid_skene, majority
from ratcot.crowd.marta import marta
from ratcot.crowd.marta_paper import marta_paper
from ratcot.crowd.simulation import simulate_crowd
from ratcot.crowd.votes import Votes
from ratcot.neural.sentence_network import SentenceNetwork
from tests.samples import document

LABELS = ["no", "yes"]
CROWD = {"careful": 7, "careless": 3, "contrary": 2}
REVIEWS = [
    document(str(i), list("abcdef"), label=LABELS[i % 2], rationale_sentences=(i % 3, 3 + i % 5 // 2))
    for i in range(160)
]


def vectors(signal):
    """Noise, in which rationale sentences stand out and point to the label by `signal`."""
    noise = np.random.default_rng(0).normal(size=(len(REVIEWS), 6, 12))
    for review, sentences in zip(REVIEWS, noise, strict=True):
        sentences[review.gold_sentences(), :4] += signal
        sentences[review.gold_sentences(), 4:8] += signal if review.label == "yes" else -signal
    return list(noise)


def infer(method, votes, sentence_vectors):
    def new_model(seed):
        labels, cpu = len(votes.label_names), torch.device("cpu")
        return SentenceNetwork(sentence_vectors, labels, cpu, independent=method is marta, seed=seed)

    return votes.consensus(
        "", method(votes, new_model, lambda _: None) if method in (marta, marta_paper) else method(votes)
    )


def crowd_votes(annotated=REVIEWS):
    return Votes.collect({r.id: 6 for r in REVIEWS}, simulate_crowd(annotated, LABELS, CROWD, 3, seed=1), LABELS)


def accuracy(consensus, reviews=REVIEWS):
    return np.mean([consensus.documents[review.id].label == review.label for review in reviews])


def precision(consensus, reviews=REVIEWS):
    return np.mean(
        [average_precision_score(r.gold_sentences(), consensus.documents[r.id].sentence_scores) for r in reviews]
    )


def test_marta_beats_the_majority_and_tells_the_kinds_of_annotator_apart():
    consensus, votes = infer(marta, crowd_votes(), vectors(1.5)), infer(majority, crowd_votes(), None)
    assert consensus.converged
    assert accuracy(consensus) > accuracy(votes) + 0.1
    assert precision(consensus) > precision(votes) + 0.1
    ranked = sorted(consensus.workers, key=lambda name: consensus.workers[name].reliability.mean)
    assert [name.split("-")[1] for name in ranked] == ["contrary"] * 2 + ["careless"] * 3 + ["careful"] * 7


@pytest.mark.parametrize("method", [marta, marta_paper])
def test_the_network_labels_documents_that_no_one_annotated(method):
    consensus = infer(method, crowd_votes(REVIEWS[:120]), vectors(1.5))
    assert accuracy(consensus, REVIEWS[120:]) > 0.85
    assert precision(consensus, REVIEWS[120:]) > 0.8


def test_text_that_says_nothing_does_marta_no_harm():
    votes = crowd_votes(REVIEWS[:140])
    consensus = infer(marta, votes, vectors(0))
    assert accuracy(consensus, REVIEWS[:140]) >= accuracy(infer(dawid_skene, votes, None), REVIEWS[:140]) - 0.02
    assert max(consensus.documents[review.id].confidence for review in REVIEWS[140:]) < 0.7


def test_dawid_skene_turns_a_contrary_annotator_around():
    assert accuracy(infer(dawid_skene, crowd_votes(), None)) > accuracy(infer(majority, crowd_votes(), None)) + 0.05


def test_the_majority_reports_a_tie_as_a_tie():
    answers = [Annotation("a", "1", "no", (0,)), Annotation("a", "2", "yes", ()), Annotation("b", "1", "no", None)]
    documents = infer(majority, Votes.collect({"a": 2, "b": 1, "c": 1}, answers, LABELS), None).documents
    assert [d.label for d in documents.values()] == [None, "no", None]
    assert documents["a"].sentence_scores.tolist() == [0.5, 0]


ANSWERS = st.dictionaries(
    st.tuples(st.sampled_from("abc"), st.sampled_from("1234")),
    st.tuples(st.sampled_from("xyz"), st.sampled_from([None, (), (0,)])),
    min_size=1,
)


@pytest.mark.parametrize(("method", "examples"), [(majority, 60), (dawid_skene, 60), (marta, 60), (marta_paper, 3)])
def test_any_small_crowd_gives_probabilities(method, examples):
    @settings(max_examples=examples)
    @given(ANSWERS)
    def check(answers):
        annotations = [Annotation(*who, *what) for who, what in answers.items()]
        votes = Votes.collect({"a": 1, "b": 3, "c": 2}, annotations, list("xyz"))
        consensus = infer(method, votes, [np.ones((length, 4)) for length in votes.lengths])
        for result in consensus.documents.values():
            assert sum(result.probabilities.values()) == pytest.approx(1)
            assert ((result.sentence_scores >= 0) & (result.sentence_scores <= 1)).all()
        assert all(0 < worker.reliability.mean < 1 for worker in consensus.workers.values())

    check()
