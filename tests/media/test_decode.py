import io
import os
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from samples import ADOBE_RGB, picture_set, scene

from lookalike import ArgumentError, PictureError
from lookalike.common.paths import as_path
from lookalike.files.walk import find_pictures
from lookalike.media.decode import decode

pillow_heif.register_heif_opener()

SCENE = scene(0)
PIXELS = np.asarray(SCENE)


def gap(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(float) - second).mean()


def reread(image, path, **options):
    image.save(path, **options)
    return decode(path).pixels


@pytest.mark.parametrize("size", [(192, 128), (1900, 1000)])
def test_equal_pixels_are_equal_in_every_lossless_container_and_as_an_array(tmp_path, size):
    image = scene(1, size)
    expected = decode(np.asarray(image)).pixels
    np.testing.assert_array_equal(decode(image).pixels, expected)
    for suffix in ("png", "tif", "bmp", "webp", "ppm"):
        np.testing.assert_array_equal(reread(image, tmp_path / f"a.{suffix}", lossless=True, method=0), expected)


@pytest.mark.parametrize(
    ("kind", "options"),
    [("JPEG", {}), ("JPEG", {"progressive": True}), ("WEBP", {}), ("AVIF", {}), ("HEIF", {}), ("GIF", {})],
)
def test_a_format_is_known_by_its_bytes(tmp_path, kind, options):
    assert gap(reread(SCENE, tmp_path / "wrong.PNG", format=kind, quality=95, **options), PIXELS) < 5


def test_a_large_jpeg_is_decoded_at_reduced_size(tmp_path):
    image = scene(1, (2000, 1200))
    image.save(tmp_path / "a.jpg", quality=95)
    picture = decode(tmp_path / "a.jpg")
    assert (picture.width, picture.height) == image.size
    assert gap(picture.pixels, np.asarray(image.reduce(4))) < 3


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF", "MPO"])
def test_the_first_of_several_pictures_is_used(tmp_path, kind):
    assert gap(reread(SCENE, tmp_path / "a", format=kind, save_all=True, append_images=[scene(1)]), PIXELS) < 6


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_orientation_is_applied_once(tmp_path, kind, orientation):
    stored = SCENE.copy()
    stored.getexif()[Base.Orientation] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored))
    options = {} if kind == "TIFF" else {"quality": 95, "speed": 10}
    SCENE.save(tmp_path / "a", kind, exif=stored.getexif().tobytes(), **options)
    picture = decode(tmp_path / "a")
    assert (picture.height, picture.width) == upright.shape[:2]
    assert gap(picture.pixels, upright) < 5
    with Image.open(io.BytesIO((tmp_path / "a").read_bytes())) as opened:
        np.testing.assert_array_equal(decode(opened).pixels, picture.pixels)


@pytest.mark.parametrize(
    "exif", [b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0MM\0*\0\0\0\x08\xff\xffjunk", b"Exif\0\0x"]
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_broken_exif_loses_no_picture(tmp_path, exif):
    assert gap(reread(SCENE, tmp_path / "a.jpg", exif=exif, quality=95), PIXELS) < 5


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp"])
def test_a_colour_profile_is_honoured(tmp_path, suffix):
    srgb_red_in_adobe_rgb = Image.new("RGB", (16, 16), (219, 0, 0))
    pixels = reread(srgb_red_in_adobe_rgb, tmp_path / f"a.{suffix}", icc_profile=ADOBE_RGB)
    np.testing.assert_allclose(pixels[8, 8], (255, 0, 0), atol=8)


def test_a_broken_profile_is_ignored(tmp_path):
    np.testing.assert_array_equal(reread(SCENE, tmp_path / "a.png", icc_profile=b"0123456789abcdefRGB junk"), PIXELS)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk(tmp_path, suffix):
    assert gap(reread(SCENE.convert("CMYK"), tmp_path / f"a.{suffix}"), PIXELS) < 5


@pytest.mark.parametrize("grey", [True, False])
@pytest.mark.parametrize(
    ("suffix", "dtype", "white"),
    [("png", np.uint16, 65535), ("png", np.uint16, 4095), ("tif", np.uint16, 4095), ("tif", np.float32, 1)],
)
def test_deep_pictures_are_scaled_by_their_depth(tmp_path, grey, suffix, dtype, white):
    pixels = PIXELS[..., 1:2] if grey else PIXELS
    deep = (pixels * (white / 255)).astype(dtype)
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), deep[..., ::-1], [cv2.IMWRITE_TIFF_COMPRESSION, 1] * (suffix == "tif"))
    for source in (tmp_path / f"a.{suffix}", deep):
        assert gap(decode(source).pixels, np.broadcast_to(pixels, PIXELS.shape)) < 1


@pytest.mark.parametrize("shade", [0, 255])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_an_icon_stays_visible_on_its_transparency(tmp_path, shade, mode):
    icon = Image.new("RGBA", (32, 32), (shade, shade, shade, 0))
    icon.paste((shade, shade, shade, 255), (8, 8, 24, 24))
    pixels = reread(icon.convert(mode), tmp_path / "a.png")
    assert gap(pixels[16, 16], pixels[0, 0]) > 150


def test_a_region_is_cut_from_the_upright_picture_and_clipped(tmp_path):
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    SCENE.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(decode(tmp_path / "a.png", region=(150, 20, 99, 50)).pixels, PIXELS[20:70, 150:])
    for region, cause in [((192, 0, 5, 5), "outside"), ((0, 0, 0, 5), "empty"), ((1, 2, 3), "four integers")]:
        with pytest.raises(ArgumentError, match=cause):
            decode(PIXELS, region=region)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "gif", "avif", "heic"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_cut_off_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    SCENE.save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(PictureError, match="damaged"):
        decode(path)


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)) + chunk(b"IDAT")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header)
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(PictureError, match="20000×20000 is over the limit"):
        decode(tmp_path / "a.png")
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_200_megapixel_photo_is_read(tmp_path):
    Image.new("L", (16320, 12240), 99).save(tmp_path / "a.jpg")
    assert decode(tmp_path / "a.jpg").width == 16320


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(PictureError, match="not a regular file"):
        decode(tmp_path / "a.jpg")


@pytest.mark.parametrize("array", [np.zeros((0, 4, 3)), np.zeros((3, 64, 64)), np.zeros(5), np.array([["a"]])])
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(PictureError, match="shape"):
        decode(array)


def test_all_real_sample_files_open_and_turned_ones_come_upright():
    small = {
        path.name: cv2.resize(decode(path).pixels, (64, 64), interpolation=cv2.INTER_AREA)
        for path in map(as_path, find_pictures(picture_set("formats"))[1])
    }
    assert len(small) > 200
    for prefix, upright in (("Landscape_", "Landscape_1.jpg"), ("kimono", "kimono.avif")):
        assert max(gap(pixels, small[upright]) for name, pixels in small.items() if name.startswith(prefix)) < 8


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}, {"mode": "L"}])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_sound_jpeg_has_the_pixels_that_pillow_gives(options, orientation):
    exif, data = Image.Exif(), io.BytesIO()
    exif[274] = orientation
    scene(0, (331, 205)).convert(options.get("mode", "RGB")).save(data, "JPEG", exif=exif, **options)
    for side, factor in ((448, 1), (160, 2), (80, 4), (40, 8)):
        expected = Image.open(data)
        expected.draft(None, (331 // factor, 205 // factor))
        np.testing.assert_array_equal(
            decode(data.getvalue(), side).pixels, ImageOps.exif_transpose(expected).convert("RGB")
        )
