import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from samples import save_scene, scene

from lookalike import PictureError, decode
from lookalike.media.codecs import jxl


def encoded(image, exif=None, jpeg=None, container=False, compress=False):
    encoder = jxl._extension().Encoder(mode=image.mode, lossless=True, quality=100, use_container=container, effort=1)
    return bytes(encoder(jpeg or image.tobytes(), *image.size, jpeg_encode=bool(jpeg), exif=exif, compress=compress))


@pytest.mark.parametrize("size", [(192, 128), (64, 64), (601, 37), (320, 180)])
@pytest.mark.parametrize("container", [False, True])
def test_the_pixels_are_those_that_were_saved_and_the_header_tells_their_size(size, container):
    data = encoded(image := scene(1, size), container=container)
    assert np.array_equal(decode(data).pixels, image)
    assert jxl._header(jxl._codestream_start(data)) == (size, False, False)


def test_a_repacked_jpeg_has_the_same_pixels(index, library):
    exif = Image.Exif()
    exif[274], exif[272] = 6, "Camera"
    photo = save_scene(library / "a.jpg", 1, (1200, 900), exif=exif)
    (library / "a.jxl").write_bytes(encoded(Image.open(photo), jpeg=photo.read_bytes(), container=True))
    index.add(library)
    (group,) = index.duplicates()
    assert [(file.path.name, file.relation, file.spare, file.width) for file in group.files] == [
        ("a.jpg", "first", False, 900),
        ("a.jxl", "same-pixels", True, 900),
    ]


@pytest.mark.parametrize("compress", [False, True])
def test_its_facts_are_read(compress, index, library):
    exif = Image.Exif()
    exif[272] = "Camera"
    (library / "a.jxl").write_bytes(
        encoded(scene(1), b"\0\0\0\0" + exif.tobytes()[6:], container=True, compress=compress)
    )
    index.add(library)
    assert index.entries()[0].camera == "Camera"


def test_greater_depth_is_known():
    assert jxl._header(jxl._codestream_start(encoded(Image.new("I;16", (16, 16), 300)))).is_deep


def test_a_large_or_cut_off_one_is_refused(index, library):
    (library / "a.jxl").write_bytes(data := encoded(scene(1)))
    assert "too large" in index.add(library, max_pixels=1000).skipped[0][1]
    with pytest.raises(PictureError, match="cut off"):
        decode(data[: len(data) // 2])


def test_the_host_programs_pillow_gains_no_format(tmp_path):
    (tmp_path / "a.jxl").write_bytes(encoded(scene(1)))
    code = (
        "import lookalike, PIL.Image; lookalike.decode('a.jxl'); assert 'JXL' not in PIL.Image.OPEN; import pillow_jxl"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


def test_a_decoder_that_cannot_be_loaded_makes_no_file_damaged(index, library, monkeypatch):
    def refuse():
        raise ImportError("DLL load failed")

    (library / "a.jxl").write_bytes(encoded(scene(0)))
    monkeypatch.setattr("lookalike.media.codecs.jxl._extension", refuse)
    ((_, reason),) = index.add(library).skipped
    assert ("decoder cannot be loaded" in reason, index.flaws()) == (True, [])
