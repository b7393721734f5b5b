import io
import os
import shutil
import sys
import threading
import time

import numpy as np
import pytest
from PIL import Image
from samples import save_scene, save_scenes, scene

from lookalike import Index, StoreError
from lookalike.common.paths import Scope
from lookalike.web import thumbnails


def thumbnail(site, picture_id, **parameters):
    response = site.api.get(f"pictures/{picture_id}/thumbnail", params=parameters)
    assert response.headers["content-type"] == "image/jpeg"
    return Image.open(io.BytesIO(response.content))


def test_status_counts_only_the_served_folder(site, pictures):
    status = site.get("status")
    assert (status["folder"], status["pictures"], status["indexing"]) == (str(pictures), 79, None)
    assert (status["method"], status["can_explain"], status["lacks_keypoints"]) == ("dense", True, False)


@pytest.mark.parametrize("limit", [3, 70, 79, 1000])
def test_pages_hold_each_picture_once_by_folder_and_name(site, pictures, limit):
    page = site.get("pictures", limit=limit)
    found = page["pictures"]
    while page["next"]:
        page = site.get("pictures", limit=limit, after=page["next"])
        assert 1 <= len(page["pictures"]) <= limit
        found += page["pictures"]
    expected = sorted(pictures.rglob("*.jpg"), key=lambda path: (path.parent, path.name))
    assert [picture["path"] for picture in found] == list(map(str, expected))


@pytest.mark.parametrize("is_scoped", [False, True])
def test_a_page_is_read_without_sorting_or_scanning_the_files(site, is_scoped, monkeypatch):
    with site.library.index._store.read() as view:
        run, plans = view.sql, []

        def explained(statement, *parameters):
            plans.extend(row[3] for row in run(f"EXPLAIN QUERY PLAN {statement}", *parameters))
            return run(statement, *parameters)

        monkeypatch.setattr(view.entries, "sql", explained)
        view.entries.files(Scope.of([b"/photos"]) if is_scoped else None, b"/photos/a.jpg", 10)
    assert plans
    assert [step for step in plans if "TEMP B-TREE" in step or "SCAN entries" in step] == []


def test_folders_form_a_tree_and_filter_the_pictures(site):
    tree = [(folder["name"], folder["depth"], folder["pictures"]) for folder in site.get("folders")]
    assert tree == [("photos", 0, 79), ("home", 1, 70), ("trips", 1, 9), ("sea", 2, 6)]
    assert len(site.get("pictures", folder=site.folder_id("trips"))["pictures"]) == 9


def test_a_whole_index_has_a_root_for_each_folder_and_lone_file(serve, tmp_path):
    save_scenes(tmp_path / "a" / "deep", 2)
    with Index(tmp_path / "index", method="lba", keypoints=False) as index:
        index.add(tmp_path / "a", save_scene(tmp_path / "b" / "lone.png", 9))
    assert [(each["name"], each["depth"]) for each in serve().get("folders")] == [("a", 0), ("deep", 1), ("b", 0)]


@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".ppm"])
def test_thumbnails_are_upright_jpegs(serve, tmp_path, suffix):
    upright, exif = scene(1, (900, 600)), Image.Exif()
    exif[0x0112], exif.get_ifd(0x8769)[0x9003] = 6, "2021:07:04 12:30:00"
    (tmp_path / "in").mkdir()
    stored = upright if suffix == ".ppm" else upright.transpose(Image.Transpose.ROTATE_90)
    stored.save(tmp_path / "in" / f"a{suffix}", exif=exif.tobytes())
    site = serve(tmp_path / "in", method="lba", keypoints=False)
    picture = site.get("pictures/1")
    small, large = thumbnail(site, 1), thumbnail(site, 1, size="large")
    assert ((picture["width"], picture["height"]), small.size, large.size) == ((900, 600), (480, 320), (900, 600))
    assert np.abs(np.asarray(large, float) - np.asarray(upright)).mean() < 5
    assert suffix != ".jpg" or picture["taken"] == "2021-07-04T12:30:00"


def test_only_a_versioned_thumbnail_may_be_kept_by_the_browser(site):
    picture = site.get("pictures")["pictures"][0]
    versioned = site.api.get(picture["thumbnail"].removeprefix("/api/v1/"))
    assert "immutable" in versioned.headers["cache-control"]
    assert site.api.get(f"pictures/{picture['id']}/thumbnail").headers["cache-control"] == "no-store"


def test_the_cache_drops_what_was_used_longest_ago(serve, tmp_path, monkeypatch):
    paths = save_scenes(tmp_path / "in", 3)
    site = serve(tmp_path / "in", method="lba", keypoints=False)
    routes = [f"pictures/{site.id_of(path.name)}/thumbnail" for path in paths]
    monkeypatch.setattr(thumbnails, "CACHE_BYTES", 2.5 * len(site.api.get(routes[0]).content))
    site.library.thumbnails = thumbnails.Thumbnails(site.library.index)
    for number in (0, 1, 0, 2):
        site.api.get(routes[number])
    shutil.rmtree(tmp_path / "in")
    assert [site.api.get(route).is_success for route in routes] == [True, False, True]


def test_an_offline_picture_has_a_stand_in_and_can_be_searched_from(serve, tmp_path):
    save_scenes(tmp_path / "in", 3)
    site = serve(tmp_path / "in")
    shutil.rmtree(tmp_path / "in")
    assert thumbnail(site, 1).width == 160
    assert [match["offline"] for match in site.get("search", like=1)] == [True] * 3
    refused = site.api.get("search", params={"like": 1, "region": "0,0,50,50"})
    assert (refused.status_code, "is offline" in refused.json()["detail"]) == (409, True)


def test_the_updater_waits_for_another_writer_while_the_index_is_served(serve, tmp_path):
    save_scenes(tmp_path / "in", 2)
    site = serve(tmp_path / "in", update=False, method="lba", keypoints=False)
    updating = threading.Thread(target=site.library.updater.run)
    with site.library.index._store.writing():
        updating.start()
        while site.get("status")["indexing"]["stage"] != "waiting":
            time.sleep(0.01)
        assert site.get("pictures") == {"pictures": [], "next": None}
    updating.join()
    assert [site.get("status")[name] for name in ("pictures", "indexing")] == [2, None]


def test_a_read_only_index_is_served_as_it_is(serve, tmp_path):
    save_scenes(tmp_path / "in", 2)
    with Index(tmp_path / "index", method="lba", keypoints=False) as index:
        index.add(tmp_path / "in")
    site = serve(tmp_path / "in", update=False, readonly=True)
    with pytest.raises(StoreError):
        site.library.updater.run()
    assert "read-only" in site.get("status")["problem"]
    assert len(site.get("search", like=1)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs such file names")
def test_a_name_that_is_not_text_is_escaped(serve, tmp_path):
    save_scene(tmp_path / os.fsdecode(b"in\xfe") / os.fsdecode(b"a\xff\n.jpg"), 1)
    site = serve(tmp_path / os.fsdecode(b"in\xfe"), method="lba", keypoints=False)
    assert site.get("search", like=1)[0]["name"] == r"a\xff\n.jpg"
    assert site.get("folders")[0]["name"] == r"in\xfe"
    assert site.get("status")["folder"].endswith(r"in\xfe")
