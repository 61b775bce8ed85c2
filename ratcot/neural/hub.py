"""Finds a pretrained model, by hub name or in a folder, and pins down its revision."""

import hashlib
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import huggingface_hub.utils

from ratcot.core.errors import RatcotError
from ratcot.neural.devices import FREE_THE_GPU, is_out_of_memory

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]  # in order of preference


class ModelUnavailable(RatcotError):
    """Neither the hub nor its local cache has the model."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str  # the hub's commit, or a hash of a folder's files
    folder: Path

    def __str__(self) -> str:
        return f"{self.name}@{self.revision[:12]}"


def find_model(name: str, revision: str | None = None) -> Pretrained:
    """A folder of that name, else the hub's model, downloaded on first use."""
    huggingface_hub.utils.disable_progress_bars()  # type: ignore[attr-defined]
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        if not (folder / "config.json").is_file():
            raise RatcotError(f"The folder {name} has no config.json. Give a model saved by transformers.")
        return Pretrained(str(folder.resolve()), _content_hash(folder), folder)
    if name.startswith((".", "~")) or folder.is_absolute():
        raise RatcotError(f"There is no folder {name}. Check the path, or give a model's name on the hub.")
    reason = "it has no safetensors or PyTorch weights"
    for weights in _WEIGHTS:
        try:
            snapshot = huggingface_hub.snapshot_download(
                name, revision=revision, allow_patterns=[*_SMALL_FILES, weights], ignore_patterns=["*/*"]
            )
        except Exception as error:  # the client has no one base class for network, name and disk errors
            reason = _first_line(error)
            continue
        if any(Path(snapshot).glob(weights)):
            return Pretrained(name, Path(snapshot).name, Path(snapshot))
    raise ModelUnavailable(
        f"The model {name!r} could not be downloaded ({reason}). "
        "Check its name and the connection to huggingface.co, or give the path of a folder that holds it.",
        reason,
    )


def read_settings(folder: Path, name: str) -> dict[str, Any]:
    """One of a model's JSON files, or nothing if it has none of that name."""
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def quiet_transformers() -> Any:
    """The library, without its bars and warnings. It takes seconds to load, so ask for it only when it is needed."""
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    return transformers


@contextmanager
def loading(model: Pretrained, role: str) -> Iterator[None]:
    """A model is the user's input, so a failure to load it gets a plain message."""
    try:
        yield
    except RatcotError:
        raise
    except Exception as error:
        if is_out_of_memory(error):
            raise RatcotError(f"The model {model.name!r} does not fit in the GPU's memory. {FREE_THE_GPU}") from error
        reason = _first_line(error)
        if isinstance(error, pickle.UnpicklingError):  # torch's own message advises loading it unsafely
            reason = "its weights are damaged, or hold more than tensors"
        elif isinstance(error, KeyError):
            reason = f"its files lack {reason}"
        raise RatcotError(
            f"The model {model.name!r} does not load as {role} ({reason}). Choose another model, or download it again."
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__


def _content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted({path for pattern in _SMALL_FILES + _WEIGHTS for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
