"""A file that must stay, and a descendant with more pixels, more bytes or a commoner format. See `hard_pairs.py`."""

import io
from contextlib import suppress

import cv2
import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
from hard_pairs import FILTERS, opened, saved, scaled
from PIL import Image

pillow_heif.register_heif_opener()


def in_any_format(image, rng):
    kind = rng.choice(["JPEG", "JPEG", "PNG", "WEBP", "AVIF"])
    return saved(image, kind, quality=rng.randint(70, 98), compress_level=1, method=2, speed=10)


def enlarged(image, rng):
    factor = rng.choice([1.1, 1.25, 1.5, 2, rng.uniform(1.1, 3), 1600 / max(image.size)])
    return scaled(image, min(factor, 1600 / max(image.size)), rng.choice([*FILTERS, *FILTERS, Image.NEAREST]))


def enlargement(photo, rng):
    original = in_any_format(photo, rng) if rng.random() < 0.4 else saved(photo, quality=rng.randint(75, 96))
    return original, in_any_format(enlarged(opened(original), rng), rng)


def enlarged_copy(photo, rng):
    """The enlargement was made from a third file."""
    original = saved(photo, quality=rng.randint(85, 96))
    return original, in_any_format(enlarged(opened(saved(opened(original), quality=rng.randint(60, 90))), rng), rng)


def master(kind, **options):
    def make(photo, rng):
        original = saved(photo, kind, **options)
        return original, saved(rng.choice([photo, opened(original)]), quality=rng.randint(88, 98))

    return make


def sixteen_bits(photo, rng):
    low = np.random.default_rng(rng.randrange(2**32)).integers(0, 256, (photo.height, photo.width, 3), np.uint16)
    samples = np.asarray(photo)[..., ::-1].astype(np.uint16) * 256 + low
    original = cv2.imencode(rng.choice([".png", ".tif", ".ppm"]), samples)[1].tobytes()
    return original, saved(opened(original), rng.choice(["PNG", "JPEG"]), compress_level=1)


def fatter(photo, rng):
    """Compressed hard, and then saved with more bytes than the original has."""
    original = saved(photo, quality=rng.randint(80, 92))
    lesser = opened(saved(opened(original), rng.choice(["JPEG", "WEBP"]), quality=rng.randint(50, 80), method=2))
    return original, saved(lesser, rng.choice(["JPEG", "PNG"]), quality=rng.randint(94, 100), compress_level=1)


def resaving(photo, rng):
    """The original was itself saved from a download, so its re-saving comes close to that."""
    quality = rng.randint(70, 88)
    original = saved(opened(saved(photo, quality=quality)), quality=rng.randint(92, 98))
    return original, saved(opened(original), quality=quality)


def flipped_bit(photo, rng):
    sound = saved(photo, quality=rng.randint(75, 96))
    while True:
        rotted = bytearray(sound)
        rotted[rng.randrange(700, len(sound) - 2)] ^= 1 << rng.randrange(8)
        with suppress(OSError):
            if not np.array_equal(Image.open(io.BytesIO(rotted)), opened(sound)):
                return sound, bytes(rotted)


def half_recovered(photo, rng):
    whole = saved(photo)
    start = int(len(whole) * rng.uniform(0.5, 0.98))
    end = rng.choice([len(whole), min(len(whole) - 2, start + 512)])
    return whole, whole[:start] + bytes(end - start) + whole[end:]


DESCENT = {
    "lossless JPEG XL": master("JXL", lossless=True, effort=1),
    "top-quality AVIF": master("AVIF", quality=100, subsampling="4:4:4", speed=10),
    "HEIC": master("HEIF", quality=80, enc_params={"preset": "ultrafast"}),
    "lossless WebP": master("WEBP", lossless=True, quality=0, method=0),
    **{
        make.__name__.replace("_", " "): make
        for make in (sixteen_bits, enlargement, enlarged_copy, fatter, resaving, flipped_bit, half_recovered)
    },
}
