"""Where an encoder runs, and in what precision it is fast there."""

from functools import cache

import torch


@cache
def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def is_fast_at_bfloat16() -> bool:
    """Other hardware emulates bfloat16, which is several times slower than float32."""
    device = best_device()
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
