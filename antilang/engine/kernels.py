"""Which code does the arithmetic on a device."""

import logging
import math
import mmap
import platform
from contextlib import suppress
from enum import Enum

import torch

try:
    # After torch, whose OpenMP library it then shares.
    from antilang.engine import _kernels as module
except ImportError:
    _BUILT = False
else:
    _BUILT = True

__all__ = ["Kernels", "allocate", "available", "choose", "module"]

log = logging.getLogger(__name__)


class Kernels(Enum):
    """The fastest first. Each value is what the log calls it."""

    NATIVE = "Antilang's C kernels"
    ONEDNN = "oneDNN, since Antilang's faster C kernels were not compiled or do not suit this processor"
    TORCH = "torch's own kernels"


def available(device: torch.device) -> list[Kernels]:
    """List those that run on the device, the fastest first."""
    # torch's private oneDNN operators are known to keep float32 only on x86.
    x86 = device.type == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
    onednn = all(hasattr(torch.ops.mkldnn, name) for name in ("_reorder_linear_weight", "_linear_pointwise"))
    works = {Kernels.NATIVE: x86 and _BUILT, Kernels.ONEDNN: x86 and onednn, Kernels.TORCH: True}
    return [kernels for kernels in Kernels if works[kernels]]


def choose(device: torch.device) -> Kernels:
    kernels = available(device)[0]
    log.info("Computing on the %s with %s.", device.type.upper(), kernels.value)
    return kernels


def allocate(shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    """Make a large tensor for the C kernels, in huge pages: they are filled and read faster.

    It also goes straight back to the system when it is freed, which memory on the heap may not.
    """
    memory = mmap.mmap(-1, math.prod(shape) * dtype.itemsize, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):  # Some systems have none.
        memory.madvise(mmap.MADV_HUGEPAGE)
    return torch.frombuffer(memory, dtype=dtype).view(shape)
