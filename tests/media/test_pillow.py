"""Each private part of Pillow that `media/codecs/pillow.py` relies on. If one fails here, adapt that file."""

import io

import PIL.Image
import pytest
from samples import scene

from lookalike import PictureError
from lookalike.media.codecs import pillow


def saved(kind, **options):
    scene(1).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_the_copy_has_globals_of_its_own():
    assert pillow.Image is not PIL.Image
    assert pillow.module("GifImagePlugin").Image is pillow.Image, "its imports are no longer relative"


def test_pillow_still_asks_before_it_makes_room():
    with pillow.pixel_limit(100), pytest.raises(PictureError, match="too large"):
        pillow.Image.new("L", (1, 1)).crop((0, 0, 20, 20))
    assert pillow.Image.new("L", (1, 1)).crop((0, 0, 20, 20)).size == (20, 20)


def test_the_jpeg_reader_still_takes_its_markers_from_a_table():
    plain = saved("JPEG")
    assert pillow.jpeg_reader()(io.BytesIO(plain)).draft(None, (8, 8))
    assert not pillow.jpeg_reader()(io.BytesIO(plain.replace(b"\xff\xc0", b"\xff\xc3", 1))).draft(None, (8, 8))


def test_the_png_reader_still_goes_through_our_chunks():
    data = bytearray(saved("PNG", dpi=(72, 72)))
    data[data.index(b"pHYs") + 5] ^= 1
    assert pillow.png_reader()(io.BytesIO(data)).tobytes() == scene(1).tobytes()


def test_a_hosts_image_can_be_adopted():
    adopted = pillow.adopted(image := scene(1).convert("P"))
    assert type(adopted) is pillow.Image.Image
    assert adopted.convert("RGB").tobytes() == image.convert("RGB").tobytes()
