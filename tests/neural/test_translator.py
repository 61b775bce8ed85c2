import errno
import re

import ctranslate2
import pytest
import torch

from ratcot.core.documents import View
from ratcot.core.errors import RatcotError
from ratcot.neural import translator as module
from ratcot.neural.hub import ModelUnavailable, find_model
from ratcot.neural.translator import FALLBACK, Translator, find_translator, is_faulty
from tests.neural.models import LEARNED

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def translator(cache):
    return Translator(find_model(FALLBACK), ("en", "fr"), cache, CPU)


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
    middle = ["we waited for the train, which was late, and read the paper"] * 45  # equal parts are translated once
    source = "; ".join(["The house is small", *middle, "and the dog sleeps in the garden."])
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


def test_without_opus_mt_only_a_pair_that_t5_knows_falls_back_and_says_so(monkeypatch):
    def hub(name):
        if name != FALLBACK:
            raise ModelUnavailable(name, "no connection")
        return name

    monkeypatch.setattr(module, "find_model", hub)
    notices = []
    assert find_translator(None, ("en", "fr"), notices.append) == FALLBACK
    assert "Helsinki-NLP/opus-mt-en-fr" in notices[0] and FALLBACK in notices[0]
    assert find_translator(None, ("en", "de"), notices.append) == FALLBACK
    assert "rougher German" in notices[1]
    with pytest.raises(ModelUnavailable, match=r"French to English.*opus-mt-fr-en.*no connection.*--translator"):
        find_translator(None, ("fr", "en"), None)


def test_t5_follows_the_studys_pair(cache):
    german = translate(Translator(find_model(FALLBACK), ("en", "de"), cache, CPU), "The house is small.").view
    assert (german.language, "Haus" in german.text) == ("de", True)


def test_t5_is_refused_for_a_pair_that_it_never_learned(tmp_path):
    with pytest.raises(RatcotError, match="cannot translate French to English"):
        Translator(find_model(FALLBACK), ("fr", "en"), tmp_path, CPU)


def test_a_model_in_opus_mts_layout_translates_and_is_converted_again_after_damage(marian, tmp_path):
    def works():
        return translate(Translator(marian, ("en", "fr"), tmp_path, CPU), *LEARNED).view.sentences() == [
            *LEARNED.values()
        ]

    assert works()
    (weights,) = tmp_path.glob("translators/*/model.bin")
    sound, written = weights.read_bytes(), weights.stat().st_mtime_ns
    assert works() and weights.stat().st_mtime_ns == written
    for damaged in (sound[:100], sound[:-900] + bytes(100) + sound[-800:], None):
        weights.write_bytes(damaged) if damaged else weights.unlink()
        assert works() and weights.read_bytes() == sound


def test_a_full_disk_is_named_and_leaves_no_half_of_a_translator(marian, tmp_path, monkeypatch):
    def full(self, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(ctranslate2.specs.TransformerSpec, "save", full)
    with pytest.raises(RatcotError, match="The disk is full"):
        Translator(marian, ("en", "fr"), tmp_path, CPU)
    assert not (tmp_path / "translators" / marian.revision).exists()


@pytest.mark.parametrize("libraries", [True, False])
def test_on_a_gpu_the_batch_shrinks_to_fit_and_without_its_libraries_the_cpu_translates(
    marian, tmp_path, monkeypatch, libraries
):
    real, tried = ctranslate2.Translator, []

    class OnCuda:
        """Fails as CTranslate2 does."""

        device = "cuda"

        def __init__(self, folder, compute_type):
            assert compute_type == "int8_bfloat16"
            self._engine = real(folder)

        def translate_batch(self, sources, max_batch_size=0, **options):
            if not libraries:
                raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
            tried.append(max_batch_size)
            if max_batch_size > 5000:
                raise RuntimeError("CUDA failed with error out of memory")
            return self._engine.translate_batch(sources, max_batch_size=max_batch_size, **options)

    def engine(folder, device, compute_type=None, **_):
        return OnCuda(folder, compute_type) if device == "cuda" else real(folder)

    monkeypatch.setattr(ctranslate2, "Translator", engine)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda *_: {"int8_float16", "int8_bfloat16"})
    notices = []
    translator = Translator(marian, ("en", "fr"), tmp_path, torch.device("cuda"), notices.append)
    assert translate(translator, *LEARNED).view.sentences() == list(LEARNED.values())
    assert tried == ([0, 16384, 8192, 4096] if libraries else [])
    assert ["libcublas" in notice and "the CPU translates" in notice for notice in notices] == [True] * (not libraries)
