"""HEIF files can be searched by their thumbnails before they are decoded."""

import io

import numpy as np
import pillow_heif
import pytest
from samples import counts, scene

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
    assert (index.info().described, index.info().sound) == ({"dense": 6, "keypoints": 6}, True)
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
