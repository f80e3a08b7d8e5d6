"""Where training runs, and in what precision."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from aquatwin.core.arrays import Image

Module = TypeVar("Module", bound=nn.Module)

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
HAS_BFLOAT16 = bool(  # where it is emulated, it is slower than float32
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else torch.cpu.get_capabilities().get("avx512_bf16")
)


def placed(module: Module) -> Module:
    return module.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


def as_batch(images: Sequence[Image]) -> Tensor:
    pixels = torch.from_numpy(np.stack(images)).to(DEVICE).float()
    return pixels.mul_(1 / 255).permute(0, 3, 1, 2)


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16)
