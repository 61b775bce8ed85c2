"""What a researcher can ask of a job, and the presets behind it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from ratcot.core.errors import RatcotError

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ARMS = ("partial", "full", "vanilla", "rationalized")
COTRAINING_ARMS = ("vanilla", "rationalized")
METHODS = ("marta", "marta-paper", "majority", "dawid-skene")
TEXT_METHODS = ("marta", "marta-paper")  # those with a network in the loop
ANCHORS = ("settled", "gold")  # which gold may enter inference: only what a researcher settled, or all
LABEL_SOURCES = ("gold", "consensus")

NetworkName = Literal["recurrent", "evidence"]


@dataclass(frozen=True)
class FitSettings:
    epochs: int
    patience: int | None  # None: run every epoch, while the learning rate falls to zero
    batch_size: int
    learning_rate: float
    weight_decay: float
    least_steps: int  # a small training set gets more epochs, until it has had this many batches
    balance_classes: bool
    word_agreement_weight: float  # γ in L = L_task + γ L_sent + β L_doc
    sentence_agreement_weight: float  # β


@dataclass(frozen=True)
class RoundSettings:
    count: int  # K
    share: float  # p: round k takes the p·|U|·k most confident documents of the pool U
    balanced: bool  # take each label in its share of the labelled documents


@dataclass(frozen=True)
class Preset:
    encoder: str
    feature_layers: int  # how many of the encoder's last layers are joined into a word vector
    network: NetworkName
    fit: FitSettings
    rounds: RoundSettings


PRESETS = {
    "default": Preset(
        encoder=DEFAULT_ENCODER,
        feature_layers=1,
        network="evidence",
        fit=FitSettings(
            epochs=8,
            patience=None,
            batch_size=32,
            learning_rate=5e-3,
            weight_decay=0.02,
            least_steps=80,
            balance_classes=True,
            word_agreement_weight=5,
            sentence_agreement_weight=25,
        ),
        rounds=RoundSettings(count=4, share=0.2, balanced=True),
    ),
    "paper": Preset(
        encoder="google-bert/bert-base-multilingual-cased",
        feature_layers=4,
        network="recurrent",
        fit=FitSettings(
            epochs=20,
            patience=5,
            batch_size=64,
            learning_rate=1e-3,
            weight_decay=0,
            least_steps=1,
            balance_classes=False,
            word_agreement_weight=5,
            sentence_agreement_weight=25,
        ),
        rounds=RoundSettings(count=2, share=0.1, balanced=False),
    ),
}


def require_one_of(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise RatcotError(f"There is no {what} {value!r}. Choose from {', '.join(choices)}.")


def require_device_name(device: str) -> None:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", device):
        raise RatcotError(f"There is no device {device!r}. Choose from auto, cpu, cuda, cuda:N, mps.")


@dataclass(frozen=True)
class InferRequest:
    method: str = "marta"
    encoder: str = DEFAULT_ENCODER
    device: str = "auto"
    anchor: str | None = None

    def __post_init__(self) -> None:
        require_one_of("method", self.method, METHODS)
        if self.anchor is not None:
            require_one_of("kind of anchor", self.anchor, ANCHORS)
        require_device_name(self.device)


@dataclass(frozen=True)
class TrainRequest:
    preset: str = "default"
    encoder: str | None = None  # None: the preset's
    translator: str | None = None  # None: the usual one for the language pair
    labelled: float | None = None
    labels_from: str | None = None  # None: gold where there is gold, else the consensus
    human_rationales: bool = False
    arms: Collection[str] = ARMS
    rounds: int | None = None  # None: the preset's
    seeds: int = 3
    device: str = "auto"

    def __post_init__(self) -> None:
        require_one_of("preset", self.preset, PRESETS)
        require_device_name(self.device)
        if self.labels_from is not None:
            require_one_of("source of labels", self.labels_from, LABEL_SOURCES)
        if not self.arms:
            raise RatcotError(f"No arm was chosen. Choose at least one of {', '.join(ARMS)}.")
        for arm in self.arms:
            require_one_of("arm", arm, ARMS)
        if self.labelled is not None and not 0 < self.labelled <= 1:
            raise RatcotError(
                f"The labelled share is {self.labelled:g}. Give a share above 0 and at most 1, such as 0.2."
            )
        if self.seeds < 1:
            raise RatcotError(f"The number of seeds is {self.seeds}. Give 1 or more.")
        if self.rounds is not None and self.rounds < 1:
            raise RatcotError(f"The number of rounds is {self.rounds}. Give 1 or more.")

    def resolve(self, *, pairs: bool) -> Preset:
        """The preset with this request's changes. Sentence `pairs` get the paper's weights for pairs."""
        preset = PRESETS[self.preset]
        fit = replace(preset.fit, word_agreement_weight=10, sentence_agreement_weight=2.5)
        return replace(
            preset,
            encoder=self.encoder or preset.encoder,
            fit=fit if pairs else preset.fit,
            rounds=replace(preset.rounds, count=self.rounds or preset.rounds.count),
        )
