"""Where PyTorch computes."""

import torch


def best_device() -> tuple[str, str]:
    """The device and precision. bfloat16 is three times as fast where it is native, and far slower elsewhere."""
    if torch.cuda.is_available():
        return "cuda", "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    return "cpu", "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
