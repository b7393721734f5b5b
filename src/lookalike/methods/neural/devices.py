"""Where a model runs, and in which numbers it multiplies there."""

import os
import re
from enum import Enum
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_features, get_process_triple

from lookalike.errors import UnavailableError

SETTING = "LOOKALIKE_DEVICE"
CPU_PROVIDER = "CPUExecutionProvider"

_PROVIDERS = {
    "cpu": [CPU_PROVIDER],
    "cuda": ["CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider"],
    "directml": ["DmlExecutionProvider"],
    "mps": ["CoreMLExecutionProvider"],
    "xpu": ["OpenVINOExecutionProvider"],
}
# Core ML is part of every build for macOS, so its presence does not say that anyone has chosen it.
_TAKEN_UNASKED = ("cuda", "directml", "cpu")


class Products(Enum):
    FLOATS = "floats"
    SIGNED_BYTES = "signed"
    UNSIGNED_BYTES = "unsigned"
    """For x86 without VNNI, where sums of products with signed bytes saturate."""


class Device(NamedTuple):
    name: str
    provider: str
    options: dict[str, str]
    is_named: bool = False
    """By the user, who then gets an error, and not the CPU, if it does not work."""


CPU = Device("cpu", CPU_PROVIDER, {})


def choose_device(available: list[str]) -> Device:
    """The one that the user has named, or else a GPU that one of ONNX Runtime's `available` providers serves."""
    named = os.environ.get(SETTING)
    for name in [named] if named else _TAKEN_UNASKED:
        kind, number = found.groups() if (found := re.fullmatch(r"(\w+)(?::(\d+))?", name)) else ("", None)
        options = {"device_type": "GPU"} if kind == "xpu" else {"device_id": number} if number and kind != "mps" else {}
        if provider := next((each for each in _PROVIDERS.get(kind, ()) if each in available), None):
            return CPU if kind == "cpu" else Device(name, provider, options, bool(named))
    raise unusable(named or "cpu", "this build of it has no provider for that")


def unusable(name: str, cause: str) -> UnavailableError:
    return UnavailableError(f"ONNX Runtime cannot use the device {name!r}: {cause}; set {SETTING}=cpu")


def quickest_products(device: Device) -> Products:
    if device != CPU:
        return Products.FLOATS
    features = get_host_cpu_features()
    has_vnni = features.get("avx512vnni") or features.get("avxvnni")
    return Products.SIGNED_BYTES if has_vnni or not get_process_triple().startswith("x86") else Products.UNSIGNED_BYTES
