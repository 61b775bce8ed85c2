"""Runs a pretrained encoder, no deeper than it is needed.

A plain BERT, which both presets' encoders and awesome-align's checkpoints are, is run straight from its weights.
That spares each process the seconds that transformers takes to load. Any other kind goes through transformers.
"""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from ratcot.neural.devices import fast_linear
from ratcot.neural.hub import quiet_transformers, read_settings

# From ids and a mask, each [windows, width], to the embeddings and each layer's states, [windows, width, hidden].
Network = Callable[[Tensor, Tensor], Sequence[Tensor]]

# Checkpoints of awesome-align may name no type.
_PLAIN = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_LAYER_PARTS = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm"),
)


@dataclass(frozen=True)
class Shape:
    layers: int
    hidden: int
    positions: int

    @classmethod
    def of(cls, folder: Path) -> Self:
        names = "num_hidden_layers", "hidden_size", "max_position_embeddings"
        settings = read_settings(folder, "config.json")
        if settings.get("is_encoder_decoder"):
            raise ValueError("it is not a BERT-like encoder")
        if _plain_weights(folder):
            return cls(*(int(settings[name]) for name in names))
        config = quiet_transformers().AutoConfig.from_pretrained(folder, trust_remote_code=False)
        return cls(*(getattr(config, name) for name in names))


def load_network(folder: Path, layers: int, device: torch.device, precision: torch.dtype) -> Network:
    """The first `layers` layers, without the heads."""
    if weights := _plain_weights(folder):
        return _Bert(weights, layers, device, precision)
    model = quiet_transformers().AutoModel.from_pretrained(
        folder, dtype=precision, num_hidden_layers=layers, trust_remote_code=False, weights_only=True
    )
    model.to(device).eval()
    return lambda ids, mask: model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states


def _plain_weights(folder: Path) -> Path | None:
    settings = read_settings(folder, "config.json")
    if any(settings.get(name, usual) != usual for name, usual in _PLAIN.items()):
        return None
    return next((folder / name for name in _WEIGHT_FILES if (folder / name).is_file()), None)


class _Bert:
    """Devlin et al. 2019, for inference."""

    def __init__(self, path: Path, layers: int, device: torch.device, precision: torch.dtype) -> None:
        settings = read_settings(path.parent, "config.json")
        self._heads, self._epsilon = settings["num_attention_heads"], settings.get("layer_norm_eps", 1e-12)
        self._linear, saved = fast_linear(device, precision), _read_weights(path)

        def take(name: str) -> Tensor:
            if name not in saved:
                raise ValueError(f"its weights lack {name}")
            return saved[name].to(device, precision)

        def pair(name: str) -> tuple[Tensor, Tensor]:
            return take(f"{name}.weight"), take(f"{name}.bias")

        self._pieces, self._kinds, self._places = (
            take(f"embeddings.{name}_embeddings.weight") for name in ("word", "token_type", "position")
        )
        self._first_norm = pair("embeddings.LayerNorm")
        self._layers = [[pair(f"encoder.layer.{layer}.{part}") for part in _LAYER_PARTS] for layer in range(layers)]

    def __call__(self, ids: Tensor, mask: Tensor) -> list[Tensor]:
        embedded = functional.embedding(ids, self._pieces) + self._kinds[0] + self._places[: ids.shape[1]]
        states = [self._norm(embedded, self._first_norm)]
        for *projections, join, attention_norm, widen, narrow, last_norm in self._layers:
            query, key, value = (
                self._linear(states[-1], *projection).unflatten(2, (self._heads, -1)).transpose(1, 2)
                for projection in projections
            )  # each [windows, heads, width, hidden / heads]
            read = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
            mixed = self._norm(self._linear(read.transpose(1, 2).flatten(2), *join) + states[-1], attention_norm)
            wide = functional.gelu(self._linear(mixed, *widen))
            states.append(self._norm(self._linear(wide, *narrow) + mixed, last_norm))
        return states

    def _norm(self, states: Tensor, weights: tuple[Tensor, Tensor]) -> Tensor:
        return functional.layer_norm(states, states.shape[2:], *weights, self._epsilon)


def _read_weights(path: Path) -> dict[str, Tensor]:
    """Mapped from the disk where the format allows, so that unused layers and heads are never read."""
    if path.suffix == ".safetensors":
        saved = safetensors.torch.load_file(path)
    else:
        saved = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for name, tensor in saved.items()
    }
