"""Time, memory and the wait of other writers for an import of e-SNLI's size, against one of a tenth of it.

The pairs are simulated: random words, as many as e-SNLI's sentences have.

    python -m benchmarks.files.scale [--rows 570000] [FORMAT...]
"""

import argparse
import csv
import json
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.files.measuring import measured
from ratcot.formats.writing import write_rows

Rows = Iterator[dict[str, str]]


def pairs(count: int) -> Rows:
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghilmnoprstu", k=draw.randint(1, 7))) for _ in range(5000)]
    for _ in range(count):
        yield {
            "id": f"{draw.getrandbits(48)}.jpg#0r1e",
            "premise": " ".join(draw.choices(words, k=13)).capitalize() + ".",
            "hypothesis": " ".join(draw.choices(words, k=7)).capitalize() + ".",
            "label": draw.choice(["entailment", "neutral", "contradiction"]),
        }


def table(rows: Rows, path: Path) -> None:
    with path.open("wb") as file:
        write_rows(rows, path.suffix[1:], file, "pairs")


def eraser(rows: Rows, path: Path) -> None:
    path.mkdir()
    with (path / "docs.jsonl").open("w") as texts, (path / "train.jsonl").open("w") as annotations:
        for row in rows:
            for part in ("premise", "hypothesis"):
                print(json.dumps({"docid": f"{row['id']}_{part}", "document": row[part]}), file=texts)
            evidence = {"docid": f"{row['id']}_premise", "start_token": 1, "end_token": 3}
            line = {"annotation_id": row["id"], "classification": row["label"], "evidences": [[evidence]]}
            print(json.dumps(line), file=annotations)


def votes(rows: Rows, path: Path) -> None:
    """As many rows, if they are a multiple of three, in MARTA's columns: three simulated annotations a document."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["doc_id", "text", "label", "WorkerId", "worker_label", "rationale"])
        for number, row in enumerate(rows):
            for worker in range(number, number + 3) if number % 3 == 0 else ():
                text = f"{row['premise']} {row['hypothesis']}"
                writer.writerow(
                    [row["id"], text, row["label"], f"simulated {worker % 500}", row["label"], row["premise"]]
                )


WRITERS: dict[str, Callable[[Rows, Path], None]] = {
    **dict.fromkeys(("csv", "jsonl", "parquet", "xlsx"), table),
    "eraser": eraser,
    "marta": votes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(WRITERS))
    parser.add_argument("--rows", type=int, default=570_000)
    arguments = parser.parse_args()
    print("| format | CPU time | times that of a tenth | peak memory | longest wait to write |")
    for name in arguments.formats:
        costs = []
        for count in (arguments.rows // 10, arguments.rows):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"pairs.{name}")
                WRITERS[name](pairs(count), path)
                costs.append(measured(Path(folder, "home"), "import", "pairs", path))
            assert costs[-1].status == 0 and f" {count:,} " in costs[-1].output, costs[-1].output
        tenth, whole = costs
        figures = f"{whole.cpu_seconds:.0f} s | {whole.cpu_seconds / tenth.cpu_seconds:.1f} | {whole.megabytes:.0f} MB"
        print(f"| {name} | {figures} | {whole.longest_wait:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
