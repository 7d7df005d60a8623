"""What a device can do in hardware."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.device import utils as mmengine_device
from torch import nn

from mmvcod.errors import InputError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def default_device() -> str:
    """A GPU if there is one, here and for MMEngine, but never Apple's MPS.

    MPS lacks operations that the models need, such as pooling 144 pixels to 96.
    """
    if get_device() == "mps":
        mmengine_device.DEVICE = "cpu"
    return get_device()


def find_device(name: str | None) -> torch.device:
    """The named device, or a GPU if there is one."""
    try:
        return torch.empty(0, device=name or default_device()).device
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Cannot use the device '{name}': {cause}") from error


def has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and cpu_level() in ("AVX2", "AVX512")


def cpu_has_bf16() -> bool:
    """oneDNN also accepts bf16 on AVX-512 without it, and is then slower than fp32."""
    if not has_onednn() or cpu_level() != "AVX512":
        return False
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", None)  # from torch 2.5
    return bool(native and native())


def choose_precision(device: torch.device, wanted: str = "auto") -> str:
    """Resolve ``auto``, and refuse what the device would only emulate."""
    if device.type == "cuda":
        # fp16 is as fast as bf16 and has three more bits, but it can overflow.
        major = torch.cuda.get_device_capability(device)[0]
        offered = ["bf16"] * (major >= 8) + ["fp16"] * (major >= 7) + ["fp32"]
    else:
        offered = ["bf16"] * (device.type == "cpu" and cpu_has_bf16()) + ["fp32"]
    if wanted not in ("auto", *offered):
        raise InputError(
            f"The precision on this {device.type} is one of auto, "
            f"{', '.join(offered)}, not '{wanted}'"
        )
    return offered[0] if wanted == "auto" else wanted


@contextmanager
def without_tf32(device: torch.device) -> Iterator[None]:
    """A GPU's convolutions otherwise keep only 10 bits of each fp32 mantissa."""
    libraries = torch.backends.cudnn, torch.backends.cuda.matmul
    backends: tuple[Any, ...] = libraries if device.type == "cuda" else ()
    before = [backend.allow_tf32 for backend in backends]
    for backend in backends:
        backend.allow_tf32 = False
    try:
        yield
    finally:
        for backend, allowed in zip(backends, before, strict=True):
            backend.allow_tf32 = allowed


def unfuse_attention(model: nn.Module) -> None:
    """On a CPU, plain bf16 products are twice as fast as torch's fused kernel."""
    for part in model.modules():
        if hasattr(part, "fused_attn"):
            part.fused_attn = False  # type: ignore[assignment]


def cpu_level() -> str:
    return torch.backends.cpu.get_cpu_capability()
