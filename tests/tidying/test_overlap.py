import json
import os
import shutil

import pytest
from annotated import takeout
from edits import photo, save, scaled
from samples import needs_links

from lookalike import ArgumentError


def put(path, data=b"a letter"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.fixture
def old(library):
    """Renamed, reorganised and resized."""
    old = library.with_name("old")
    for seed in (1, 2, 3):
        save(photo(seed), library / "2014" / f"{seed}.jpg")
    put(library / "papers" / "tax.pdf", b"taxes")
    put(old / "Kids" / "first.jpg", (library / "2014" / "1.jpg").read_bytes())
    save(scaled(photo(2), 0.6), old / "Kids" / "small.jpg")
    put(old / "Kids" / "letter.pdf")
    save(scaled(photo(3), 0.5), old / "Mail" / "sent" / "3.jpg")
    put(old / "Mail" / "2013.pdf", b"taxes")
    return old


def spare(found):
    return [each.path.name for each in found if each.spare]


@pytest.mark.parametrize("is_indexed", [True, False])
def test_every_file_counts_and_what_lies_below_a_spare_folder_is_not_listed(index, library, old, is_indexed):
    if is_indexed:
        index.add(library, old)
    top, kids, mail = index.overlap(within=old, against=library)
    assert (top.path, top.files, top.spare, top.lacking) == (old, 5, False, [old / "Kids" / "letter.pdf"])
    assert top.bytes == sum(path.stat().st_size for path in old.rglob("*.*"))
    assert (kids.held_in, top.held_in) == ([library / "2014"], [library / "2014", library / "papers"])
    assert (mail.path.name, mail.spare, len(index)) == ("Mail", True, 6 * is_indexed)


def test_a_smaller_copy_does_not_hold_the_original(index, library, old):
    (year,) = [each for each in index.overlap(within=library, against=old) if each.path.name == "2014"]
    assert [path.name for path in year.lacking] == ["2.jpg", "3.jpg"]
    assert "more pixels" in year.reasons[library / "2014" / "2.jpg"]


def test_of_equal_folders_one_stays_and_it_is_the_one_that_tidy_keeps(index, library):
    save(photo(1), library / "trip" / "a.jpg")
    put(library / "trip" / "notes.txt")
    for name in ("a backup", "copy"):
        shutil.copytree(library / "trip", library / name)
    index.add(library)
    found = {each.path.name: each for each in index.overlap()}
    assert spare(found.values()) == ["a backup", "copy"] == [move.source.parent.name for move in index.tidy().moves]
    assert (found["trip"].lacking, found["copy"].held_in) == ([], [library / "trip"])
    assert "make another folder spare" in found["trip"].reason


def test_folders_that_hold_each_other_in_a_ring_do_not_all_go(index, library):
    for folder, names in {"x": "ab", "y": "bc", "z": "ca"}.items():
        for name in names:
            put(library / folder / f"{name}.doc", name.encode())
    assert len(spare(index.overlap(within=library))) == 1


def test_a_companion_stays_with_its_picture(index, library, old):
    shutil.rmtree(old / "Kids")
    takeout(old / "Mail" / "sent" / "3.jpg")
    shutil.copy(next(old.rglob("*.json")), library / "papers" / "astray.bin")
    assert [path.suffix for path in index.overlap(within=old, against=library)[0].lacking] == [".jpg", ".json"]


def test_what_is_offline_in_the_cloud_or_marked_keeps_its_folder(index, library, old):
    index.add(library, old)
    index.mark("keep", kept := old / "Mail" / "sent" / "3.jpg")
    assert spare(index.overlap(within=old, against=library)) == []
    index.mark(None, kept)
    stub = put(old / "Mail" / ".film.mov.icloud")
    assert index.overlap(within=old / "Mail", against=library)[0].unread == [old / "Mail" / "film.mov"]
    stub.unlink()
    library.rename(library.with_name("unplugged"))
    assert spare(index.overlap(within=old, against=library)) == []
    (gone, *_) = index.overlap(within=library, against=old)
    assert (gone.spare, library / "2014" / "1.jpg" in gone.unread) == (False, True)


def test_a_folder_that_cannot_be_listed_is_not_spare(index, library, old, monkeypatch):
    def scandir(path, real=os.scandir):
        if os.fsdecode(path).rstrip(os.sep).endswith("sent"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (mail,) = index.overlap(within=old / "Mail", against=library)
    assert (mail.spare, mail.unread) == (False, [old / "Mail" / "sent"])


def test_what_tidy_moved_or_will_move_holds_nothing(index, library, old):
    index.add(library)
    index.mark("reject", library / "2014" / "3.jpg")
    assert spare(index.overlap(within=old, against=library)) == []
    index.tidy(move_to=library / "spare", apply=True)
    index.mark(None, library / "spare" / "2014" / "3.jpg")
    assert spare(index.overlap(within=old, against=library)) == []


@needs_links
def test_a_link_is_no_second_copy(index, library, old):
    (library / "letter.pdf").symlink_to(old / "Kids" / "letter.pdf")
    (library / "kids").symlink_to(old / "Kids")
    assert index.overlap(within=old, against=library)[0].lacking == [old / "Kids" / "letter.pdf"]
    assert not {"old", "Kids", "kids"} & {*spare(index.overlap(within=[old, library]))}


def test_a_folder_is_compared_with_the_rest_of_its_library_but_not_with_itself(index, library, old):
    shutil.move(old / "Mail", library)
    assert spare(index.overlap(within=library / "Mail", against=library)) == ["Mail"]
    with pytest.raises(ArgumentError, match="itself"):
        index.overlap(within=library, against=library)


def test_the_command_prints_a_tree_and_can_fail(command, library, old):
    status, output, _ = command("overlap", "--in", old, "--against", library, "--fail-on", "lacking")
    assert status == 3
    assert f"  Kids: 2 of 3 files are in {library / '2014'}; only here: letter.pdf" in output.splitlines()
    status, output, _ = command("overlap", "--in", old / "Mail", "--against", library, "--fail-on", "lacking", "--json")
    assert (status, [each["spare"] for each in json.loads(output)]) == (0, [True])
    assert len(command("overlap", "--within", old, "--against", library, "--csv")[1].splitlines()) == 4
