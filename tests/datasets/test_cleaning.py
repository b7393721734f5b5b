import csv
import json

import pytest
import yaml
from data_sets import BOX, FORMATS, Example, as_coco, as_folders, as_shards, as_yolo, encoded, faulty, picture, put
from edits import photo, scaled
from PIL import Image, ImageOps
from samples import needs_links, tree

import lookalike
from lookalike import ArgumentError
from lookalike.datasets.formats.opening import open_data_set


def stems(paths):
    return [path.stem for path in paths]


def contents(source):
    with open_data_set(source) as found:
        return {
            each.path.stem: (each.split, each.labels, each.boxes, found.disk.read(each.path)) for each in found.records
        }


@pytest.mark.parametrize("write", FORMATS)
def test_each_format_gives_the_same_findings_and_is_written_again_without_them(tmp_path, write):
    source = write(root := tmp_path / "source", faulty())
    before, found = tree(root), lookalike.audit(source, clean=tmp_path / "out", report=tmp_path / "report")
    assert list(map(stems, found.leaks)) == [["seen", "d"]]
    assert [stems(group.paths) for group in found.duplicates + found.conflicts] == [["a", "twin"], ["d", "seen"]]
    assert (stems(path for path, _ in found.skipped), found.splits) == (["bad"], {"train": 4, "val": 1, "test": 2})
    assert (found.missing_pictures, found.unlabelled, tree(root)) == ([], [], before)
    assert 'src=""' not in found.page.read_text("utf-8")

    cleaned = tmp_path / "out" / source.relative_to(root)
    assert contents(cleaned) == {name: each for name, each in contents(source).items() if len(name) == 1}
    rows = csv.DictReader((tmp_path / "out" / "left_out.csv").read_text("utf-8-sig").splitlines())
    assert [row["reason"] for row in rows] == [each.reason for each in found.left_out]
    assert {each.path.stem: each.kept and each.kept.stem for each in found.left_out} == {
        "bad": None,
        "seen": "d",
        "twin": "a",
    }
    again = lookalike.audit(cleaned)
    assert again.leaks + again.duplicates + again.conflicts + again.skipped + again.missing_pictures == []


def test_the_results_load_in_the_formats_own_libraries(tmp_path):
    coco, webdataset = pytest.importorskip("pycocotools.coco"), pytest.importorskip("webdataset.tariterators")
    for write in (as_coco, as_shards, as_yolo):
        lookalike.audit(write(tmp_path / write.__name__, faulty()), clean=tmp_path / f"{write.__name__}-out")
    loaded = coco.COCO(tmp_path / "as_coco-out" / "annotations" / "instances_train2017.json")
    labels = {
        loaded.imgs[each["image_id"]]["file_name"]: loaded.cats[each["category_id"]]["name"]
        for each in loaded.anns.values()
    }
    assert labels == {"a.jpg": "cat", "b.jpg": "dog"}
    with (tmp_path / "as_shards-out" / "train-000.tar").open("rb") as stream:
        samples = webdataset.group_by_keys(webdataset.tar_file_expander([{"url": "", "stream": stream}]))
        assert [(each["jpg"], each["cls"]) for each in samples] == [(picture(1), b"0"), (picture(2), b"1")]
    settings = yaml.safe_load((yolo := tmp_path / "as_yolo-out").joinpath("data.yaml").read_text())
    assert settings == {"train": "images/train", "val": "images/val", "test": "images/test", "names": ["cat", "dog"]}
    assert sorted(tree(yolo / "labels")) == ["test/d.txt", "test/e.txt", "train/a.txt", "train/b.txt", "val/c.txt"]


def test_boxes_are_compared_where_they_lie_in_each_copy_and_the_better_labelled_copy_stays(tmp_path):
    def whole(seed):
        return scaled(photo(seed), 0.6)

    width, height = whole(3).size
    cropped = whole(3).crop((0, 0, round(0.8 * width), height))
    pairs = {
        "mirrored": (encoded(ImageOps.mirror(whole(1))), [(0.6, 0.2, 0.3, 0.4)]),
        "moved": (picture(2), [(0.15, 0.2, 0.3, 0.4)]),
        "cropped": (encoded(cropped), [(0.125, 0.2, 0.375, 0.4)]),
        "richer": (picture(4, 0.8), [BOX, (0.5, 0.5, 0.2, 0.2)]),
    }
    examples = [Example("train", str(seed), "cat", picture(seed)) for seed in range(1, 5)]
    source = as_yolo(tmp_path / "in", examples + [Example("train", name, "cat", *each) for name, each in pairs.items()])
    found = lookalike.audit(source, clean=tmp_path / "out", report=tmp_path / "report")
    assert (len(found.duplicates), [stems(each.paths) for each in found.conflicts]) == (
        4,
        [["2", "moved"], ["4", "richer"]],
    )
    assert ("richer" in contents(tmp_path / "out"), "2 boxes: cat" in found.page.read_text("utf-8")) == (True, True)


def test_every_training_copy_goes_and_the_test_set_stays_whole(tmp_path):
    train = [Example("train", f"copy{n}", "cat", picture(1, 1 - n / 10)) for n in range(5)]
    others = [Example("train", "own", "cat", picture(2)), Example("val", "too", "cat", picture(1))]
    test = [Example("test", name, "cat", picture(1)) for name in ("x", "y")]
    found = lookalike.audit(as_folders(tmp_path / "in", train + others + test), clean=tmp_path / "out")
    assert (sorted(stems(each.copy for each in found.leaks)), stems(found.duplicates[-1].paths)) == (
        ["too", "x", "y"],
        ["x", "y"],
    )
    assert set(contents(tmp_path / "out")) == {"own", "x", "y"}


def test_flaws_and_labels_without_pictures_and_the_reverse_fail_the_gate(tmp_path, run_here):
    black = encoded(Image.new("RGB", (200, 150)))
    examples = [Example("train", "a", "cat", picture(1)), Example("train", "bare", None, picture(2))]
    source = as_yolo(tmp_path, [*examples, Example("val", "black", "dog", black)])
    put(tmp_path / "labels" / "train" / "gone.txt", "0 .5 .5 .1 .1")
    kinds = ("flaws", "unlabelled", "missing-pictures", "leaks")
    status, output, warnings = run_here("audit", source, *(f"--fail-on={kind}" for kind in kinds), "--json")
    assert (status, "found flaws and unlabelled and missing-pictures\n" in warnings) == (3, True)
    found = json.loads(output)
    paths = found["flaws"][0]["path"], found["unlabelled"][0], found["missing_pictures"][0]["path"]
    assert all(map(str.endswith, paths, ("black.jpg", "bare.jpg", "gone.txt")))


@needs_links
def test_links_in_place_of_copies(tmp_path):
    lookalike.audit(as_folders(tmp_path / "in", faulty()[:1]), clean=tmp_path / "out", link=True)
    assert (tmp_path / "out/train/cat/a.jpg").readlink() == tmp_path.resolve() / "in/train/cat/a.jpg"


def test_the_output_replaces_nothing_and_lies_outside_the_source(tmp_path):
    source = as_folders(tmp_path / "in", faulty()[:1])
    for out, cause in ((tmp_path, "not empty"), (source / "clean", "inside the data set")):
        with pytest.raises(ArgumentError, match=cause):
            lookalike.audit(source, clean=out)
    assert list(tree(tmp_path)) == ["in/train/cat/a.jpg"]
