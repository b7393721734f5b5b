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


def test_what_cannot_be_read_or_compared_is_named(index, library, card, caplog):
    (card / "cut.jpg").write_bytes((library / "1.jpg").read_bytes()[:2000])
    (card / "clip.mp4").write_bytes(b"video")
    assert stems(index.new(card, against=library)) == sorted([*NEW, "cut"])
    assert "cut.jpg" in caplog.text
    assert "1 .mp4" in caplog.text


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
    assert "4 new pictures" in summary
    status, _, warning = command("new", card, "--against", library / "typo")
    assert (status, "typo" in warning) == (1, True)
