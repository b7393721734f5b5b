"""Pictures for tests: generated ones, and the public sets where they are present."""

import io
import os
import shutil
import sqlite3
import struct
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from lookalike.methods.registry import method_class

DATA = Path(os.environ.get("LOOKALIKE_DATA", Path(__file__).parents[2] / "shared" / "data"))
STORED = Path(__file__).parent / "release" / "stored"
METHODS_WITHOUT_MODEL = ("dense", "paper", "sift", "sift-color", "dcd", "lba")


def missing(reason):
    (pytest.fail if os.environ.get("LOOKALIKE_REQUIRE_ALL") else pytest.skip)(reason)


def picture_set(name):
    if not (DATA / name).is_dir():
        (missing if DATA.is_dir() else pytest.skip)(f"the picture set {name} is absent; set LOOKALIKE_DATA")
    return (DATA / name).resolve()


def scene(seed, size=(192, 128)):
    """A seeded picture with smooth areas, edges and corners, in colours of its own."""
    rng = np.random.default_rng(seed)
    palette = rng.integers(0, 256, (6, 3))
    image = Image.fromarray(palette[rng.integers(0, 3, (3, 4))].astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(70):
        corners = (rng.random(2) + rng.normal(0, 0.05, (4, 2))) * size
        colour = np.clip(palette[rng.integers(6)] + rng.integers(-50, 50), 0, 255)
        draw.polygon(corners.ravel().tolist(), tuple(colour.tolist()))
    return image.filter(ImageFilter.GaussianBlur(0.6))


def save_scene(path, seed, size=(192, 128), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    scene(seed, size).save(path, **options)
    return path


def save_scenes(folder, count, start=0, suffix=".jpg"):
    return [save_scene(folder / f"{seed:03}{suffix}", seed) for seed in range(start, start + count)]


def counts(report):
    return {name: count for name, count in vars(report).items() if count and isinstance(count, int)}


def names(index):
    return sorted(entry.path.name for entry in index.entries())


def _can_link():
    with tempfile.TemporaryDirectory() as scratch, suppress(OSError, NotImplementedError):
        Path(scratch, "link").symlink_to(scratch)
        return Path(scratch, "link").is_symlink()
    return False


needs_links = pytest.mark.skipif(not _can_link(), reason="needs symbolic links")


def stored_name(method):
    """What the fixtures of its newest version are called."""
    version = method_class(method).version
    return method if version == 1 else f"{method}.v{version}"


def copy_stored_index(stored, target):
    """Its pictures are those of an unplugged drive, under a path as this system writes them."""
    shutil.copytree(stored, target)
    if os.name == "nt":
        with closing(sqlite3.connect(target / "lookalike.sqlite")) as database, database:
            path = b"Q:\\unplugged\\pictures\\"
            for table in ("folders", "directories"):
                database.execute(f"UPDATE {table} SET path = ?", [path])
            database.execute("UPDATE settings SET name = 'videos ' || hex(?) WHERE name LIKE 'videos %'", [path])
    return target


def dng(orientation, preview_jpeg=None):
    """A black sensor image beside a JPEG preview."""
    jpeg, sensor = io.BytesIO(), bytes(2 * 640 * 480)
    scene(0, (320, 240)).save(jpeg, "JPEG", quality=95)
    jpeg = preview_jpeg or jpeg.getvalue()

    def directory(tags):
        entries = [struct.pack("<HHII", tag, *value) for tag, value in sorted(tags.items())]
        return (struct.pack("<H", len(tags)) + b"".join(entries)).ljust(504, b"\0")

    def longs(tags):
        return {tag: (4, 1, value) for tag, value in tags.items()}

    preview = longs({254: 1, 256: 320, 257: 240, 258: 8, 259: 7, 262: 6, 273: 1016, 277: 3, 279: len(jpeg), 330: 512})
    preview |= {271: (2, 4, 0x636261), 272: (2, 4, 0x636261), 274: (3, 1, orientation), 50706: (1, 4, 0x0401)}
    preview[36867] = (2, 20, 900)
    raw = longs({254: 0, 256: 640, 257: 480, 258: 16, 259: 1, 262: 32803, 273: 1016 + len(jpeg), 277: 1})
    raw |= {279: (4, 1, len(sensor)), 33421: (3, 2, 0x20002), 33422: (1, 4, 0x02010100)}
    return (
        b"II*\0\x08\0\0\0"
        + directory(preview)
        + directory(raw)[:388]
        + b"2019:08:07 06:05:04".ljust(116, b"\0")
        + jpeg
        + sensor
    )


def tag(path, value, name="user.xdg.tags"):
    """As a file manager does. Skips the test where the file system keeps no extended attributes."""
    try:
        os.setxattr(path, name, value)
    except (AttributeError, OSError):
        pytest.skip("needs extended attributes")


def tree(folder):
    """The bytes of every file, by its path within the folder."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def matrix_profile(primaries, gamma):
    """An ICC profile from its primaries in XYZ."""

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(65536 * value) for value in values))

    white, curve = xyz((0.9642, 1, 0.8249)), b"curv" + struct.pack(">IIHH", 0, 1, round(256 * gamma), 0)
    tags = {b"wtpt": white, **dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve)}
    tags |= dict(zip((b"rXYZ", b"gXYZ", b"bXYZ"), map(xyz, primaries), strict=True))
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, value in tags.items():
        table, data = table + name + struct.pack(">II", start + len(data), len(value)), data + value
    header = struct.pack(">I4xI12s12x4s28x", start + len(data), 0x02100000, b"mntrRGB XYZ ", b"acsp") + white[8:]
    return header.ljust(128, b"\0") + table + data


ADOBE_RGB = matrix_profile([(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)], 2.2)


def xmp(namespace="http://ns.adobe.com/xap/1.0/", prefix="xmp", as_elements=False, **properties):
    attributes = "" if as_elements else " ".join(f"{prefix}:{name}='{value}'" for name, value in properties.items())
    elements = "".join(f"<{prefix}:{name}>{value}</{prefix}:{name}>" for name, value in properties.items())
    return (
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
        f"<rdf:Description rdf:about='' xmlns:{prefix}='{namespace}' {attributes}>{elements * as_elements}"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()
