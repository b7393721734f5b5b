import csv
import io
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import save_scene, save_scenes

from lookalike import explain
from lookalike.results import Progress


def ranking(found):
    return [(each["path"], each["score"]) if isinstance(each, dict) else (str(each.path), each.score) for each in found]


def all_duplicates(site, **parameters):
    while (found := site.get("duplicates", **parameters))["progress"]:
        pass
    return found


def test_a_search_gives_what_the_library_gives(site, pictures):
    index, (a, b, c) = site.library.index, [pictures / "home" / f"00{number}.jpg" for number in (1, 2, 3)]
    one, two, three = (site.id_of(path.name) for path in (a, b, c))
    assert ranking(site.get("search", like=one, top=1000)) == ranking(index.search(a, top=1000, within=pictures))
    assert ranking(site.get("search", like=[one, two], unlike=three, macro=0.25)) == ranking(
        index.search([a, b], unlike=c, weights=(1, 3), within=pictures)
    )
    assert ranking(site.get("search", like=one, region="10,20,100,80", folder=site.folder_id("sea"))) == ranking(
        index.search(a, region=(10, 20, 100, 80), within=pictures / "trips" / "sea")
    )


def test_an_upload_is_searched_with_but_not_indexed(site, pictures, tmp_path):
    query = save_scene(tmp_path / "mine.png", 5)
    upload = site.upload(query).json()
    assert (upload["name"], upload["path"], upload["width"]) == ("mine.png", None, 192)
    assert site.get(f"pictures/{upload['id']}") == upload
    assert ranking(site.get("search", like=upload["id"])) == ranking(site.library.index.search(query, within=pictures))
    assert site.get("status")["pictures"] == 79


def test_an_upload_of_an_indexed_file_finds_it_first(site, pictures):
    file = pictures / "home" / "009.jpg"
    found = site.get("search", like=site.upload(file).json()["id"])
    assert ranking(found) == ranking(site.library.index.search(file, within=pictures))


def test_a_part_can_be_combined_with_other_examples(site):
    found = site.get("search", like=[site.id_of("001.jpg"), site.id_of("002.jpg")], region="0,0,180,120", top=2)
    assert {match["name"] for match in found} == {"001.jpg", "002.jpg"}


def test_locate_gives_the_box_in_each_picture(site):
    found = site.get("locate", like=site.id_of("poster.jpg"), region="160,120,320,240")
    boxes = {location["name"]: location["box"] for location in found if location["kind"] == "copy"}
    assert boxes["poster.jpg"] == pytest.approx([160, 120, 320, 240], abs=8)
    assert boxes["small poster.jpg"] == pytest.approx([100, 75, 200, 150], abs=8)


def test_an_explanation_has_the_librarys_scores_and_its_panels(site, pictures):
    found = site.get("explain", first=site.id_of("001.jpg"), second=site.id_of("002.jpg"), macro=0.5)
    expected = explain(pictures / "home" / "001.jpg", pictures / "home" / "002.jpg", weights=(1, 1))
    assert (found["score"], found["macro"], found["micro"]) == (expected.score, expected.macro, expected.micro)
    assert [panel["kind"] for panel in found["panels"]] == ["picture", "redrawn", "split", "areas", "points"]


def test_what_a_method_cannot_do_is_announced_and_refused(serve, tmp_path):
    save_scenes(tmp_path / "in", 2)
    site = serve(tmp_path / "in", method="lba", keypoints=False)
    assert [site.get("status")[name] for name in ("macro", "can_explain", "lacks_keypoints")] == [None, False, True]
    assert "cannot explain" in site.api.get("explain?first=1&second=2").json()["detail"]
    assert "no macro and micro" in site.api.get("search?like=1&macro=0.5").json()["detail"]


def test_duplicates_come_in_pages_and_as_a_table(site, pictures):
    found = all_duplicates(site)
    groups = [(group["kind"], [each["name"] for each in group["pictures"]]) for group in found["groups"]]
    assert groups == [("identical", ["000.jpg", "twin.jpg"]), ("copy", ["poster.jpg", "small poster.jpg"])]
    assert all_duplicates(site, offset=1, limit=1) == found | {"groups": found["groups"][1:]}
    assert all_duplicates(site, folder=site.folder_id("trips"))["total"] == 1
    rows = list(csv.DictReader(io.StringIO(site.api.get("duplicates.csv").text)))
    assert [(row["group"], row["best"]) for row in rows] == [("1", "yes"), ("1", "no"), ("2", "yes"), ("2", "no")]
    assert rows[1]["path"] == str(pictures / "trips" / "twin.jpg")


def test_duplicates_report_progress_and_follow_the_index(serve, tmp_path, monkeypatch):
    first, _ = save_scenes(tmp_path / "in", 2)
    site, go_on = serve(tmp_path / "in"), threading.Event()
    find = site.library.index.duplicates

    def slowly(progress, **question):
        progress(Progress("comparing", 1, 2))
        go_on.wait()
        return find(**question)

    monkeypatch.setattr(site.library.index, "duplicates", slowly)
    waiting = site.api.get("duplicates")
    go_on.set()
    assert (waiting.status_code, waiting.json()["progress"]) == (202, {"stage": "comparing", "done": 1, "total": 2})
    assert all_duplicates(site)["total"] == 0
    shutil.copyfile(first, first.with_name("again.jpg"))
    site.library.updater.run()
    assert all_duplicates(site)["total"] == 1


def test_many_clients_search_during_indexing(serve, tmp_path):
    save_scenes(tmp_path / "in", 5)
    site = serve(tmp_path / "in")
    save_scenes(tmp_path / "in", 40, start=5)
    with ThreadPoolExecutor(9) as pool:
        updating = pool.submit(site.library.updater.run)
        firsts = list(pool.map(lambda number: site.get("search", like=1 + number % 5)[0]["id"], range(40)))
    assert firsts == ["1", "2", "3", "4", "5"] * 8
    assert updating.result().added == 40
