"""Colour that HEIF and AVIF give by the code points of ITU-T H.273, in place of an ICC profile."""

import struct

import numpy as np
from numpy.typing import NDArray

from lookalike.media.picture import Pixels

Nclx = tuple[int, int]
"""The numbers of the primaries and of the transfer function."""

Levels = NDArray[np.float64]

_D65 = (0.3127, 0.3290)
_SRGB = (0.64, 0.33), (0.30, 0.60), (0.15, 0.06)
_P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
_WIDE_PRIMARIES = {9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)), 11: _P3, 12: _P3}
_LINEAR, _PQ, _HLG = 8, 16, 18
_WHITE_NITS, _WHITE_HLG = 203, 0.75  # Paper white in HDR, by ITU-R BT.2408.
_HLG_GAMMA = 1.2  # For a display of 1,000 nits.
_KNEE = 0.8  # Above this share of paper white, highlights are squeezed into what is left.
_BOX = b"colrnclx"


def find_nclx(header: bytes) -> Nclx | None:
    """From the first colour box of a file's header, for a decoder that does not pass it on."""
    fields = header.partition(_BOX)[2][:4]
    return struct.unpack(">HH", fields) if len(fields) == 4 else None


def is_srgb(nclx: Nclx) -> bool:
    """Viewers show all standard-range video with ordinary primaries as sRGB."""
    return nclx[0] not in _WIDE_PRIMARIES and nclx[1] not in (_LINEAR, _PQ, _HLG)


def to_srgb(pixels: Pixels, nclx: Nclx) -> Pixels:
    primaries, transfer = nclx
    light = _light(np.arange(256) / 255, transfer).astype(np.float32)[pixels]
    to_xyz = _to_xyz(_WIDE_PRIMARIES.get(primaries, _SRGB))
    if transfer == _HLG:
        light *= np.einsum("yxc,c->yx", light, to_xyz[1].astype(np.float32))[..., None] ** (_HLG_GAMMA - 1)
    light = np.einsum("yxc,dc->yxd", light, np.linalg.solve(_to_xyz(_SRGB), to_xyz).astype(np.float32))
    if transfer in (_PQ, _HLG):
        light = np.minimum(light, _KNEE + (1 - _KNEE) * np.tanh(np.maximum(light - _KNEE, 0) / (1 - _KNEE)))
    light = np.clip(light, 0, 1)
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.ascontiguousarray(np.rint(255 * encoded), np.uint8)


def _light(signal: Levels, transfer: int) -> Levels:
    """Linear light, with 1 for paper white. The constants are those of ITU-R BT.2100, and of sRGB."""
    if transfer == _LINEAR:
        return signal
    if transfer == _PQ:
        power = signal ** (32 / 2523)
        ratio = np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)
        return np.asarray(ratio ** (16384 / 2610) * (10_000 / _WHITE_NITS))
    if transfer == _HLG:
        signal = np.append(signal, _WHITE_HLG)
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        return np.asarray(scene[:-1] / scene[-1])
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Levels:
    *colours, white = (np.array([x / y, 1, (1 - x - y) / y]) for x, y in (*primaries, _D65))
    matrix = np.column_stack(colours)
    return np.asarray(matrix * np.linalg.solve(matrix, white))
