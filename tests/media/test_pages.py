import struct

import numpy as np
import pytest
from PIL import Image
from samples import save_scenes, scene

from lookalike import Index, PictureError, decode
from lookalike.indexing.sources import FileSource
from lookalike.media import stills


def save_pages(path, seeds, **options):
    first, *rest = map(scene, seeds)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


@pytest.mark.parametrize("suffix", ["tiff", "gif", "png", "webp", "avif"])
def test_every_page_is_found_and_the_file_is_listed_once(suffix, index, library):
    path = save_pages(library / f"pages.{suffix}", range(20, 24))
    save_scenes(library, 3)
    index.add(library)
    assert len(index.descriptors()[1]) == len(index.search(scene(22))) == 4
    assert [(index.search(scene(20 + page))[0].page, index.locate(scene(20 + page))[0].page) for page in range(4)] == [
        (page, page) for page in range(4)
    ]
    assert np.abs(decode(path, page=2).pixels.astype(int) - scene(22)).mean() < 8
    with pytest.raises(PictureError, match="no page 4"):
        decode(path, page=4)


def test_only_distinct_frames_are_kept_and_they_span_a_long_animation(index, library):
    loop, long = save_pages(library / "loop.gif", [1, 2] * 10), save_pages(library / "long.webp", range(100, 250))
    index.add(loop)
    assert index.info().pictures == 2
    index.add(long)
    assert 40 < index.info().pictures - 2 <= stills.MOST_ANIMATION_FRAMES
    assert max(index.search(scene(seed))[0].page for seed in range(245, 250)) > 140


def test_a_tiff_of_100_000_pages_stops_at_the_cap(library):
    tags = [(256, 1), (257, 1), (258, 8), (262, 1), (273, 8), (278, 1), (279, 1)]
    page = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags)
    pages = (
        page + struct.pack("<I", (10 + number * (len(page) + 4)) * (number < 100_000)) for number in range(1, 100_001)
    )
    (library / "a.tif").write_bytes(b"II*\0\x0a\0\0\0\x80\0" + b"".join(pages))
    with (library / "a.tif").open("rb") as file:
        assert len(list(read := stills.Stills(file, "a.tif"))) == stills.MOST_PAGES
    assert "500 pages" in read.loss


def test_a_damaged_later_page_loses_only_the_rest(index, library):
    path = save_pages(library / "a.tif", range(3))
    path.write_bytes(path.read_bytes()[:-30_000])
    assert [named for named, _ in index.add(library).partial] == [path]
    assert index.info().pictures == 2


def test_a_file_that_was_indexed_by_its_first_page_gains_the_others(tmp_path, library, monkeypatch):
    save_pages(library / "a.tif", range(3))
    with Index(tmp_path / "index") as index:
        with monkeypatch.context() as patch:
            patch.setattr(stills, "_PAGED_FORMATS", ())
            index.add(library)
        with index._store.edit() as edit:  # As a migration leaves it.
            edit.sql("UPDATE contents SET is_stale = 1")
        index.add()
        assert [index.search(scene(page))[0].page for page in range(3)] == [0, 1, 2]
        assert index.info().sound
        monkeypatch.setattr(FileSource, "read", None)
        assert index.add().unchanged == 1


def test_a_thumbnail_in_a_tiff_is_no_page(index, library):
    small = scene(1).resize((48, 32))
    small.encoderinfo = {"tiffinfo": {254: 1}}
    Image.Image.save(scene(1), library / "a.tif", save_all=True, append_images=[small])
    index.add(library)
    assert index.info().pictures == 1
