"""What every viewer shows is read. What is really damaged is named, quickly and within the memory limit."""

import io
import struct
import subprocess
import sys
from contextlib import suppress
from functools import cache

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from samples import dng, scene

from lookalike import PictureError, decode
from lookalike.files import reading
from lookalike.media.decode import read_picture

pillow_heif.register_heif_opener()


def saved(kind, image=None, **options):
    (image or scene(0, (64, 48))).save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


@cache
def originals():
    exif, pixels = Image.Exif(), np.asarray(scene(0, (64, 48)))
    exif[271], exif[274], exif.get_ifd(0x8769)[36867] = "Acme", 6, "2021:07:04 12:30:00"
    found = {
        kind: saved(kind, exif=exif.tobytes())
        for kind in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "PPM")
    }
    for name, deep in {"16": pixels * np.uint16(257), "float": pixels / np.float32(255)}.items():
        found[f"TIFF {name}"] = cv2.imencode(".tif", deep)[1].tobytes()
    found["PNG 16"] = cv2.imencode(".png", pixels * np.uint16(16))[1].tobytes()
    return found | {"progressive": saved("JPEG", progressive=True), "DNG": dng(1)}


@pytest.mark.parametrize("kind", originals())
@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(0, 700) | st.integers(0, 10**6), st.binary(max_size=4), st.integers(0, 4)), max_size=4
    ),
    st.integers(0, 9000),
)
def test_a_mutated_file_gives_a_picture_or_a_picture_error(kind, changes, cut):
    data = bytearray(originals()[kind])
    for place, new, length in changes:
        data[place % len(data) : place % len(data) + length] = new
    with suppress(PictureError):
        picture, metadata = read_picture(io.BytesIO(data[: cut if cut % 3 == 1 else None]), "", max_pixels=10**6)
        assert (picture.pixels.dtype, picture.pixels.shape[2]) == (np.uint8, 3)
        assert metadata.taken is None or metadata.taken.year


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_and_nothing_more(progressive):
    data = saved("JPEG", scene(0), progressive=progressive)
    assert (decode(data[:-2]).pixels == decode(data).pixels).all()
    for cut in (data[:-300], data[:-300] + bytes(300)):
        with pytest.raises(PictureError, match="cut off"):
            decode(cut)


@pytest.mark.parametrize("text", ["a caption", "<rdf:li>0123456789</rdf:li>" * 90_000], ids=["bad checksum", "large"])
def test_a_png_loses_only_its_flawed_text(text):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", text, zip=len(text) > 100)
    data = saved("PNG", pnginfo=notes).replace(b"a caption", b"A caption")
    assert (decode(data).pixels == decode(saved("PNG")).pixels).all()


@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_a_tiff_that_is_shortened_while_it_is_read_is_named(tmp_path, monkeypatch, compression):
    monkeypatch.setattr(reading, "READ_WHOLE_BYTES", 1000)
    scene(0, (1200, 900)).convert("L").save(tmp_path / "a.tif", compression=compression)
    with pytest.raises(PictureError, match="changed while"), reading.open_file(tmp_path / "a.tif") as file:  # noqa: PT012
        with open(tmp_path / "a.tif", "r+b") as writer:
            writer.truncate(1000)
        read_picture(file, "a.tif")


def test_a_lossless_jpeg_is_not_asked_to_scale():
    """Every difference from the prediction is zero, so it is grey."""
    side = 1024
    frame = b"\xff\xc3\0\x0b\x08" + struct.pack(">HH", side, side) + b"\x01\x01\x11\0"
    table, scan = b"\xff\xc4\0\x14\0\x01" + bytes(16), b"\xff\xda\0\x08\x01\x01\0\x01\0\0"
    picture = decode(b"\xff\xd8" + frame + table + scan + bytes(side * side // 8) + b"\xff\xd9")
    assert (picture.width, set(picture.pixels.ravel())) == (side, {128})


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and /proc")
def test_huge_files_of_junk_take_little_memory_and_few_reads(tmp_path):
    starts = {"a.jpg": originals()["JPEG"][:20], "b.jpg": originals()["JPEG"][:900], "c.gif": b"GIF89a\x10\0\x10\0"}
    for name, start in {**starts, "d.webp": originals()["WEBP"], "e.png": originals()["PNG"][:33]}.items():
        with open(tmp_path / name, "wb") as file:
            file.write(start), file.truncate(700_000_000)
    program = """if True:
        import pathlib, sys, lookalike
        for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
            try:
                print(lookalike.decode(path).width)
            except lookalike.PictureError:
                print("refused")
        print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
    """
    *results, kilobytes = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path], text=True, timeout=200
    ).split()
    assert (results[0], results[2:], int(kilobytes) < 400_000) == ("refused", ["refused", "48", "refused"], True)


@pytest.mark.parametrize(("primaries", "transfer", "expected"), [(1, 13, (200, 60, 60)), (12, 13, (217, 42, 52))])
def test_heic_colour_given_as_code_points_is_honoured(primaries, transfer, expected):
    options = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
    data = saved("HEIF", Image.new("RGB", (64, 64), (200, 60, 60)), quality=95, full_range_flag=1, **options)
    assert decode(data).pixels[32, 32].tolist() == pytest.approx(expected, abs=3)


def test_an_avif_that_claims_more_pixels_than_it_codes_is_refused():
    scene(0).save(file := io.BytesIO(), "AVIF")
    sound = file.getvalue()
    at = sound.index(b"ispe") + 8
    assert decode(sound).width == 192
    with pytest.raises(PictureError, match="claims 15000×15000 pixels, and holds 192×128"):
        decode(sound[:at] + struct.pack(">II", 15000, 15000) + sound[at + 8 :])


@pytest.mark.skipif(sys.platform == "win32", reason="Pillow's wheels do not export libtiff there")
@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate", "jpeg"])
def test_libtiff_prints_nothing_about_a_damaged_file(capfd, compression):
    scene(0).save(file := io.BytesIO(), "TIFF", compression=compression)
    with pytest.raises(PictureError):
        decode(file.getvalue()[:8] + b"\xff" * 200 + file.getvalue()[208:])
    assert capfd.readouterr().err == ""
