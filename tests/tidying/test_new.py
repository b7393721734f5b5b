import json
import shutil

import pytest
from edits import captioned, photo, save, scaled
from samples import needs_links, tree

from lookalike import ArgumentError


@pytest.fixture
def card(library):
    """Beside a library that holds the first two in an equal or better form."""
    card = library.with_name("card")
    for seed in (1, 2, 3, 4):
        save(photo(seed), library / f"{seed}.jpg")
    save(scaled(photo(5), 0.6), library / "5.jpg")
    save(scaled(photo(2), 0.6), card / "DCIM" / "smaller.jpg")
    shutil.copyfile(library / "1.jpg", card / "DCIM" / "same.jpg")
    save(captioned(photo(3)), card / "DCIM" / "edited.jpg")
    save(scaled(photo(4), 0.6), card / "DCIM" / "commented.jpg", comment="our first day")
    save(photo(5), card / "DCIM" / "larger.jpg")
    save(photo(6), card / "unseen.jpg")
    return card


NEW = ["commented", "edited", "larger", "unseen"]


def stems(paths):
    return sorted(path.stem for path in paths)


def test_only_an_equal_or_better_copy_counts_and_the_card_is_not_indexed(index, library, card):
    assert stems(index.new(card, against=library)) == NEW
    assert (len(index), index.info().folders) == (5, [library])


def test_files_of_every_kind_are_compared_and_each_new_one_has_its_reason(index, library, card):
    for folder, name in ((card, "cut.jpg"), (card, "known.jpg"), (library, "renamed.jpg")):
        (folder / name).write_bytes((library / "1.jpg").read_bytes()[: 2000 + (name == "cut.jpg")])
    for path, data in {card / "clip.mp4": b"video", card / "a.pdf": b"letter", library / "b.pdf": b"letter"}.items():
        path.write_bytes(data)
    reasons = {path.stem: reason for path, reason in index.new(card, against=library).reasons.items()}
    assert sorted(reasons) == sorted([*NEW, "cut", "clip"])
    assert "cannot be read as a picture" in reasons["cut"]
    assert reasons["commented"] == f"it has a caption that {library / '4.jpg'} lacks"
    assert reasons["clip"] == "the library has no copy of it"


@pytest.mark.parametrize("companion", ["DCIM/same.MOV", "DCIM/same.jpg.json", "labels/same.txt"])
def test_a_picture_is_new_with_a_companion_that_its_copy_lacks(index, library, card, tmp_path, companion):
    for path in (card / companion, library / "unrelated.bin"):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"its only date")
    index.new(card, against=library, copy_to=library / "new")
    assert {"DCIM/same.jpg", companion} <= set(tree(library / "new"))
    assert index.new(card, against=library) == []


def test_a_repeat_is_copied_once(index, library, card):
    shutil.copyfile(card / "unseen.jpg", card / "zz.jpg")
    assert "same bytes" in index.new(card, against=library, copy_to=library / "new").reasons[card / "zz.jpg"]
    assert stems((library / "new").rglob("*.jpg")) == NEW
    assert index.new(card, against=library) == []


def test_what_is_in_the_cloud_is_named_and_is_an_error_of_the_command(command, library, card):
    (card / ".letter.pdf.icloud").write_bytes(b"stub")
    status, output, warning = command("new", card, "--against", library, "--copy-to", library / "new")
    assert (status, str(card / "letter.pdf") in output, "in the cloud" in warning) == (1, True, True)
    assert len(tree(library / "new")) == len(NEW)


def test_a_library_that_is_out_of_reach_vouches_for_nothing(index, library, card, caplog):
    index.add(library)
    library.rename(library.with_name("unplugged"))
    assert len(index.new(card, against=library)) == 6
    assert "out of reach" in caplog.text


@needs_links
def test_a_link_to_the_card_is_no_copy(index, library, card):
    (library / "link.jpg").symlink_to(card / "unseen.jpg")
    assert stems(index.new(card, against=library)) == NEW


def test_copying_takes_sidecars_overwrites_nothing_and_can_be_repeated(index, library, card):
    (card / "unseen.xmp").write_bytes(b"five stars")
    mine, before = save(photo(7), library / "new" / "unseen.jpg").read_bytes(), tree(card)
    index.new(card, against=library, copy_to=library / "new")
    copied = {name: before[name] for name in before if name[5:-4] in NEW}
    copied |= {"unseen.jpg": mine, "unseen (2).jpg": before["unseen.jpg"], "unseen (2).xmp": b"five stars"}
    assert (tree(library / "new"), tree(card)) == (copied, before)
    assert index.new(card, against=library, copy_to=library / "new") == []


def test_folders_that_overlap_are_refused(index, library, card):
    with pytest.raises(ArgumentError, match="part of the library"):
        index.new(card, against=card.parent)
    with pytest.raises(ArgumentError, match="outside"):
        index.new(card, against=library, copy_to=card / "new")


def test_the_command_lists_the_paths(command, library, card):
    _, output, summary = command("new", card, "--against", library)
    assert output.splitlines() == json.loads(command("new", card, "--against", library, "--json")[1])
    assert "4 new files" in summary
    status, _, warning = command("new", card, "--against", library / "typo")
    assert (status, "typo" in warning) == (1, True)
