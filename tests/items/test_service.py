import json
import shutil
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, Popen

import pytest
from data_sets import encoded, picture
from edits import photo
from PIL import Image

from lookalike import ArgumentError, Filter, Index, Range


def keys(results):
    return sorted(each.key for each in results)


def test_a_copy_under_another_key_is_not_stored(index):
    blank = encoded(Image.new("RGB", (64, 64)))
    fresh = [("a", picture(1)), ("a", picture(1, 0.8)), ("b", picture(2)), ("blank", blank)]
    assert [index.put(key, data, {"by": key}, unless_copy=True) for key, data in fresh] == [None] * 4
    for data, original in ((picture(1), "a"), (photo(2).crop((40, 30, 380, 280)), "b"), (blank, "blank")):
        copy = index.put("new", data, unless_copy=True)
        assert (copy.key, copy.kind, copy.attributes) == (original, "copy", {"by": original})
    assert index.keys() == ["a", "b", "blank"]


RACER = """
import sys, lookalike
from data_sets import picture
with lookalike.Index(sys.argv[1]) as index:
    for seed in range(4):
        data = picture(seed, 1 - int(sys.argv[2]) * (seed % 2) / 10)
        print(flush=True), input()
        index.put(f"{seed} by {sys.argv[2]}", data, unless_copy=True)
"""


def test_of_racing_processes_one_stores_a_picture(index):
    options = {"cwd": Path(__file__).parents[1], "stdin": PIPE, "stdout": PIPE, "bufsize": 0}
    with ExitStack() as stack:
        racers = [stack.enter_context(Popen([sys.executable, "-c", RACER, index.path, n], **options)) for n in "012"]
        for _ in range(4):
            assert all(each.stdout.readline() for each in racers)
            for each in racers:
                each.stdin.write(b"\n")
    assert ([each.returncode for each in racers], [key[0] for key in keys(index.entries(items=True))]) == (
        [0] * 3,
        list("0123"),
    )


@pytest.fixture
def shop(index):
    prices = {"a": 10, "b": 49.5, "c": 50, "d": 51, "e": "50", "f": True, "g": None}
    index.put_many((key, picture(ord(key) % 2), {"price": price, "odd": ord(key) % 2}) for key, price in prices.items())
    return index


def test_a_range_has_both_its_ends_and_takes_only_its_own_kind(shop, command):
    for wanted, expected in [
        (Range(None, 50), "abc"),
        (Range(50, 50), "c"),
        ([Range(51), 10], "ad"),
        (Range("4", "6"), "e"),
    ]:
        where = Filter(attributes={"price": wanted})
        assert (
            keys(shop.search(picture(1), where=where)) == keys(shop.entries(where=where, items=True)) == list(expected)
        )
    found = json.loads(command("search", "--key", "a", "--where", "price=49.5..50", "--json")[1])
    assert sorted(each["key"] for each in found) == ["b", "c"]
    for ends in ((2, 1), (1, "2"), (True, None), (float("nan"), None)):
        with pytest.raises(ArgumentError):
            Range(*ends)


def test_attributes_change_without_the_picture(shop, command):
    cheap = Filter(attributes={"price": Range(None, 20)})
    assert (keys(shop.search(picture(1), where=cheap)), shop.item("g").attributes) == (["a"], {"odd": 1})
    shop.set_attributes("d", {"price": 5})
    assert command("set-attributes", "a", "kind=shoe", "--remove", "price")[0] == 0
    assert (keys(shop.search(picture(1), where=cheap)), shop.item("a").attributes) == (
        ["d"],
        {"odd": 1, "kind": "shoe"},
    )
    with pytest.raises(ArgumentError, match="no item has"):
        shop.set_attributes("absent", {})


def test_items_are_deleted_by_a_filter_and_never_by_an_empty_one(shop, folder, command):
    shop.add(folder)
    with pytest.raises(ArgumentError, match="every item"):
        shop.delete(where=Filter(attributes={}))
    assert shop.delete("a", "b", where=Filter(attributes={"odd": 0})) == 1
    assert (command("delete", "--where", "odd=1")[1], shop.keys()) == ("deleted 4 items\n", ["d", "f"])
    assert (shop.delete(where=Filter(min_side=1)), len(shop)) == (2, 12)


def test_a_backup_is_whole_while_another_writes(index, tmp_path, command):
    index.put("first", picture(1))
    writer = threading.Thread(target=lambda: [index.put(str(number), picture(number % 5)) for number in range(30)])
    writer.start()
    for number in range(3):
        before = index.keys()
        index.backup(tmp_path / str(number))
        with Index(tmp_path / str(number)) as copy:
            assert (set(before) <= set(copy.keys()), copy.info().sound, copy.search(picture(1))[0].score) == (
                True,
                True,
                1,
            )
    writer.join()
    assert (command("backup", tmp_path / "last")[0], "not empty" in command("backup", tmp_path / "last")[2]) == (
        0,
        True,
    )


def test_the_catalogue_alone_has_every_item_that_was_put(shop, tmp_path):
    (tmp_path / "copy").mkdir()
    shutil.copy(shop.path / "lookalike.sqlite", tmp_path / "copy")
    with Index(tmp_path / "copy") as copy:
        assert copy.keys() == shop.keys()
