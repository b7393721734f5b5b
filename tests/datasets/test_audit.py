import csv
import json
import shutil

import commands
import pytest
from edits import photo
from PIL import Image, ImageOps
from samples import save_scene, tree

import lookalike
from lookalike import ArgumentError

RED = "=red & 'hot'"


@pytest.fixture(scope="module")
def flawed(classes, tmp_path_factory, tinted):
    root = tmp_path_factory.mktemp("audit").resolve()
    train, test = shutil.copytree(classes, root / "train"), root / "test"
    (train / "red").rename(train / RED)
    tinted(train / "green" / "wrong.jpg", "red", 80)
    shutil.copyfile(train / "green" / "01.jpg", train / "green" / "twin.jpg")
    Image.open(train / "blue" / "02.jpg").resize((150, 100)).save(train / RED / "small.jpg")
    (train / "blue" / "bad.jpg").write_text("no picture")
    tinted(test / "own.jpg", "red", 81)
    shutil.copyfile(train / "blue" / "05.jpg", test / "same.jpg")
    ImageOps.mirror(Image.open(train / "blue" / "08.jpg")).save(test / "mirrored.jpg")
    Image.open(train / "green" / "04.jpg").crop((20, 10, 150, 110)).save(test / "crop.jpg")
    Image.open(tinted(test / "whole.jpg", "green", 82)).crop((30, 20, 180, 120)).save(train / "green" / "part.jpg")
    return train, test


def test_each_kind_of_flaw_is_found_and_reported(flawed, tmp_path):
    train, test = flawed
    before = tree(train.parent)
    found = lookalike.audit(train, against=test, report=tmp_path / "report")
    assert [(path.stem, copy.stem) for path, copy in found.leaks] == [
        *[("05", "same"), ("08", "mirrored"), ("04", "crop"), ("part", "whole")]
    ]
    assert [[path.stem for path in group.paths] for group in found.duplicates] == [["02", "small"], ["01", "twin"]]
    assert found.conflicts == found.duplicates[:1]
    suspects = {(each.path.stem, each.label, each.suggested) for each in found.wrong_labels[:2]}
    assert suspects == {("wrong", "green", RED), ("small", RED, "blue")}
    assert ([path.name for path, _ in found.skipped], found.pictures, tree(train.parent)) == (["bad.jpg"], 46, before)
    page = found.page.read_text("utf-8")
    assert (RED in page, "=red &amp; &#39;hot&#39;" in page, "<script" in page) == (False, True, False)
    assert page.count('src="data:image/jpeg') == page.count("<img") > 20
    tables = {
        file.stem: list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
        for file in found.page.parent.glob("*.csv")
    }
    assert {name: len(rows) for name, rows in tables.items()} == {
        "duplicates": 4,
        "leaks": 4,
        "wrong_labels": len(found.wrong_labels),
        "outliers": len(found.outliers),
        "skipped": 1,
        "conflicts": 2,
        "flaws": len(found.flaws),
        "missing_pictures": 0,
        "unlabelled": 0,
    }
    assert [(row["label"], row["in_two_classes"]) for row in tables["duplicates"]][1:3] == [
        (f"'{RED}", "yes"),
        ("green", "no"),
    ]


@pytest.mark.parametrize(("count", "method"), [(1, "dense"), (1, "lba"), (20, "lba")])
def test_a_folder_without_classes_gets_the_parts_that_apply(tmp_path, count, method):
    for seed in range(count):
        save_scene(tmp_path / "in" / f"{seed}.jpg", seed)
    for _ in range(2):
        found = lookalike.audit(tmp_path / "in", method=method, report=tmp_path / "report")
    assert (found.pictures, found.wrong_labels, found.leaks, found.duplicates) == (count, [], [], [])
    assert "not sorted into classes" in found.page.read_text("utf-8")


def test_slips_are_refused_and_no_file_of_the_users_is_replaced(flawed, tmp_path):
    train, _ = flawed
    (tmp_path / "leaks.csv").write_text("theirs")
    for options, cause in [
        ({"against": train / "blue"}, "neither inside"),
        ({"against": tmp_path / "absent"}, "not a folder"),
        ({"against": tmp_path}, "no readable pictures"),
        ({"report": tmp_path}, "no part of an earlier audit"),
    ]:
        with pytest.raises(ArgumentError, match=cause):
            lookalike.audit(train, **options)
    assert (tmp_path / "leaks.csv").read_text() == "theirs"


def test_the_command_fails_only_on_what_it_is_asked_to(flawed):
    train, test = flawed
    failed = commands.run("audit", train, "--against", test, "--fail-on", "leaks", "--json")
    assert (failed.returncode, json.loads(failed.stdout)["leaks"][0]["copy"]) == (3, str(test / "same.jpg"))
    passed = commands.run("audit", test, "--fail-on", "duplicates")
    assert (passed.returncode, "groups of duplicates: 0" in passed.stdout) == (0, True)
    assert "--against" in commands.refusal("audit", train, "--fail-on", "leaks")


def test_every_test_set_is_checked_and_files_that_may_hold_pictures_fail_the_gate(tmp_path):
    for folder, seed in (("train", 1), ("val", 1), ("test", 2)):
        save_scene(tmp_path / folder / "a.jpg", seed)
    (tmp_path / "train" / "labels.csv").write_text("a.jpg,cat")
    shutil.make_archive(tmp_path / "test" / "shard", "tar", tmp_path / "val")
    (tmp_path / "test" / "rows.parquet").write_bytes(b"PAR1\0")
    found = lookalike.audit(tmp_path / "train", against=[tmp_path / "val", tmp_path / "test"])
    assert [leak.copy.parent.name for leak in found.leaks] == ["shard.tar", "val"]
    assert ([path.name for path, _ in found.skipped], found.passed_over) == (
        ["rows.parquet"],
        {".csv": 1, ".parquet": 1},
    )


def test_a_test_picture_with_many_copies_is_one_leak(tmp_path):
    for part, qualities in (("train", (95, 90, 85)), ("test", (80, 75))):
        (tmp_path / part).mkdir()
        for quality in qualities:
            photo(1).save(tmp_path / part / f"{quality}.jpg", quality=quality)
    leaks = lookalike.audit(tmp_path / "train", against=tmp_path / "test").leaks
    assert sorted(leak.copy.name for leak in leaks) == ["75.jpg", "80.jpg"]
