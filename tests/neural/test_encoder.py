import numpy as np
import pytest
import torch
import transformers

from ratcot.core.errors import RatcotError
from ratcot.core.presets import DEFAULT_ENCODER
from ratcot.neural import aligner
from ratcot.neural.aligner import link_document, link_words
from ratcot.neural.encoder import Encoder
from ratcot.neural.hub import find_model

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def encoder():
    return Encoder(find_model(DEFAULT_ENCODER), 1, CPU, torch.float32)


def tiny_bert(folder, seed=0):
    """Random weights, and room for only 12 pieces at a time."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "film", "##s"]
    transformers.BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=8,
        hidden_size=8,
        num_hidden_layers=5,
        num_attention_heads=2,
        intermediate_size=8,
        max_position_embeddings=16,
    )
    model = transformers.BertModel(config).eval()
    model.save_pretrained(folder)
    return model


def test_a_word_is_the_mean_of_its_pieces_over_the_last_layers_joined(tmp_path):
    layers = tiny_bert(tmp_path)(torch.tensor([[2, 5, 6, 7, 3]]), output_hidden_states=True).hidden_states
    states = torch.cat(layers[-4:], dim=-1)[0].detach().numpy()
    (sentence,) = Encoder(find_model(str(tmp_path)), 4, CPU, torch.float32).encode([["good", "films"]])
    assert sentence.word_vectors == pytest.approx(np.array([states[1], states[2:4].mean(axis=0)]), abs=3e-3)


def test_a_sentence_too_long_for_the_model_is_read_in_windows(tmp_path):
    tiny_bert(tmp_path)
    ending = ["film"] * 11 + ["good"]
    long, last = Encoder(find_model(str(tmp_path)), 1, CPU, torch.float32).encode([["good"] * 24 + ending, ending])
    assert len(long.word_vectors) == 36
    assert long.word_vectors[24:] == pytest.approx(last.word_vectors, abs=3e-3)


def test_a_folders_revision_follows_its_weights(tmp_path):
    revisions = []
    for name, seed in (("a", 0), ("b", 0), ("a", 1)):
        tiny_bert(tmp_path / name, seed)
        revisions.append(find_model(str(tmp_path / name)).revision)
    assert revisions[0] == revisions[1] != revisions[2]


def test_a_word_without_pieces_still_gets_a_vector(encoder):
    (sentence,) = encoder.encode([["", "\u200b", "good"]])
    assert sentence.word_vectors.shape == (3, 384)
    assert np.isfinite(sentence.word_vectors).all()


def test_links_cross_where_french_reorders_and_count_through_the_document(encoder):
    english = encoder.encode([["Thanks", "."], ["a", "red", "car"]])
    french = encoder.encode([["Merci", "."], ["une", "voiture", "rouge"]])
    assert link_document(english, french).tolist() == [[0, 0], [1, 1], [2, 2], [3, 4], [4, 3]]


def test_a_very_long_pair_is_linked_to_its_end(encoder, monkeypatch):
    monkeypatch.setattr(aligner, "_MOST_PIECES", 2)
    (sentence,) = encoder.encode([["the", "dog", "and", "the", "red", "car"]])
    assert link_words(sentence, sentence).tolist() == [[index, index] for index in range(6)]


def test_a_model_of_the_wrong_kind_is_refused(tmp_path):
    with pytest.raises(RatcotError, match=r"has no config\.json"):
        find_model(str(tmp_path))
    with pytest.raises(RatcotError, match="does not load as an encoder"):
        Encoder(find_model("google-t5/t5-small"), 1, CPU, torch.float32)
