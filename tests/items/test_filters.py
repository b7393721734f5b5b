from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base
from samples import save_scene, scene

from lookalike import ArgumentError, Filter, Index
from lookalike.frontend.typed import parse_attributes, parse_filter
from lookalike.store import columns

FACTS = {
    "eve": ("2018:12:31 23:59:59", "Canon EOS 5D", 128),
    "new year": ("2019:01:01 00:00:00", "Pixel 3", 128),
    "june": ("2019:06:30 23:59:59", "CANON IXUS", 200),
    "july": ("2019:07:01 00:00:00", "Large Format", 199),
    "unset": ("0000:00:00 00:00:00", "", 128),
}
ITEMS = {
    "one": {"n": 1, "kind": "shoe"},
    "text": {"n": "1", "kind": "boot"},
    "yes": {"n": True},
    "a\0": {"\"'\0": "%\0"},
}


def save(path, seed, taken, camera, height):
    exif = Image.Exif()
    exif[Base.Model], exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = camera, taken
    return save_scene(path, seed, (256, height), exif=exif)


def name_of(result):
    return result.path.stem if result.path else result.key


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("filters")
    for seed, (name, facts) in enumerate(FACTS.items()):
        save(root / "photos" / f"{name}.jpg", seed, *facts)
    with Index(root / "index") as index:
        index.add(root / "photos")
        index.put_many((key, scene(9), attributes) for key, attributes in ITEMS.items())
        yield index


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (Filter(), {*FACTS, *ITEMS}),
        (Filter("2019", "2019"), {"new year", "june", "july"}),
        (Filter(taken_until="2019-06"), {"eve", "new year", "june"}),
        (Filter(date(2019, 6, 30), date(2019, 6, 30)), {"june"}),
        (Filter(taken_from=datetime(2019, 6, 30, 23, 59, 59, tzinfo=UTC)), {"june", "july"}),
        (Filter(taken_until=datetime(2019, 1, 1)), {"eve", "new year"}),
        (Filter(camera="canon"), {"eve", "june"}),
        (Filter(camera="GE FOR"), {"july"}),
        (Filter(camera="%"), set()),
        (Filter(min_side=200), {"june"}),
        (Filter(min_side=10**30), set()),
        (Filter("2019", camera="canon"), {"june"}),
        (Filter(attributes={"n": 1.0}), {"one"}),
        (Filter(attributes={"n": True}), {"yes"}),
        (Filter(attributes={"n": ["1", 1], "kind": ("boot", "hat")}), {"text"}),
        (Filter(attributes={"n": []}), set()),
        (Filter(attributes=ITEMS["a\0"]), {"a\0"}),
        (parse_filter("2019-06..", None, None, None), {"june", "july"}),
        (parse_filter("..2018", None, None, None), {"eve"}),
        (parse_filter("2019-06-30", None, None, None), {"june"}),
        (parse_filter(None, None, None, ["n=1"]), {"one", "text"}),
        (parse_filter(None, None, None, ["n=true", 'n="1"']), {"yes", "text"}),
    ],
)
def test_every_call_keeps_just_what_passes(mixed, where, expected):
    assert set(map(name_of, mixed.search(scene(9), top=len(expected) or 1, where=where))) == expected
    assert set(map(name_of, mixed.search_many([scene(0)], top=99, where=where)[0])) == expected
    assert set(map(name_of, mixed.entries(where=where, items=True))) == expected
    assert mixed.neighbours(where=where)[0] == [entry.key for entry in mixed.entries(where=where, items=True)]
    copies = expected & ITEMS.keys()
    assert set(map(name_of, mixed.locate(scene(9), where=where))) == copies
    grouped = {name_of(file) for group in mixed.duplicates(where=where) for file in group.files}
    assert grouped == (copies if len(copies) > 1 else set())


def test_scores_are_those_of_an_index_of_only_those(tmp_path):
    pictures = [(str(seed), scene(seed, (96, 64)), {"odd": seed % 2, "ninth": seed % 9}) for seed in range(110)]
    with Index(tmp_path / "all", keypoints=False) as whole:
        whole.put_many(pictures)
        for name in ("odd", "ninth"):
            with Index(tmp_path / name, keypoints=False) as part:
                part.put_many(each for each in pictures if each[2][name] == 1)
                filtered = whole.search(scene(0), where=Filter(attributes={name: 1}), top=30)
                assert [(m.key, m.score) for m in filtered] == [(m.key, m.score) for m in part.search(scene(0), top=30)]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2), st.sampled_from("xy-")), min_size=1, max_size=12))
def test_a_filter_follows_another_programs_changes(tmp_path_factory, steps):
    pictures, model = np.random.default_rng(0).integers(0, 256, (3, 16, 16, 3), np.uint8), {}
    path = tmp_path_factory.mktemp("changes")
    with (
        Index(path, method="lba", keypoints=False) as writer,
        Index(path) as reader,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(columns, "_ROWS_AT_ONCE", 16)
        for key, picture, value in steps:
            model[str(key)] = value
            writer.delete(str(key)) if value == "-" else writer.put(str(key), pictures[picture], {"v": value})
            expected = sorted(key for key in model if model[key] == "x")
            found = reader.search(pictures[0], top=len(expected) or 1, where=Filter(attributes={"v": "x"}))
            assert sorted(match.key for match in found) == expected


@pytest.mark.parametrize(
    "fields",
    [
        *({"taken_from": text} for text in ("", "19", "2019-13", "2019-02-30", "06/30/2019", "June", "0000", 1.5)),
        {"taken_from": "2020", "taken_until": "2019"},
        {"camera": 5},
        {"min_side": -1},
        {"min_side": "5"},
        *({"attributes": value} for value in ("a=1", {"a": {"b": 1}}, {"a": [[1]]}, {"a": float("nan")})),
    ],
    ids=str,
)
def test_a_bad_filter_is_refused_at_once(fields):
    with pytest.raises(ArgumentError):
        Filter(**fields)


def test_typed_values_keep_what_looks_like_a_label():
    typed = parse_attributes(["a=42", "b=-1.5", "c=true", 'd="42"', "e=007", "f=1e5", "g=", "h=x=y", "i=NaN"])
    assert list(typed.values()) == [42, -1.5, True, "42", "007", "1e5", "", "x=y", "NaN"]
    for bad in (["a"], ["=1"], ["a=1", "a=2"]):
        with pytest.raises(ArgumentError):
            parse_attributes(bad)
    for dates in ("", "..", "2019...2020", "2019-2020"):
        with pytest.raises(ArgumentError):
            parse_filter(dates, None, None, None)
