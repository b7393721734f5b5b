import json
import os
import shutil
from collections import namedtuple
from datetime import datetime
from itertools import count

import pytest
from annotated import PARIS, exif, takeout, xmp
from edits import photo, save, scaled
from samples import needs_links, tree

from lookalike import ArgumentError
from lookalike.files import moving
from lookalike.media.metadata.annotations import annotations_in
from lookalike.media.metadata.sidecars import read_sidecar


@pytest.fixture
def old(library):
    (old := library.with_name("old")).mkdir()
    return old


@pytest.fixture
def card(library):
    (card := library.with_name("card")).mkdir()
    return card


def merged(index, library, *sources, **options):
    """Holds for every merge: the plan is what happens, nothing old changes, all is held, and it is done."""
    before, own = [tree(each) for each in sources], tree(library)
    plan = index.merge(*sources, into=library, **options)
    assert tree(library) == own
    report = index.merge(*sources, into=library, apply=True, **options)
    assert (report.copies, report.sidecars, report.held, report.skipped) == (plan.copies, plan.sidecars, plan.held, [])
    assert [tree(each) for each in sources] == before
    assert own.items() <= tree(library).items()
    assert [each.reasons for each in index.overlap(within=sources, against=library) if not each.spare] == []
    again = index.merge(*sources, into=library, apply=True, **options)
    assert (again.copies, again.sidecars) == ([], [])
    return sorted(tree(library).keys() - own.keys())


def says(path):
    return dict(annotations_in(read_sidecar(bytes(path))).values())


def test_each_new_thing_is_copied_once_in_its_best_form(index, library, old, card):
    shutil.copy(save(photo(1), library / "1.jpg"), old / "renamed.jpg")
    save(scaled(photo(2), 0.6), old / "small.jpg")
    shutil.copy(save(photo(2), card / "DCIM" / "2.jpg"), card / "DCIM" / "again.jpg")
    for path in (old / "letter.pdf", card / "same letter.pdf", card / "DCIM" / "2.MOV", card / "clip.mp4"):
        path.write_bytes(path.suffix.encode())
    assert merged(index, library, old, card) == ["DCIM/2.MOV", "DCIM/2.jpg", "clip.mp4", "letter.pdf"]
    assert index.info().folders == [library]
    assert index.search(photo(2), top=1)[0].path == library / "DCIM" / "2.jpg"


def test_new_lists_what_the_plan_copies(index, library, old):
    shutil.copy(save(photo(1), library / "1.jpg"), old / "renamed.jpg")
    save(photo(2), old / "2.jpg")
    (old / "2.xmp").write_text("edits")
    assert index.new(old, against=library).reasons == {a: why for a, _, why in index.merge(old, into=library).copies}


def test_what_only_lesser_copies_record_goes_into_one_sidecar(index, library, old, card):
    kept = save(photo(1), library / "1.jpg")
    small = save(scaled(photo(1), 0.6), old / "small.jpg")
    takeout(small, place=PARIS, description="The tower", people=[{"name": "Zoë"}], favorited=True)
    save(scaled(photo(1), 0.5), card / "mail.jpg", exif=exif("2014:07:01 14:00:00"))
    assert merged(index, library, old, card) == ["1.jpg.xmp"]
    expected = {"place": pytest.approx(PARIS), "caption": "The tower", "person": "Zoë", "rating": "5"}
    assert says(library / "1.jpg.xmp") == expected | {"date": datetime(2014, 7, 1, 14)}
    assert index.entry(kept).taken == datetime(2014, 7, 1, 14)


def test_the_kept_file_may_itself_be_new(index, library, old, card):
    takeout(save(scaled(photo(1), 0.6), old / "small.jpg"))
    save(photo(1), card / "1.jpg")
    assert merged(index, library, old, card, layout="%Y") == ["1.jpg", "1.jpg.xmp"]


def test_a_takeout_that_adds_nothing_is_held(index, library, old):
    shutil.copy(save(photo(1), library / "1.jpg", exif=exif("2014:07:01 14:00:00", PARIS)), old)
    takeout(old / "1.jpg", place=PARIS)
    assert merged(index, library, old) == []


@pytest.mark.parametrize(
    ("own", "more", "reason"),
    [
        ({"taken": "2009:01:01 10:10:10"}, {}, "disagree on the date"),
        ({"caption": "Ours"}, {"description": "Theirs"}, "disagree on the caption"),
        (None, {}, "sidecar already"),
        ({}, {"sharedAlbumComments": [{"text": "Lovely"}]}, "lacks"),
    ],
)
def test_a_copy_is_kept_where_a_sidecar_will_not_do(index, library, old, own, more, reason):
    save(photo(1), library / "1.jpg", exif=exif(**own or {}))
    if own is None:
        xmp(library / "1.xmp", a_Rating=2)
    takeout(save(scaled(photo(1), 0.6), old / "small.jpg"), **more)
    assert reason in index.merge(old, into=library).copies[0].reason
    assert merged(index, library, old) == ["small.jpg", "small.jpg.supplemental-metadata.json"]


def test_a_layout_files_by_date_and_numbers_whole_families(index, library, old):
    save(photo(1), library / "2014" / "07" / "a(1).jpg")
    xmp(library / "2014" / "07" / "b.xmp", a_Rating=1)
    takeout(save(photo(2), old / "x" / "a(1).jpg"), name="a.jpg(1).json")
    save(photo(3), old / "x" / "b.jpg", exif=exif("2014:07:09 10:00:00"))
    (old / "x" / "b.MOV").write_bytes(b"a clip")
    save(photo(4), old / "x" / "undated.jpg")
    names = ["2014/07/a(1) (2).jpg", "2014/07/a(1) (2).jpg.json", "2014/07/b (2).MOV", "2014/07/b (2).jpg"]
    assert merged(index, library, old, layout="%Y/%m") == [*names, "x/undated.jpg"]
    assert index.entry(library / names[0]).taken.year == 2014


def test_labels_and_listings_keep_their_places(index, library, old):
    save(photo(1), old / "set" / "images" / "a.jpg", exif=exif("2014:07:09 10:00:00"))
    (old / "set" / "labels").mkdir()
    (old / "set" / "labels" / "a.txt").write_text("0 0.5 0.5 1 1")
    (old / "set" / "list.csv").write_text("images/a.jpg,cat")
    assert merged(index, library, old, layout="%Y") == sorted(tree(old))


class Killed(BaseException):
    pass


def test_after_a_kill_at_any_step_the_next_run_finishes(index, tmp_path, old, monkeypatch):
    """A kill clears nothing up."""
    save(photo(1), old / "1.jpg")
    xmp(old / "1.xmp", d_history="crop")
    takeout(save(scaled(photo(2), 0.6), old / "small.jpg"))
    for limit in count():
        library, calls, replace = tmp_path.resolve() / f"library {limit}", count(), os.replace
        save(photo(2), library / "2.jpg")

        def dying(source, target, limit=limit, calls=calls, replace=replace):
            if b".pending-lookalike" in os.fsencode(source) and next(calls) == limit:
                patch.setattr(moving.os, "unlink", lambda *_, **__: None)
                raise Killed
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", dying)
            try:
                index.merge(old, into=library, apply=True)
                break
            except Killed:
                pass
        index.merge(old, into=library, apply=True)
        assert sorted(tree(library)) == ["1.jpg", "1.xmp", "2.jpg", "2.jpg.xmp"]
        assert all(tree(library).values())
    assert limit == 3


def test_too_little_space_stops_it_before_the_first_copy(index, library, old, monkeypatch):
    for name in "ab":
        (old / name).write_text(name * 5000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(12_000))
    with pytest.raises(ArgumentError, match="not enough space"):
        index.merge(old, into=library, apply=True)
    assert tree(library) == {}


def test_a_failed_copy_is_named_with_all_that_counted_on_it(command, library, old):
    (library / "x").write_text("a file in a folder's way")
    save(photo(1), old / "x" / "1.jpg")
    save(scaled(photo(1), 0.6), old / "small.jpg")
    (old / "fine.txt").write_text("fine")
    status, output, warning = command("merge", old, "--into", library, "--apply", "--json")
    report = json.loads(output)
    assert (status, "2 files left out" in warning, report["held"]) == (1, True, [])
    assert [each["target"] for each in report["copies"]] == [str(library / "fine.txt")]


@pytest.mark.parametrize("layout", ["../%Y", "/%Y", "photos", "", 5])
def test_a_layout_must_be_a_date_below_the_library(index, library, old, layout):
    with pytest.raises(ArgumentError, match="layout"):
        index.merge(old, into=library, layout=layout)


def test_the_command_shows_a_reason_for_each_file(command, library, old):
    save(photo(1), old / "1.jpg")
    output = command("merge", old, "--into", library / "new")[1]
    assert "[the library has no copy of it]" in output
    assert (output.endswith("add --apply\n"), (library / "new").exists()) == (True, False)
    assert command("merge", old, "--into", library, "--csv")[1].splitlines()[1].startswith("copy,")


@needs_links
def test_what_a_source_links_to_is_no_part_of_the_library(index, library, old, card):
    shutil.copy(save(photo(1), card / "a.jpg"), card / "b.jpg")
    save(scaled(photo(1), 0.6), old / "small.jpg")
    (old / "linked").symlink_to(card)
    assert [copy.target for copy in index.merge(old, into=library).copies] == [library / "linked" / "a.jpg"]


def test_two_ratings_do_not_compete_for_one_sidecar(index, library, old, card):
    """The card's picture is copied for its clip, but the library has it at that very place."""
    shutil.copy(save(photo(1), library / "a.jpg"), card)
    (card / "a.MOV").write_bytes(b"a clip")
    for name, stars in (("b", 3), ("c", 5)):
        xmp(save(scaled(photo(1), 0.6), old / f"{name}.jpg").with_suffix(".xmp"), a_Rating=stars)
    names = merged(index, library, old, card)
    assert sorted(says(library / name)["rating"] for name in names if name.endswith(".xmp")) == ["3", "5"]
