import csv
import io
import shutil

import pytest
from PIL import Image
from samples import tree

from lookalike import ArgumentError, Filter, Index, PictureError
from lookalike.datasets.classification import classify

KINDS = "red", "green", "blue"


@pytest.fixture
def examples(tmp_path, tinted):
    for number, kind in enumerate(KINDS * 3):
        tinted(tmp_path / "examples" / kind / f"{number}.jpg", kind, 100 + number)
    return tmp_path / "examples"


@pytest.mark.parametrize("method", ["dense", "paper", "dcd"])
def test_a_few_examples_sort_the_rest_with_any_method(method, classes, examples, tmp_path, monkeypatch):
    monkeypatch.setattr(classify, "_PICTURES_AT_ONCE", 30)
    with Index(tmp_path / "index", method=method, keypoints=False) as index:
        assert index.classify(examples) == []
        index.add(classes)
        labels = index.classify(examples)
        assert [each.path for each in labels] == index.descriptors()[0]
    assert [each.label for each in labels] == [each.path.parent.name for each in labels]
    assert all(0.4 < each.confidence < 1 and each.width == 192 for each in labels)


def test_examples_may_be_indexed_or_in_memory_and_items_are_sorted_too(index, classes, tinted, tmp_path):
    index.add(classes)
    index.put("item", tinted(tmp_path / "a.jpg", "blue", 99), {"n": 1})
    given = {"R": classes / "red" / "00.jpg", "G": [Image.open(classes / "green" / "01.jpg")], "B": classes / "blue"}
    labels = index.classify(given, min_confidence=1)
    assert {each.path for each in labels if each.label} == {given["R"], *given["B"].iterdir()}
    assert [(each.key, each.label) for each in index.classify(given, where=Filter(attributes={"n": 1}))] == [
        ("item", "B")
    ]
    assert {each.label for each in index.classify(given, within=classes / "green")} == {"G"}


def test_bad_examples_are_named(index, examples, caplog):
    red, green = examples / "red", examples / "green"
    (red / "bad.jpg").write_text("no picture")
    index.classify(examples)
    assert "bad.jpg" in caplog.text
    with pytest.raises(PictureError, match=r"bad\.jpg"):
        index.classify({"a": red / "bad.jpg", "b": green})
    for given, cause in [
        ({"red": red}, "only 'red'"),
        (red, "there is none"),
        ({"red": red, "none": []}, "'none' has no readable"),
        ({"red": red, "": green}, "needs a name"),
        (["cat", "cat"], "only 'cat'"),
        ({"a": red, "b": (red / "0.jpg").read_bytes()}, r"two classes: 'a' \(.*0\.jpg\) and 'b'"),
    ]:
        with pytest.raises(ArgumentError, match=cause):
            index.classify(given)
    (examples / "empty").mkdir()
    with pytest.raises(ArgumentError, match="'empty' has no readable"):
        index.classify(examples)


def test_copies_stay_inside_the_target_and_overwrite_nothing(index, classes, examples, tmp_path):
    index.add(classes)
    given, out = dict(zip(["../a", "..\\A", "con"], (examples / kind for kind in KINDS), strict=True)), tmp_path / "out"
    (out / "_con").mkdir(parents=True)
    (out / "_con" / "02.jpg").write_text("theirs")
    for _ in range(2):
        index.classify(given, copy_to=out)
    copies = tree(out)
    assert ({name.partition("/")[0] for name in copies}, len(copies)) == ({"_._a", "_._A (2)", "_con"}, 43)
    assert (copies["_con/02.jpg"], copies["_con/02 (2).jpg"]) == (b"theirs", (classes / "blue" / "02.jpg").read_bytes())


def test_the_command_prints_draws_and_leaves_the_doubtful_unlabelled(command, classes, examples, tmp_path):
    shutil.move(examples / "red", examples / "=red")
    status, out, err = command("classify", examples, "--in", classes, "--csv", "--sheet", tmp_path / "sheet.png")
    labels = [row["label"] for row in csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))]
    assert (status, labels, "14 =red" in err) == (0, ["blue"] * 14 + ["green"] * 14 + ["'=red"] * 14, True)
    assert Image.open(tmp_path / "sheet.png").height > 1400
    assert command("classify", examples, "--min-confidence", 1)[1].count("(unlabelled)") == 42
    assert [command("classify", *slip)[0] for slip in ([], [examples, "--label", "a"], [tmp_path / "no"])] == [2, 2, 1]


def test_a_picture_of_none_of_the_classes_gets_none_unless_a_label_is_forced(index, command, classes, examples):
    shutil.rmtree(examples / "blue")
    index.add(classes)
    labels = index.classify(examples)
    assert [each.label for each in labels] == [None] * 14 + ["green"] * 14 + ["red"] * 14
    assert all(each.label for each in index.classify(examples, always_label=True))
    assert "unlabelled" not in command("classify", examples, "--always-label")[2]
