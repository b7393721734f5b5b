"""Camera files can be searched by their thumbnails before they are decoded."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from samples import counts, dng, scene

from lookalike import Index, PictureError
from lookalike.indexing.sources import FileSource, PreviewSource


def save_heif(path, seed, thumbnails=(128,)):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(scene(seed, (384, 256))).save(buffer, thumbnails=list(thumbnails), quality=60)
    path.write_bytes(buffer.getvalue())
    return path


@pytest.fixture
def phone(library):
    return [save_heif(library / f"{seed}.heic", seed) for seed in range(5)]


def add_previews_only(index, folder):
    def stop(step):
        if step.stage == "indexing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.add(folder, progress=stop)


def test_every_file_is_found_before_any_is_decoded(index, library, phone, described):
    add_previews_only(index, library)
    assert not described
    for seed, path in enumerate(phone):
        best = index.search(scene(seed, (384, 256)))[0]
        assert (best.path, best.width, best.height) == (path, 384, 256)
    assert (index.info().sound, index.duplicates()) == (True, [])


@pytest.mark.parametrize("is_stopped", [False, True])
def test_no_provisional_row_outlasts_a_whole_run(index, library, phone, tmp_path, is_stopped):
    save_heif(library / "bare.heic", 7, thumbnails=())
    if is_stopped:
        add_previews_only(index, library)
    assert counts(index.add(library)) == {"added": 6}
    with Index(tmp_path / "one by one") as plain:
        for path in library.iterdir():
            plain.add(path)
        np.testing.assert_array_equal(index.descriptors()[1], plain.descriptors()[1])
        assert [entry.hash for entry in index.entries()] == [entry.hash for entry in plain.entries()]
    assert (index.info().described, index.info().sound) == ({"dense": 6, "keypoints": 6, "flaws": 6}, True)
    assert counts(index.add()) == {"unchanged": 6}


def test_a_file_whose_picture_cannot_be_decoded_loses_its_provisional_row(index, library, phone, monkeypatch):
    read = FileSource.read

    def read_all_but_one(job, *rest):
        if job.path.endswith(b"0.heic"):
            raise PictureError("damaged")
        return read(job, *rest)

    monkeypatch.setattr(FileSource, "read", read_all_but_one)
    report = index.add(library)
    assert (counts(report), report.skipped, len(index)) == ({"added": 4}, [(phone[0], "damaged")], 4)


def test_renamed_files_need_no_preview(index, library, phone, monkeypatch):
    index.add(library)
    for path in phone:
        path.rename(path.with_stem(f"renamed {path.stem}"))
    monkeypatch.delattr(PreviewSource, "read")
    assert counts(index.add()) == {"moved": 5}


def save_jpeg(path, seed, thumbnail_seed=None, orientation=1):
    """As a camera does: 3:2, with a 4:3 thumbnail that has black bars, and large enough to be worth previewing."""
    small, padded = io.BytesIO(), Image.new("RGB", (160, 120))
    padded.paste(scene(seed if thumbnail_seed is None else thumbnail_seed, (900, 600)).resize((160, 106)), (0, 7))
    padded.save(small, "JPEG", quality=90)
    first = struct.pack("<HHHIII", 1, 274, 3, 1, orientation, 26)
    second = struct.pack("<H" + 2 * "HHII" + "I", 2, 513, 4, 1, 56, 514, 4, 1, len(small.getvalue()), 0)
    scene(seed, (900, 600)).save(path, exif=b"Exif\0\0II*\0\x08\0\0\0" + first + second + small.getvalue())
    path.write_bytes(path.read_bytes() + b"\1" * 2**19)
    return path


def test_a_jpeg_is_found_upright_by_its_thumbnail(index, library, described):
    paths = [save_jpeg(library / f"{seed}.jpg", seed, orientation=6) for seed in range(5)]
    add_previews_only(index, library)
    assert not described
    for seed, path in enumerate(paths):
        best = index.search(scene(seed, (900, 600)).rotate(-90, expand=True))[0]
        assert (best.path, best.width, best.height) == (path, 600, 900)


def test_stale_thumbnails_decide_no_duplicate_and_do_not_last(index, library):
    paths = [save_jpeg(library / f"{seed}.jpg", seed, thumbnail_seed=0) for seed in range(5)]
    add_previews_only(index, library)
    assert (len(index), index.duplicates(confirm=False), index.duplicates(similar=True)) == (5, [], [])
    index.add()
    assert [index.search(scene(seed, (900, 600)))[0].path for seed in range(5)] == paths


def test_files_without_a_thumbnail_are_decoded_first(index, library, phone):
    save_heif(library / "last by name.heic", 7, thumbnails=())
    searchable = {}
    index.add(library, workers=1, progress=lambda step: searchable.setdefault((step.stage, step.done), len(index)))
    assert min(count for (stage, done), count in searchable.items() if stage == "indexing" and done > 1) == 6


def test_a_raw_file_is_previewed_by_the_thumbnail_in_its_preview(index, library, tmp_path):
    pytest.importorskip("rawpy")
    for seed in range(4):
        jpeg = save_jpeg(tmp_path / "preview.jpg", 9, seed).read_bytes()
        (library / f"{seed}.dng").write_bytes(dng(6, jpeg[:2] + jpeg[20:]))  # Cameras write no JFIF segment.
    add_previews_only(index, library)
    best = index.search(scene(2, (900, 600)).rotate(-90, expand=True))[0]
    assert (best.path.name, best.width, best.height) == ("2.dng", 600, 900)
