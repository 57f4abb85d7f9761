"""The fastest number type that a device computes natively."""

import torch


def fast_type(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    kind = fast_type(device)
    mixed = kind != torch.float32
    return torch.autocast(device.type, kind if mixed else None, enabled=mixed)
