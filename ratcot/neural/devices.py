"""Which processor does the work."""

import torch

from ratcot.core.errors import RatcotError
from ratcot.core.settings import require_device_name


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA or Apple's GPU where there is one, else the CPU."""
    require_device_name(name)
    gpus, apple = torch.cuda.device_count(), torch.backends.mps.is_available()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if apple else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (not torch.cuda.is_available() or (device.index or 0) >= gpus):
        raise RatcotError(
            f"Device {name!r} was asked for, but torch {torch.__version__} finds {gpus or 'no'} usable CUDA "
            "GPU here. Choose the device 'cpu' or 'auto', or install NVIDIA's driver and a CUDA build of torch."
        )
    if device.type == "mps" and not apple:
        raise RatcotError("Device 'mps' was asked for, but there is no Apple GPU here. Choose 'cpu' or 'auto'.")
    return device


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"CUDA ({torch.cuda.get_device_name(device)})"
    return "Apple GPU" if device.type == "mps" else "CPU"


def fast_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32
