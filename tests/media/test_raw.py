import io
import struct
import sys

import numpy as np
import pytest
from samples import scene

from lookalike import Index, PictureError
from lookalike.cli.terminal import warn_of_skips
from lookalike.media.decode import decode

PREVIEW = scene(0, (320, 240))


def write_dng(path, orientation):
    """A black sensor image beside a JPEG preview."""
    jpeg, sensor = io.BytesIO(), bytes(2 * 640 * 480)
    PREVIEW.save(jpeg, "JPEG", quality=95)
    jpeg = jpeg.getvalue()

    def directory(tags):
        entries = [struct.pack("<HHII", tag, *value) for tag, value in sorted(tags.items())]
        return (struct.pack("<H", len(tags)) + b"".join(entries)).ljust(504, b"\0")

    def longs(tags):
        return {tag: (4, 1, value) for tag, value in tags.items()}

    preview = longs({254: 1, 256: 320, 257: 240, 258: 8, 259: 7, 262: 6, 273: 1016, 277: 3, 279: len(jpeg), 330: 512})
    preview |= {271: (2, 4, 0x636261), 272: (2, 4, 0x636261), 274: (3, 1, orientation), 50706: (1, 4, 0x0401)}
    raw = longs({254: 0, 256: 640, 257: 480, 258: 16, 259: 1, 262: 32803, 273: 1016 + len(jpeg), 277: 1})
    raw |= {279: (4, 1, len(sensor)), 33421: (3, 2, 0x20002), 33422: (1, 4, 0x02010100)}
    path.write_bytes(b"II*\0\x08\0\0\0" + directory(preview) + directory(raw) + jpeg + sensor)
    return path


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_raw_file_is_read_through_its_preview(tmp_path, orientation, turns):
    picture = decode(write_dng(tmp_path / "a.DNG", orientation))
    assert np.abs(picture.pixels - np.rot90(np.asarray(PREVIEW, float), turns)).mean() < 4


def test_a_damaged_raw_file_is_named(tmp_path):
    (tmp_path / "a.cr2").write_bytes(b"junk" * 100)
    with pytest.raises(PictureError, match=r"a\.cr2: damaged"):
        decode(tmp_path / "a.cr2")


def test_without_the_extra_one_line_counts_them(tmp_path, monkeypatch, capsys):
    write_dng(tmp_path / "a.dng", 1), write_dng(tmp_path / "b.dng", 3)
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with Index(tmp_path / "index", method="lba") as index:
        warn_of_skips(index.add(tmp_path).skipped)
    (line,) = capsys.readouterr().err.splitlines()
    assert "2 RAW files" in line
    assert "`raw`" in line
