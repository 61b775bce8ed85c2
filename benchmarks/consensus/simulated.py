"""MARTA beside crowd-kit on simulated crowds: without text, with text that says nothing, and on the demo's reviews.

python -m benchmarks.consensus.simulated [--seeds N]
"""

from argparse import ArgumentParser
from collections.abc import Sequence

import numpy as np
from scipy.stats import spearmanr

import ratcot
from benchmarks.consensus.crowds import CROWDS, crowd_kit_accuracy
from benchmarks.consensus.studies import Encoded, encode, frame_of
from benchmarks.consensus.tables import Table
from ratcot.core.arrays import segments
from ratcot.core.resources import APP_FOLDER
from ratcot.crowd.methods import estimate
from ratcot.crowd.reliability import worker_fields
from ratcot.crowd.scoring import label_accuracy, mean_average_precision
from ratcot.crowd.simulation import simulate_crowd
from ratcot.crowd.votes import Votes

MIXED = {"careful": 12, "careless": 5, "contrary": 3}


def labels_only(demo: Encoded, seeds: Sequence[int]) -> None:
    table = Table("label accuracy")
    for name, crowd in CROWDS.items():
        for seed in seeds:
            frame, truth = crowd.simulate(seed)
            labels = list(range(len(crowd.shares)))
            for method, accuracy in crowd_kit_accuracy(frame, truth).items():
                table.add(name, method, accuracy)
            chances = ratcot.aggregate(frame, labels=labels).probabilities.to_numpy()
            table.add(name, "marta", label_accuracy(chances, truth))
            # Real reviews, which have nothing to do with the simulated labels.
            unrelated = [demo.documents[index % len(demo.documents)] for index in range(crowd.documents)]
            names = [list(map(str, range(count))) for count in (crowd.documents, crowd.workers, len(labels))]
            lengths = np.array([document.source.sentence_count for document in unrelated])
            task, worker, label = frame.to_numpy().T
            votes = Votes.from_arrays(names[0], names[1], names[2], lengths, (task, worker, label), None)
            chances = estimate("marta", votes, demo.features.networks(unrelated, len(labels))).labels
            table.add(name, "marta, unrelated text", label_accuracy(chances, truth))
    table.show()


def careless_and_contrary(demo: Encoded, seeds: Sequence[int]) -> None:
    table = Table("the demo's reviews, 40% careless or contrary")
    rationales = [gold for document in demo.documents if (gold := document.gold_sentences()) is not None]
    for seed in seeds:
        annotations = simulate_crowd(demo.documents, demo.labels, MIXED, 3, seed)
        votes = demo.votes(annotations)
        for method, accuracy in crowd_kit_accuracy(frame_of(votes), demo.truth).items():
            table.add(method, "label accuracy", accuracy)
        right = votes.labels.by_worker(1.0 * (votes.labels.value == demo.truth[votes.labels.item]))
        for method in ("majority", "marta"):
            found = estimate(method, votes, demo.networks)
            workers = worker_fields(votes.worker_consensus(found), len(demo.labels))
            scores = segments(found.importance, votes.lengths)
            ranks = spearmanr([w["reliability"] for w in workers.values()], right / votes.labels.by_worker())
            flagged = [(worker["flag"] or "careful") in name for name, worker in workers.items()]
            table.add(method, "label accuracy", label_accuracy(found.labels, demo.truth))
            table.add(method, "rationale average precision", mean_average_precision(scores, rationales))
            table.add(method, "rank correlation of workers", ranks.statistic)
            table.add(method, "workers flagged as what they are", float(np.mean(flagged)))
    table.show()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = range(parser.parse_args().seeds)
    demo = encode(sorted((APP_FOLDER / "data" / "demo").glob("*.jsonl")))
    careless_and_contrary(demo, seeds)
    labels_only(demo, seeds)


if __name__ == "__main__":
    main()
