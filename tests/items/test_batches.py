import csv
import io
import json

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import save_scene, save_scenes, scene

import lookalike
from lookalike import ArgumentError, Index, PictureError
from lookalike.methods.registry import load_method
from lookalike.ranking import neighbours
from lookalike.search.every_picture import nearest_others


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.parametrize(("count", "top"), [(0, 3), (1, 3), (5, 10), (64, 1), (333, 7)])
def test_the_products_find_the_nearest_others(count, top, monkeypatch):
    monkeypatch.setattr(neighbours, "_OUTER", 64)
    monkeypatch.setattr(neighbours, "_INNER", 32)
    method = load_method("dense")
    rows = method.layout.pack(*np.random.default_rng(count).normal(size=(2, count, 252)).astype(np.float32))
    rows[40::50] = rows[:1]
    places, scores = nearest_others(method, rows.__getitem__, count, top, lambda done: None)
    vectors, others = method.as_floats(rows).astype(float), max(0, min(top, count - 1))
    exact = (1 + vectors @ vectors.T) / 2 - 9 * np.eye(count)
    np.testing.assert_allclose(scores[:, :others], -np.sort(-exact)[:, :others], atol=1e-4)
    np.testing.assert_allclose(scores[:, :others], np.take_along_axis(exact, places[:, :others], 1), atol=1e-4)
    assert (places[:, others:] == -1).all()
    assert np.isnan(scores[:, others:]).all()
    if count == 333:
        assert places[90, :6].tolist() == [0, 40, 140, 190, 240, 290]


@pytest.mark.parametrize("method", ["dense", "paper"])
def test_neighbours_are_those_of_a_search(method, tmp_path, folder):
    with Index(tmp_path / "index", method=method, keypoints=False) as index:
        assert [len(each) for each in index.neighbours()] == [0, 0, 0]
        index.put("item", scene(50))
        assert index.neighbours(top=1)[1].tolist() == [[-1]]
        index.add(folder)
        keys, places, scores = index.neighbours(top=3)
        for entry, key, own, own_scores in zip(index.entries(items=True), keys, places, scores, strict=True):
            found = index.search(entry, top=4)[1:]
            assert (key, [keys[place] for place in own]) == (entry.key, [match.key for match in found])
            np.testing.assert_allclose(own_scores, [match.score for match in found], atol=2e-4)


def test_a_bad_query_can_be_skipped_but_a_bad_option_cannot(filled, folder, caplog):
    (closed := io.BytesIO()).close()
    queries = [folder / "absent.jpg", folder / "001.jpg", b"text", 7, closed, []]
    found = filled.search_many(queries, on_error="skip")
    assert (found, len(caplog.messages)) == ([[], filled.search(queries[1]), [], [], [], []], 5)
    with pytest.raises(PictureError):
        filled.search_many(queries)
    for options in ({"within": folder / "absent"}, {"weights": (0, 0)}, {"where": {}}, {"on_error": "ignore"}):
        with pytest.raises(ArgumentError):
            filled.search_many(queries, **{"on_error": "skip", **options})


def test_an_export_is_read_by_numpy_and_by_evaluate(command, index, tmp_path, folder):
    for seed in range(6):
        save_scene(tmp_path / "classes" / str(seed // 2) / f"{seed}.jpg", seed // 2, quality=50 + seed)
    index.add(tmp_path / "classes", folder)
    index.put_many([("a", scene(50)), ("b", scene(51))])
    out = tmp_path / "rows.npz"
    for _ in range(2):
        assert command("export", "--out", out)[0] == 0
    paths, rows = index.descriptors()
    with np.load(out) as arrays:
        assert arrays["keys"].tolist() == [*map(str, paths), "a", "b"]
        assert arrays["paths"].tolist() == [*map(str, paths), "", ""]
        np.testing.assert_array_equal(arrays["descriptors"], [*rows, *map(index.describe, (scene(50), scene(51)))])
    assert lookalike.evaluate(tmp_path / "classes", methods=[], descriptors=out).scores[-1].arr == 1
    assert index.export(out, where=lookalike.Filter(min_side=999)) == 0
    np.savez(theirs := tmp_path / "theirs.npz", own=[1])
    with pytest.raises(ArgumentError, match="did not export"):
        index.export(theirs)
    with pytest.raises(ArgumentError, match=r"must end in \.npz"):
        index.export(tmp_path / "rows.parquet")
    assert np.load(theirs).files == ["own"]


def test_each_answers_for_files_and_folders(command, filled, folder, tmp_path):
    crops = [tmp_path / "crops" / f"{seed}.png" for seed in range(2)]
    crops[0].parent.mkdir()
    for seed, path in enumerate(crops):
        ImageOps.crop(scene(seed), 8).save(path)
    (bad := tmp_path / "crops" / "bad.jpg").write_text("no picture")
    for name in ("search", "locate"):
        status, out, err = command(name, "--each", crops[0].parent, folder / "005.jpg", "--top", 1, "--json")
        lines = list(map(json.loads, out.splitlines()))
        assert [line["query"] for line in lines] == list(map(str, [*crops, bad, folder / "005.jpg"]))
        assert [[match["path"][-7:-4] for match in line["matches"]] for line in lines] == [
            ["000"],
            ["001"],
            [],
            ["005"],
        ]
        assert (status, [bool(line["error"]) for line in lines], "bad.jpg" in err) == (0, [0, 0, 1, 0], True)
        rows = table(command(name, "--each", crops[0].parent, "--top", 1, "--csv")[1])
        assert [(row["query"], row["path"][-7:-4]) for row in rows] == [(str(crops[0]), "000"), (str(crops[1]), "001")]
        assert command(name, "--each", crops[0], "--top", 1)[1].startswith(f"{crops[0]}\n  0.")
        assert command(name, "--each", bad, "--on-error", "raise")[0] == 1
        assert command(name, "--each", crops[0], "--region", "0,0,9,9")[0] == 1
    assert command("locate", *crops)[0] == 2


def test_the_commands_put_filter_list_and_delete(command, tmp_path):
    paths = save_scenes(tmp_path / "in", 3)
    assert command("put", "=1+1", paths[0], "--attribute", "size=42", "--attribute", "note=;@x")[0] == 0
    lines = [{"key": "a\x1b", "path": "in/001.jpg", "attributes": {"size": "42"}}, {"key": "b", "path": "absent.jpg"}]
    lines.append({"key": "c", "path": str(paths[2])})
    (listing := tmp_path / "list.jsonl").write_text("\r\n\r\n".join(map(json.dumps, lines)), "utf-8-sig")
    report = json.loads(command("put-many", listing, "--json")[1])
    assert (report["added"], [each["key"] for each in report["skipped"]]) == (2, ["b"])
    assert json.loads(command("keys", "--json")[1]) == ["=1+1", "a\x1b", "c"]
    assert [row["key"] for row in table(command("keys", "--csv")[1])] == ["'=1+1", "a\\x1b", "c"]
    rows = table(command("search", "--key", "=1+1", "--where", "size=42", "--csv", "--sheet", tmp_path / "s.png")[1])
    assert [(row["key"], row["path"]) for row in rows] == [("'=1+1", ""), ("a\\x1b", "")]
    assert rows[0]["attributes"] == '{"size": 42, "note": ";\'@x"}'
    assert len(Image.open(tmp_path / "s.png").getcolors(10**6)) > 5000
    assert command("locate", paths[2])[1].endswith("  c  (item)\n")
    graph = table(command("neighbours", "--where", "size=42", "--csv")[1])
    assert [(row["key"], row["neighbour"]) for row in graph] == [("'=1+1", "a\\x1b"), ("a\\x1b", "'=1+1")]
    assert [len(json.loads(line)["neighbours"]) for line in command("neighbours", "--json")[1].splitlines()] == [2] * 3
    assert "3 items" in command("info")[1]
    assert command("delete", "c", "absent")[1] == "deleted 1 item\n"
    listing.write_text("key,path\n")
    for slip in (["put-many", listing], ["search", paths[0], "--taken", "last year"], ["search", "--key", "c"]):
        status, out, err = command(*slip)
        assert (status, out, len(err.splitlines())) == (1, "", 1)
