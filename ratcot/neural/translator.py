"""Sentence-by-sentence translation with CTranslate2."""

import logging
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ratcot.core.documents import Translation, View
from ratcot.core.errors import RatcotError
from ratcot.core.study import language_name
from ratcot.neural.devices import BatchLimit
from ratcot.neural.engines import converted, open_engine
from ratcot.neural.hub import ModelUnavailable, Pretrained, find_model, loading, quiet_transformers, read_settings

_LOG = logging.getLogger(__name__)
FALLBACK = "google-t5/t5-small"
# Far below the models' 512 positions: they were trained on sentences, and drop clauses of longer input.
_WINDOW = 56  # pieces
_FIRST_TRY = {"beam_size": 1}
_RETRY = {"beam_size": 4, "no_repeat_ngram_size": 3, "repetition_penalty": 1.2, "min_decoding_length": 2}
_T5_PAIRS = (("en", "fr"), ("en", "de"), ("en", "ro"))


def find_translator(name: str | None, languages: tuple[str, str], notice: Callable[[str], None]) -> Pretrained:
    """The named model, else OPUS-MT for the pair, else the fallback if it knows the pair."""
    if name:
        return find_model(name)
    usual, (source, target) = "Helsinki-NLP/opus-mt-{}-{}".format(*languages), map(language_name, languages)
    try:
        return find_model(usual)
    except ModelUnavailable as error:
        if languages not in _T5_PAIRS:
            raise ModelUnavailable(
                f"No model translates {source} to {target} here: {usual} could not be downloaded ({error.reason}). "
                "Check the connection to huggingface.co, name an OPUS-MT model for this pair (--translator), "
                "or import the translations with the documents.",
                error.reason,
            ) from error
    model = find_model(FALLBACK)
    notice(f"The hub did not serve {usual}, so {FALLBACK} translates instead. Expect rougher {target}.")
    return model


def is_faulty(source: str, translation: str) -> bool:
    """Blank, or looping on a phrase that the source does not repeat as often."""
    if not any(character.isalnum() for character in translation):
        return True
    return len(translation) > 3 * len(source) + 30 or _repeats(translation) >= max(3, _repeats(source) + 2)


def _repeats(text: str) -> int:
    """The most times that any phrase of up to eight words comes in a row."""
    words, most = re.findall(r"\w+", text.casefold()), 1
    for size in range(1, 9):
        streak = 0
        for word, later in zip(words, words[size:], strict=False):
            streak = streak + 1 if word == later else 0
            most = max(most, streak // size + 1)
    return most


class Translator:
    def __init__(
        self,
        model: Pretrained,
        languages: tuple[str, str],
        cache: Path,
        device: torch.device,
        notice: Callable[[str], None] = _LOG.warning,
    ) -> None:
        self.model, self._language = model, languages[1]
        transformers = quiet_transformers()
        with loading(model, "a translator"):
            self._prefix = self._task_prefix(read_settings(model.folder, "config.json").get("model_type"), languages)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder, trust_remote_code=False)
        self._engine = open_engine(converted(model, cache), device, notice)
        self._limit = BatchLimit(2048 if self._engine.device == "cpu" else 16384)  # in pieces

    def translate(self, views: Sequence[View]) -> list[Translation]:
        """A sentence that is still faulty after a retry keeps its source text and is flagged."""
        windows = {sentence: self._windows(sentence) for view in views for sentence in view.sentences()}
        # Numbers and punctuation need no model, which tends to make words up for them.
        todo = sorted({w for parts in windows.values() for w in parts if any(c.isalpha() for c in w)})
        done: dict[str, str] = {}
        for options in (_FIRST_TRY, _RETRY):
            done |= {w: text for w, text in zip(todo, self._run(todo, options), strict=True) if not is_faulty(w, text)}
            todo = [window for window in todo if window not in done]
        failed = set(todo)
        return [
            Translation(
                View.from_sentences(
                    self._language, [" ".join(done.get(w, w) for w in windows[s]) for s in view.sentences()]
                ),
                str(self.model),
                tuple(index for index, s in enumerate(view.sentences()) if failed.intersection(windows[s])),
            )
            for view in views
        ]

    def _task_prefix(self, kind: str | None, languages: tuple[str, str]) -> str:
        if kind == "marian":
            return ""
        source, target = map(language_name, languages)
        if kind == "t5" and languages in _T5_PAIRS:
            return f"translate {source} to {target}: "
        raise RatcotError(
            f"The model {self.model.name!r} cannot translate {source} to {target} here. "
            "Choose an OPUS-MT (Marian) model for that pair."
        )

    def _windows(self, sentence: str) -> list[str]:
        """Halve a long sentence until each part fits: at a clause near the middle, else at a space."""
        text = " ".join(sentence.split())
        if len(self._tokenizer.tokenize(text)) <= _WINDOW:
            return [text]
        middle = len(text) // 2
        for pattern in (r"[.!?;:] ?", r"[,)–—] ", r" "):
            cuts = [m.end() for m in re.finditer(pattern, text) if abs(m.end() - middle) < len(text) / 4]
            if cuts:
                middle = min(cuts, key=lambda cut: abs(cut - len(text) // 2))
                break
        return self._windows(text[:middle]) + self._windows(text[middle:])

    def _run(self, windows: Sequence[str], options: dict[str, Any]) -> list[str]:
        """Output that reaches its length limit never ended, and comes back blank."""
        tokenizer = self._tokenizer
        pieces = [tokenizer.convert_ids_to_tokens(tokenizer.encode(self._prefix + w)) for w in windows]
        # The limit follows the input's length, so that a loop costs little.
        limits = [48 * math.ceil((2 * len(source) + 16) / 48) for source in pieces]
        texts = [""] * len(windows)
        for limit in set(limits):
            group = [index for index, own in enumerate(limits) if own == limit]
            results = self._limit.attempt(partial(self._decode, [pieces[index] for index in group], limit, options))
            for index, result in zip(group, results, strict=True):
                if len(output := result.hypotheses[0]) < limit:
                    ids = tokenizer.convert_tokens_to_ids(self._with_ligatures(output))
                    texts[index] = tokenizer.decode(ids, skip_special_tokens=True).strip()
        return texts

    def _decode(self, sources: list[list[str]], limit: int, options: dict[str, Any], batch: int) -> Any:
        return self._engine.translate_batch(
            sources, max_batch_size=batch, batch_type="tokens", max_input_length=0, max_decoding_length=limit, **options
        )

    def _with_ligatures(self, pieces: list[str]) -> list[str]:
        """T5 has no piece for œ, and writes "cœur" with its unknown piece, which decoding would drop."""
        unknown = self._tokenizer.unk_token if self._language == "fr" else None
        pairs = zip(pieces, [*pieces[1:], ""], strict=False)
        return [
            new for piece, then in pairs for new in ("oe" if piece == unknown and then[:1] in ("u", "i") else [piece])
        ]
