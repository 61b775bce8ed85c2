import io
import json
import sys
from pathlib import Path

import pytest
import torch

from ratcot.cli import aligning
from ratcot.formats import limits
from tests.commands import ratcot
from tests.neural.models import WORDS, awesome_checkpoint, random_sentences


@pytest.fixture
def align(tmp_path):
    awesome_checkpoint(tmp_path / "model")

    def run(content):
        (tmp_path / "pairs").write_bytes(content)
        return ratcot("align", tmp_path / "pairs", "--encoder", tmp_path / "model")

    return run


def links_in(line):
    return {tuple(map(int, link.split("-"))) for link in line.split()}


@pytest.mark.parametrize("old", [False, True])
def test_a_checkpoint_of_awesome_align_gives_its_own_links(align, tmp_path, monkeypatch, old):
    model, tokenizer = awesome_checkpoint(tmp_path / "model")
    if old:  # without a type, and in the format of torch before 1.6
        config = json.loads((tmp_path / "model" / "config.json").read_text())
        del config["model_type"]
        (tmp_path / "model" / "config.json").write_text(json.dumps(config))
        torch.save(model.state_dict(), tmp_path / "model" / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    sentences = [*random_sentences(40), ["W1", "w1"], ["w1", "W1"]]
    pairs = list(zip(sentences[::2], sentences[1::2], strict=True))
    monkeypatch.setattr(aligning, "_CHUNK_WORDS", 150)
    result = align("".join(f"{' '.join(left)} ||| {' '.join(right)}\n" for left, right in pairs).encode())

    def own_links(pair):
        pieces = [[tokenizer.tokenize(word) for word in side] for side in pair]
        ids = [torch.tensor([tokenizer.encode([piece for word in side for piece in word])]) for side in pieces]
        words = [[[index for index, word in enumerate(side) for _ in word]] for side in pieces]
        return model.get_aligned_word(*ids, *words, "cpu", 0, 0, align_layer=2, test=True)[0]

    assert (result.returncode, result.stderr) == (0, "")
    assert list(map(links_in, result.stdout.splitlines())) == list(map(own_links, pairs))


def test_each_line_gets_its_line_and_the_faulty_ones_are_named(align, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 50)
    good = b"w1 w2 ||| w1 w2"
    lines = [good, b"", b"w1 w2", b"w1 ||| ", b"a ||| b ||| c", b"caf\xe9 ||| w1", b"w1 " * 60 + good, b"w1 w2|||w1 w2"]
    result = align(b"\n".join(lines))
    assert result.stdout == "0-0 1-1\n" + "\n" * 6 + "0-0 1-1\n"
    assert result.returncode == 2
    said = "Line 3 has no |||", "Line 5 has more than one", "Line 6 is not UTF-8", "Line 7 has more than 50"
    assert all(part in result.stderr for part in (*said, "1 line had words on one side", "4 lines could not be read"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_with_blank_lines_is_no_fault(align, encoding):
    result = align("\r\nw1 w2 ||| w1 w2\r\n \r\n".encode(encoding))
    assert (result.returncode, result.stdout, result.stderr) == (0, "\n0-0 1-1\n\n", "")


def test_a_sentence_beyond_the_models_positions_is_not_cut(align):
    sentence = " ".join(WORDS * 7)
    assert {(index, index) for index in range(210)} <= links_in(align(f"{sentence} ||| {sentence}".encode()).stdout)


def test_standard_input_is_answered_before_it_ends(tmp_path, monkeypatch, capsysbinary):
    awesome_checkpoint(tmp_path)
    answered = []

    class Pipe(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, space):
            answered.append(capsysbinary.readouterr().out)
            return io.BytesIO(b"w1 ||| w1\n" * (len(answered) < 4)).readinto(space)

    monkeypatch.setattr(aligning, "_CHUNK_WORDS", 1)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Pipe())))
    aligning.align(Path("-"), str(tmp_path))
    assert answered == [b"", b"0-0\n", b"0-0\n", b"0-0\n"]


def test_a_missing_file_is_refused(tmp_path):
    result = ratcot("align", tmp_path / "none")
    assert (result.returncode, result.stdout, "Cannot read" in result.stderr) == (2, "", True)
