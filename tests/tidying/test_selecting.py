"""Marks, bursts, carrying annotations, and undoing any tidy."""

import json
import pickle
import shutil

import pytest
from annotated import exif, takeout, xmp
from edits import photo, save, scaled, second_shot
from PIL import ImageEnhance, ImageFilter
from samples import tree

from lookalike import ArgumentError


def moving(report):
    return {move.source.name: move.kept and move.kept.name for move in report.moves}


def marks(index):
    return {entry.path.name: entry.mark for entry in index.entries() if entry.mark}


def test_a_mark_is_for_one_file_follows_its_name_and_lapses_with_its_content(index, library):
    shutil.copy2(path := save(photo(1), library / "a.jpg"), library / "twin.jpg")
    index.mark("reject", path)
    path = path.rename(library / "b.jpg")
    index.add(library)
    assert (marks(index), index.entry(path).mark) == ({"b.jpg": "reject"}, "reject")
    index.mark("keep", path)
    assert marks(index) == {"b.jpg": "keep"}
    save(photo(2), path)
    index.add()
    assert marks(index) == {}
    with pytest.raises(ArgumentError, match="decision"):
        index.mark("delete", path)


def test_a_kept_file_never_moves(untidy, library):
    untidy.mark("keep", library / "trip" / "a.jpg", library / "trip" / "day" / "b.jpg")
    assert [(move.source, move.kept) for move in untidy.tidy().moves] == [(library / "a.jpg", library / "trip/a.jpg")]
    assert [file.mark for file in untidy.duplicates()[-1].files] == ["keep", None]


def test_a_rejected_file_moves_with_its_sidecar_and_holds_no_other(untidy, library, tmp_path):
    xmp(library / "b.xmp", a_Rating=1)
    before = tree(library)
    untidy.mark("reject", library / "a.jpg", library / "b.jpg")
    assert not any(file.spare for group in untidy.duplicates() for file in group.files if not file.mark)
    report = untidy.tidy(move_to=tmp_path / "spare", apply=True)
    assert moving(report) == {"a.jpg": "a.jpg", "b.jpg": None, "b.xmp": None}
    assert sorted(tree(library)) == ["b-cut.jpg", "trip/a.jpg", "trip/day/b.jpg"]
    source, target = move = pickle.loads(pickle.dumps(report.moves[1]))
    assert (source.name, target.name, move.reason) == ("b.jpg", "b.jpg", "you rejected it")
    untidy.undo()
    assert tree(library) == before


def test_a_rejected_file_stays_outside_the_folders_and_in_the_reference(untidy, library):
    untidy.mark("reject", library / "b-cut.jpg")
    assert "b-cut.jpg" not in moving(untidy.tidy(within=library / "trip"))
    untidy.mark("reject", library / "trip" / "day" / "b.jpg")
    assert "b.jpg" not in moving(untidy.tidy(against=library / "trip"))


def shoot(library, times, gains=(1, 1, 1), settings=({}, {}, {})):
    """`1.jpg` is the sharpest, and `0.jpg` the next."""
    views = photo(1), second_shot(photo(1)), second_shot(second_shot(photo(1)))
    for number, blur in enumerate((0.9, 0, 1.5)):
        image = ImageEnhance.Brightness(views[number].filter(ImageFilter.GaussianBlur(blur))).enhance(gains[number])
        save(image, library / f"{number}.jpg", exif=exif(times[number], **settings[number]))


SECONDS = [f"2014:07:01 12:00:0{second}" for second in (1, 2, 3)]


def test_all_but_the_best_of_a_burst_go_with_their_copies(index, library):
    shoot(library, SECONDS)
    shutil.copy(library / "2.jpg", library / "2 copy.jpg")
    shutil.copy(library / "1.jpg", library / "1 copy.jpg")
    index.add(library)
    assert moving(index.tidy(keep_best=1)) == {"0.jpg": None, "2.jpg": None, "2 copy.jpg": None, "1 copy.jpg": "1.jpg"}
    assert "0.jpg" not in moving(index.tidy(keep_best=2))
    index.mark("keep", library / "2.jpg")
    index.mark("reject", library / "1.jpg", library / "1 copy.jpg")
    assert moving(index.tidy(keep_best=1)) == {"1.jpg": None, "1 copy.jpg": None, "2 copy.jpg": "2.jpg"}
    with pytest.raises(ArgumentError, match="keep_best"):
        index.tidy(keep_best=0)


@pytest.mark.parametrize(
    "how",
    [
        {"times": [f"2014:07:0{day} 12:00:00" for day in (1, 2, 3)]},
        {"times": [None] * 3},
        {"times": SECONDS, "settings": [{"ExposureBiasValue": bias} for bias in (0, -1, 1)]},
        {"times": SECONDS, "settings": [{"ExposureTime": 1 / speed} for speed in (100, 125, 160)]},
        {"times": SECONDS, "gains": (1, 0.75, 1.2)},
    ],
    ids=["other days", "no dates", "a bracket", "a manual bracket", "a bracket without settings"],
)
def test_similar_pictures_that_are_no_burst_stay(index, library, how):
    shoot(library, **how)
    index.add(library)
    assert [group.kind for group in index.duplicates(similar=True)] == ["similar"]
    assert index.tidy(keep_best=1).moves == []


@pytest.fixture
def annotated(index, library):
    save(photo(1), library / "a.jpg")
    takeout(save(scaled(photo(1), 0.6), library / "takeout" / "a.jpg"))
    save(scaled(photo(1), 0.5), library / "mail" / "b.jpg", exif=exif(caption="Our first day"))
    index.add(library)
    return index


def test_carrying_lets_copies_go_and_undo_takes_the_sidecar_back(annotated, library, tmp_path):
    before = tree(library)
    assert annotated.tidy().moves == []
    assert (annotated.tidy(carry=True).sidecars, tree(library)) == ([library / "a.jpg.xmp"], before)
    annotated.tidy(carry=True, move_to=tmp_path / "spare", apply=True)
    assert (sorted(tree(library)), annotated.entry(library / "a.jpg").taken.year) == (["a.jpg", "a.jpg.xmp"], 2014)
    assert annotated.overlap(within=tmp_path / "spare", against=library)[0].spare
    assert annotated.undo().sidecars == [library / "a.jpg.xmp"]
    assert (tree(library), annotated.entry(library / "a.jpg").taken, annotated.tidies()) == (before, None, [])


def test_a_sidecar_stays_while_a_copy_is_away_and_once_it_is_edited(annotated, library, tmp_path):
    annotated.tidy(carry=True, move_to=tmp_path / "spare", apply=True)
    (library / "mail" / "b.jpg").write_text("in the way")
    assert annotated.undo().sidecars == []
    (library / "mail" / "b.jpg").unlink()
    xmp(library / "a.jpg.xmp", a_Rating=5)
    assert [each.path.name for each in annotated.undo().left] == ["a.jpg.xmp"]
    assert (library / "a.jpg.xmp").exists()


def test_of_two_copies_that_disagree_one_stays(annotated, library):
    save(scaled(photo(1), 0.4), library / "mail" / "c.jpg", exif=exif(caption="Our last day"))
    annotated.add()
    ((_, reason),) = annotated.tidy(carry=True).left
    assert "disagree on the caption" in reason


def test_any_tidy_can_be_undone(untidy, command, library, tmp_path):
    assert untidy.tidies() == []
    for name in ("a.jpg", "day/b.jpg"):
        untidy.tidy(only=[library / "trip" / name], move_to=tmp_path / "spare", apply=True)
    newer, older = untidy.tidies()
    assert (older.files, older.folders, older.bytes) == (1, [library], (library / "a.jpg").stat().st_size)
    assert older.when <= newer.when
    assert [each["id"] for each in json.loads(command("undo", "--list", "--json")[1])] == [newer.id, older.id]
    assert "a.jpg" in command("undo", older.id)[1]
    assert untidy.tidies() == [newer]
    with pytest.raises(ArgumentError, match="no tidy"):
        untidy.undo(older.id)


def test_the_plan_shows_losses_apart(untidy, command, library):
    assert command("mark", "reject", library / "b-cut.jpg")[0] == 0
    lines = command("tidy")[1].splitlines()
    assert lines[-3:-1] == ["No other file holds this:", f"move   {library / 'b-cut.jpg'}  [you rejected it]"]
    move = json.loads(command("tidy", "--json")[1])["moves"][-1]
    assert move == {"source": str(library / "b-cut.jpg"), "target": None, "reason": "you rejected it", "kept": None}
    command("mark", "none", library / "b-cut.jpg")
    assert "No other" not in command("tidy")[1]


def test_marks_and_pairs_that_are_kept_apart_are_listed(untidy, library, command):
    before = untidy.decisions_revision
    untidy.mark("keep", library / "trip" / "a.jpg")
    untidy.keep_apart(library / "b.jpg", library / "b-cut.jpg")
    assert command("mark", "--list")[1] == f"keep    {library / 'trip' / 'a.jpg'}\n"
    assert command("keep-apart", "--list")[1] == f"{library / 'b-cut.jpg'}  {library / 'b.jpg'}\n"
    assert (untidy.kept_apart(within=library / "trip"), untidy.decisions_revision != before) == ([], True)
