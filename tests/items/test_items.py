import io
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import STORED, copy_stored_index, counts, save_scene, scene

from lookalike import ArgumentError, Index, IndexBusyError, PictureError, StoreError
from lookalike.indexing import items

ODD_KEYS = ["../x", "/etc/passwd", "a'b\"c", "%_", "=1+1", "a\0b", "\0", "犬\n", " ", "é" * 512]


def jpeg(seed, size=(192, 128), quality=90):
    scene(seed, (384, 256)).resize(size).save(data := io.BytesIO(), "JPEG", quality=quality)
    return data.getvalue()


def test_an_item_is_found_beside_files_and_outlives_a_refresh(filled, folder):
    attributes = {"colour": "red", "price": 9.5, "size": np.int64(42), "new": True}
    filled.put("sku-1", data := jpeg(50, (384, 256)), attributes)
    filled.add()
    filled.forget(offline=True)
    best = filled.search(jpeg(50))[0]
    assert (best.key, best.path, best.offline, best.attributes) == ("sku-1", None, False, attributes)
    assert (best.width, best.height, best.bytes, type(best.attributes["size"])) == (384, 256, len(data), int)
    assert filled.locate(ImageOps.crop(Image.open(io.BytesIO(data)), 40))[0].key == "sku-1"
    item = filled.item("sku-1")
    assert filled.search(item)[0].key == filled.locate(item)[0].key == filled.entry(data).key == "sku-1"
    assert filled.entry(item.id) == item
    assert Image.open(io.BytesIO(filled.thumbnail(item))).format == "JPEG"
    assert all(match.path for match in filled.search(data, within=folder, top=12))
    assert len(filled.search(data, within=folder, top=12)) == 12
    info = filled.info()
    assert (len(filled), info.files, info.items, info.sound) == (13, 12, 1, True)
    assert len(filled.entries()) == len(filled.descriptors()[0]) == len(filled.descriptors()[1]) == 12
    assert "sku-1" in filled.search(data)._repr_html_()
    with pytest.raises(PictureError, match="not kept"):
        filled.search(item, region=(0, 0, 50, 50))


def test_putting_again_replaces_and_deleting_leaves_nothing(index):
    index.put("a", jpeg(1), {"n": 1})
    index.put("b", jpeg(1))
    old = index.item("a")
    index.put("a", jpeg(2))
    assert [(match.key, match.attributes) for match in index.search(jpeg(2))] == [("a", {}), ("b", {})]
    with pytest.raises(PictureError, match="replaced or deleted"):
        index.search(old)
    assert (index.delete("a", "a", "absent"), index.keys(), index.item("a")) == (1, ["b"], None)
    assert (index.delete("b"), index.search(jpeg(1)), index.info().sound) == (1, [], True)
    with index._store.read() as view:
        assert view.value(f"SELECT count(*) FROM {view.sets.keypoints.table}") == 0


def test_any_text_is_a_key_and_never_a_path(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = sorted([*ODD_KEYS, str(save_scene(tmp_path / "real.jpg", 9)), "real.jpg"])
    for key in keys:
        index.put(key, jpeg(1), {key[:9]: key})
    assert index.keys() == keys
    assert [(each.key, each.attributes) for each in index.search(jpeg(1), top=99)] == [(k, {k[:9]: k}) for k in keys]
    (group,) = index.duplicates()
    assert [file.key for file in group.files if not (file.spare or file.link or file.offline)].count("real.jpg") == 1
    pages = [index.entries(items=True, limit=5)]
    while pages[-1]:
        pages.append(index.entries(items=True, limit=5, after=pages[-1][-1]))
    assert [entry.key for page in pages for entry in page] == keys
    assert index.delete(*keys) == len(keys)


@pytest.mark.parametrize(
    ("key", "attributes"),
    [
        *((key, None) for key in ("", "é" * 513, 7, None, b"a", "\udc80")),
        *(("a", {"x": value}) for value in ([1], {"y": 1}, b"", np.nan, np.inf, 10**5000, "x" * 20_000, "\udc80")),
        *(("a", attributes) for attributes in ({1: 1}, {"": 1}, [("x", 1)], "x=1")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_key_or_attribute_changes_nothing(index, key, attributes):
    revision = index.revision
    with pytest.raises(ArgumentError):
        index.put(key, jpeg(2), attributes)
    assert index.revision == revision


def test_a_failed_put_leaves_the_old_item(index):
    index.put("a", jpeg(1), {"n": 1})
    before = index.item("a")
    for bad in (jpeg(2)[:900], b"", b"text", "absent.jpg"):
        with pytest.raises(PictureError):
            index.put("a", bad)
    with Index(index.path, readonly=True) as reader, pytest.raises(StoreError, match="read-only"):
        reader.delete("a")
    assert index.item("a") == before


def test_every_kind_of_picture_gives_the_same_row(index, tmp_path):
    path = save_scene(tmp_path / "a.png", 1)
    with path.open("rb") as file:
        kinds = [path, str(path), path.read_bytes(), file, scene(1), np.asarray(scene(1))]
        assert index.put_many((str(number), each) for number, each in enumerate(kinds)).added == 6
    path.unlink()
    assert len({match.score for match in index.search(scene(1))}) == 1
    assert index.item("5").bytes is None


def test_put_many_streams_and_goes_on_after_a_bad_one(index, monkeypatch):
    def stream():
        buffer = np.empty((128, 192, 3), np.uint8)
        for seed in range(60):
            ahead.append(seed - len(index))
            buffer[:] = scene(seed)
            yield str(seed), buffer
        with io.BytesIO(jpeg(70)) as file:
            yield "file", file, {"n": 1}
        yield from [("bad", b"text"), ("", jpeg(1)), ("nested", jpeg(1), {"a": []}), ("0", jpeg(71))]

    ahead = []
    monkeypatch.setattr(items, "_MOST_WAITING_BYTES", 1)
    report = index.put_many(stream(), workers=1)
    assert (counts(report), [key for key, _ in report.skipped]) == ({"added": 61, "updated": 1}, ["bad", "", "nested"])
    assert max(ahead) < 80
    assert [index.search(each)[0].key for each in (scene(7), jpeg(70), jpeg(71))] == ["7", "file", "0"]
    monkeypatch.setattr(items, "Content", None)
    assert counts(index.put_many([("0", jpeg(71)), ("1", jpeg(71))])) == {"unchanged": 1, "updated": 1}


def test_what_came_before_an_error_in_the_stream_is_stored(index):
    def stream():
        yield from ((str(seed), jpeg(seed)) for seed in range(3))
        raise ConnectionError

    with pytest.raises(ConnectionError):
        index.put_many(stream())
    assert index.keys() == ["0", "1", "2"]
    for bad in ({"a": jpeg(1)}, [jpeg(1)], None):
        with pytest.raises(ArgumentError):
            index.put_many(bad)


def test_a_content_that_is_collected_during_a_put_is_described_after_all(index, monkeypatch):
    index.put("old", jpeg(1))
    write = items._Items.commit
    monkeypatch.setattr(items._Items, "commit", lambda *arguments: (index.delete("old"), write(*arguments)))
    index.put("new", jpeg(1))
    assert ([match.key for match in index.search(jpeg(1))], index.info().sound) == (["new"], True)


def test_an_item_is_never_spare_and_never_keeps_a_file_from_being_so(index, library, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        (library / name).write_bytes(jpeg(1, (300, 200)))
    index.add(library)
    index.put_many([("same", library / "a.jpg"), ("larger", jpeg(1, (384, 256)))])
    index.put_many([("small", jpeg(2, quality=60)), ("whole", jpeg(2, (384, 256)))])
    mixed, only_items = index.duplicates()
    assert [((file.path and file.path.name) or file.key, file.spare) for file in mixed.files] == [
        *[("a.jpg", False), ("b.jpg", True), ("same", False), ("larger", False)]
    ]
    assert ([file.key for file in only_items.files], only_items.paths) == (["whole", "small"], [None, None])
    assert "an item" in only_items.files[1].reason
    assert [len(group.files) for group in index.duplicates(against=library, similar=True)] == [3]
    report = index.tidy(move_to=tmp_path / "spare", apply=True)
    assert ([move.source.name for move in report.moves], report.left, len(index.keys())) == (["b.jpg"], [], 4)


def test_a_new_number_of_points_waits_until_items_are_put_again(filled):
    filled.put("a", jpeg(50))
    filled.add(points=500)
    assert (filled.info().points, filled.locate(jpeg(50))[0].key) == (384, "a")
    filled.put("a", jpeg(50))
    filled.add()
    assert (filled.info().points, filled.locate(jpeg(50))[0].key, filled.info().sound) == (500, "a", True)


def test_an_index_of_the_first_format_takes_items(tmp_path):
    with Index(copy_stored_index(STORED / "format-1" / "dense.index", tmp_path / "old")) as index:
        index.put("a", jpeg(50))
        assert (index.search(jpeg(50))[0].key, len(index), index.info().sound) == ("a", 6, True)


def test_a_put_does_not_wait_for_an_add_and_another_add_waits_as_long_as_asked(index, folder):
    def pause(progress):
        started.set()
        assert may_go_on.wait(120)

    started, may_go_on = threading.Event(), threading.Event()
    adding = threading.Thread(target=index.add, args=[folder], kwargs={"progress": pause})
    adding.start()
    try:
        assert started.wait(120)
        with Index(index.path) as other:
            other.put("a", jpeg(50))
            other.put("b", (folder / "003.jpg").read_bytes())
            assert other.delete("b") == 1
            with pytest.raises(IndexBusyError):
                other.add(folder)
        with Index(index.path, wait=120) as patient:
            threading.Timer(0.5, may_go_on.set).start()
            assert patient.add(folder).unchanged == 12
    finally:
        may_go_on.set()
        adding.join()
    assert (len(index), index.info().sound) == (13, True)
    with pytest.raises(ArgumentError):
        Index(index.path, wait=-1)


WORKER = """
import sys, numpy as np
from lookalike import Index
with Index(sys.argv[1], method="lba", keypoints=False, wait=60) as index:
    for number in range(10**6):
        key, pixels = f"{sys.argv[2]} {number}", np.random.default_rng().integers(0, 256, (32, 32, 3), np.uint8)
        index.put(key, pixels)
        index.put("shared", pixels[::-1])
        assert key in [match.key for match in index.search(pixels, top=10**6)]
        print(key, flush=True)
"""


def test_processes_create_and_fill_one_index_and_a_kill_loses_nothing_that_returned(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, tmp_path / "index", str(n)], **pipes) for n in range(4)]
    returned, errors = [], []
    try:
        returned += [worker.stdout.readline().strip() for worker in workers for _ in range(5)]
    finally:
        for worker in workers:
            time.sleep(0.05)
            worker.kill()
            out, err = worker.communicate()
            returned, errors = returned + out.split("\n")[:-1], [*errors, err]
    assert errors == [""] * 4
    with Index(shutil.copytree(tmp_path / "index", tmp_path / "copy")) as index:
        assert set(returned) <= set(index.keys())
        assert index.info().sound


def test_the_revision_rises_even_when_the_derived_files_start_afresh(index):
    index.put_many((str(seed), jpeg(seed)) for seed in range(3))
    with index._store.read() as old:
        before = old.commit.number
        index.delete("0", "1")
        index.put_many((str(seed), jpeg(seed)) for seed in range(3, 6))
        assert index.revision > before
        assert max(np.concatenate(index._store.table(old).ids)) == 3
