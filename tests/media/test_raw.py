import sys

import numpy as np
import pytest
from samples import dng, scene

from lookalike import Index, PictureError
from lookalike.cli.terminal import warn_of_skips
from lookalike.media.decode import decode

PREVIEW = scene(0, (320, 240))


def write_dng(path, orientation):
    path.write_bytes(dng(orientation))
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


def test_a_raw_file_has_its_sensors_size_and_its_capture_time(tmp_path):
    with Index(tmp_path / "index", method="lba") as index:
        index.add(write_dng(tmp_path / "a.dng", 6))
        (entry,) = index.entries()
    assert (entry.width, entry.height, str(entry.taken), entry.camera) == (480, 640, "2019-08-07 06:05:04", "abc")
