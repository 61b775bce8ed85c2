import io
import json
import re

import pytest
import sentencepiece
import torch
import transformers

from ratcot.core.documents import View
from ratcot.core.errors import RatcotError
from ratcot.neural import translator as module
from ratcot.neural.hub import ModelUnavailable, find_model
from ratcot.neural.translator import FALLBACK, Translator, find_translator, is_faulty
from tests.samples import demo_rows

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    return Translator(find_model(FALLBACK), ("en", "fr"), tmp_path_factory.mktemp("cache"), CPU)


def translate(translator, *sentences):
    return translator.translate([View.from_sentences("en", sentences)])[0]


def test_translation_goes_sentence_by_sentence_and_records_its_model(translator):
    translation = translate(translator, "The house is small.", "10 / 10", "", "I like the book.")
    first, number, blank, last = translation.view.sentences()
    assert ("maison" in first, number, blank, "livre" in last) == (True, "10 / 10", "", True)
    assert translation.translator.startswith(f"{FALLBACK}@")
    assert translation.flagged == ()


def test_french_words_with_a_ligature_keep_their_letters(translator):
    assert re.search("c(œ|oe)ur", translate(translator, "It broke my heart.").view.text)
    assert re.search("(œ|oe)uvre", translate(translator, "The trailer promised a masterpiece.").view.text)


def test_a_sentence_too_long_for_the_model_is_translated_to_its_end(translator):
    clauses = [sentence.rstrip(".") for row in demo_rows()[:10] for sentence in row["sentences"]]
    source = "; ".join(["The house is small", *clauses, "and the dog sleeps in the garden."])
    assert len(source.split()) > 512
    (french,) = translate(translator, source).view.sentences()
    assert "maison" in french[:40]
    assert "jardin" in french[-60:]


@pytest.mark.parametrize(
    ("source", "output", "faulty"),
    [
        ("Good.", "", True),
        ("Good.", " . ", True),
        ("It was a very long and slow film.", "C'était un film très long, très long, très long.", True),
        ("Bad, bad, bad, bad.", "Mauvais, mauvais, mauvais, mauvais.", False),
        ("We met.", "Nous nous sommes vus.", False),
    ],
)
def test_blanks_and_loops_are_faults_but_the_sources_own_repeats_are_not(source, output, faulty):
    assert is_faulty(source, output) == faulty


def test_a_fault_is_retried_and_then_flagged(translator, monkeypatch):
    run = translator._run

    def failing(windows, options):
        spoiled = {"The dog sleeps.": "non non non non"} | (
            {"The house is small.": ""} if options["beam_size"] == 1 else {}
        )
        return [spoiled.get(window, text) for window, text in zip(windows, run(windows, options), strict=True)]

    monkeypatch.setattr(translator, "_run", failing)
    translation = translate(translator, "The house is small.", "The dog sleeps.")
    assert "maison" in translation.view.sentences()[0]
    assert (translation.view.sentences()[1], translation.flagged) == ("The dog sleeps.", (1,))


def test_without_opus_mt_only_english_to_french_falls_back_and_says_so(monkeypatch):
    def hub(name):
        if name != FALLBACK:
            raise ModelUnavailable(name)
        return name

    monkeypatch.setattr(module, "find_model", hub)
    notices = []
    assert find_translator(None, ("en", "fr"), notices.append) == FALLBACK
    assert "Helsinki-NLP/opus-mt-en-fr" in notices[0] and FALLBACK in notices[0]
    with pytest.raises(ModelUnavailable, match="opus-mt-fr-en"):
        find_translator(None, ("fr", "en"), None)


def test_t5_is_refused_for_a_pair_that_it_never_learned(tmp_path):
    with pytest.raises(RatcotError, match="cannot translate French to English"):
        Translator(find_model(FALLBACK), ("fr", "en"), tmp_path, CPU)


def test_a_model_in_opus_mts_layout_translates_from_a_folder(tmp_path):
    """A tiny Marian model that has learned two sentences by heart."""
    pairs = {"the book is good": "le livre est bon", "a long film": "un film trop long"}
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*pairs, *pairs.values()]),
        model_writer=pieces,
        model_type="word",
        vocab_size=15,
        minloglevel=2,
    )
    words = sorted({f"▁{word}" for pair in pairs.items() for text in pair for word in text.split()})
    vocabulary = {piece: index for index, piece in enumerate(["</s>", "<unk>", *words, "<pad>"])}
    (tmp_path / "pieces.spm").write_bytes(pieces.getvalue())
    (tmp_path / "pieces.json").write_text(json.dumps(vocabulary))
    tokenizer = transformers.MarianTokenizer(*(str(tmp_path / f"pieces.{kind}") for kind in ("spm", "spm", "json")))
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    pad = vocabulary["<pad>"]
    torch.manual_seed(0)
    model = transformers.MarianMTModel(
        transformers.MarianConfig(
            vocab_size=pad + 1,
            d_model=32,
            pad_token_id=pad,
            decoder_start_token_id=pad,
            scale_embedding=True,
            dropout=0,
            **sizes,
        )
    )
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    batch = tokenizer(list(pairs), text_target=list(pairs.values()), padding=True, return_tensors="pt")
    for _ in range(120):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        model.get_input_embeddings().weight.grad[pad] = 0  # Marian starts decoding from a zero vector
        optimizer.step()
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "opus")

    marian = Translator(find_model(str(tmp_path / "opus")), ("en", "fr"), tmp_path / "cache", CPU)
    assert translate(marian, *pairs).view.sentences() == list(pairs.values())
