"""Where the network runs, and how it shares that device with the threads that call it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from llvmlite.binding import get_host_cpu_features
from threadpoolctl import ThreadpoolController

from lookalike.errors import UnavailableError

_SETTING = "LOOKALIKE_DEVICE"
_GPU_GROUP = 8
_gpu_turn = threading.Lock()


def choose_device() -> torch.device:
    """The device that the user has named, or else a GPU where there is one."""
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    name = os.environ.get(_SETTING) or best
    try:
        device = torch.device(name)
        torch.ones(1, device=device).add(1).item()
    except Exception as error:  # The type depends on the device and on how PyTorch was built.
        raise UnavailableError(f"PyTorch cannot use the device {name!r}; set {_SETTING}=cpu") from error
    return device


def choose_precision(device: torch.device) -> torch.dtype:
    """For matrix products. 16 bits are four times as fast on a CPU that has them, and slower on one that has not."""
    is_native = torch.backends.mkldnn.is_available() and get_host_cpu_features().get("avx512bf16")  # type: ignore[no-untyped-call]
    return torch.bfloat16 if device.type == "cpu" and is_native else torch.float32


def group_size(device: torch.device) -> int:
    """How many pictures go through together. One is enough to fill a CPU core."""
    return 1 if device.type == "cpu" else _GPU_GROUP


@contextmanager
def using(device: torch.device) -> Iterator[None]:
    """On the CPU each caller keeps to its own core. On a GPU callers take turns, while the others decode."""
    try:
        with _one_torch_thread() if device.type == "cpu" else _gpu_turn:
            yield
    except torch.OutOfMemoryError as error:
        raise UnavailableError(f"{device} has too little memory for the model; set {_SETTING}=cpu") from error


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """OpenMP keeps a count for each thread. `torch.set_num_threads` would also change the host's default."""
    torch.get_num_threads()  # A new thread takes the default now, rather than in the middle of our work.
    with _openmp().limit(limits=1):
        yield


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")
