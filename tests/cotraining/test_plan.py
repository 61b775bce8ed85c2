from collections import Counter

import pytest

from ratcot.core.documents import Annotation
from ratcot.core.errors import RatcotError
from ratcot.core.settings import TrainRequest
from ratcot.cotraining.plan import plan_run
from tests.samples import document

LABELS = ["common", "rare"]


def labelled(count=200, prefix="", **fields):
    return [document(f"{prefix}{i}", label=LABELS[i % 5 == 0], **fields) for i in range(count)]


def plan(documents, annotations=(), **request):
    return plan_run(documents, annotations, LABELS, TrainRequest(**request))


def test_made_splits_and_labelled_shares_are_stratified_and_seeded():
    documents = labelled()
    made = plan(documents, labelled=0.25)
    assert Counter((made.splits[d.id], d.label) for d in documents) == {
        **{("train", "common"): 112, ("val", "common"): 24, ("test", "common"): 24},
        **{("train", "rare"): 28, ("val", "rare"): 6, ("test", "rare"): 6},
    }
    assert Counter(made.gold[identifier] for identifier in made.labelled[0]) == {"common": 28, "rare": 7}
    assert made == plan(documents, labelled=0.25)
    assert made.labelled[0] != made.labelled[1]


def test_given_splits_stand_and_only_the_missing_one_is_made():
    made = plan(labelled(split="train") + labelled(10, "t", split="test"))
    assert Counter(made.splits.values()) == {"train": 170, "val": 30, "test": 10}
    assert all(made.splits[f"t{i}"] == "test" for i in range(10))


def test_pairs_that_share_a_premise_share_a_split():
    pairs = [document(str(i), [f"Premise {i // 3}.", f"Claim {i}."], label=LABELS[i % 2]) for i in range(150)]
    splits = plan(pairs).splits
    assert all(splits[str(i)] == splits[str(i // 3 * 3)] for i in range(150))
    assert set(splits.values()) == {"train", "val", "test"}


def test_unlabelled_documents_are_the_pool_and_without_any_a_fifth_keeps_its_labels():
    with_pool = plan(labelled() + [document(f"u{i}") for i in range(9)])
    assert (len(with_pool.labelled[0]), with_pool.arms) == (140, ("partial", "vanilla", "rationalized"))
    without = plan(labelled())
    assert len(without.labelled[0]) == 28
    assert "0.2" in without.notices[0]


def test_consensus_labels_train_and_validate_while_gold_scores_the_test():
    documents = labelled()
    made = plan(documents, [Annotation(d.id, "w", d.label, None) for d in documents], labels_from="consensus")
    assert {made.splits[identifier] for identifier in made.gold} == {"test"}
    assert Counter(made.splits[identifier] for identifier in made.voted) == {"train": 140, "val": 30}


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (labelled(), {"labelled": 0.1}, "'rare' has 3 to train on.* Raise the labelled share to 0.18"),
        (labelled(20), {"labelled": 1}, "Import or annotate more documents with the label 'rare'"),
        (labelled(1), {}, "too few labelled documents"),
        ([document("a")], {}, "No document has a gold label or an annotation"),
        (labelled(), {"labels_from": "consensus"}, "no annotations yet"),
        (labelled(), {"labelled": 1, "arms": ["vanilla"]}, "No arm can run"),
        (labelled(), {"labelled": 20}, "at most 1, such as 0.2"),
        (labelled(), {"arms": ["vanila"]}, "no arm 'vanila'"),
    ],
)
def test_a_run_that_cannot_work_is_refused_with_a_remedy(documents, options, message):
    with pytest.raises(RatcotError, match=message):
        plan(documents, **options)
