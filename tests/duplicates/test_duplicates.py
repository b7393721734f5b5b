import json
import os
import shutil

import numpy as np
import pytest
from edits import EDITS, arrow, captioned, photo, save, scaled, screenshot, second_shot
from PIL import Image, ImageEnhance, ImageOps
from PIL.ExifTags import IFD, Base
from samples import needs_links, picture_set

from lookalike import ArgumentError, Index
from lookalike.duplicates.candidates import thumbnails
from lookalike.duplicates.candidates.candidate import Shot
from lookalike.media.metadata.facts import Metadata


def names(groups):
    return [[path.stem for path in group.paths] for group in groups]


def groups_of(index, library, suffix=".jpg", **pictures):
    for name, image in pictures.items():
        save(image, library / f"{name}{suffix}")
    index.add(library)
    return names(index.duplicates())


def exif(**tags):
    data = Image.Exif()
    data.get_ifd(IFD.Exif).update({Base[name]: value for name, value in tags.items()})
    return data


@pytest.mark.parametrize("edit", sorted(set(EDITS) - {"mirrored", "turned"}))
def test_the_original_leads_its_copy_although_it_is_newer_and_sorts_later(index, library, edit):
    os.utime(save(EDITS[edit](photo(1)), library / "copy.jpg"), (0, 0))
    assert groups_of(index, library, original=photo(1), other=photo(2)) == [["original", "copy"]]


def test_every_edit_lands_in_one_group_with_falling_scores(index, library):
    save(photo(1), library / "crushed.jpg", quality=15)
    groups_of(index, library, original=photo(1), **{name: edit(photo(1)) for name, edit in EDITS.items()})
    (group,) = index.duplicates()
    assert (group.kind, len(group.paths), group.scores[0]) == ("copy", len(EDITS) + 2, 1)
    assert group.paths[0].stem in ("original", "mirrored", "turned")
    assert group.scores == sorted(group.scores, reverse=True)
    assert 0.5 < group.scores[-1] <= group.scores[1] < 1
    close = index.duplicates(min_score=0.93)
    assert 0.93 <= min(score for group in close for score in group.scores) < 1


def test_real_pixels_lead_and_enlarged_ones_do_not(index, library):
    """At these sizes the difference is finer than what is decoded."""
    landmark = sorted(picture_set("landmarks").iterdir())[1]
    camera = ImageOps.exif_transpose(Image.open(picture_set("camera") / "IMG_1038.JPG"))
    shutil.copyfile(landmark, library / "b.jpg")
    pictures = {"a": scaled(Image.open(landmark), 2), "c": scaled(camera, 0.4), "d": camera}
    assert groups_of(index, library, **pictures) == [["b", "a"], ["d", "c"]]


@pytest.mark.parametrize(
    "other",
    [
        second_shot(photo(1)),
        photo(1).crop((100, 80, 320, 240)),
        Image.fromarray(np.hstack([photo(1), photo(2)])),
    ],
    ids=["second shot", "small part", "collage"],
)
def test_related_pictures_are_no_copies(index, library, other):
    assert groups_of(index, library, first=photo(1), other=other) == []


def test_a_shared_caption_and_border_make_no_copies(index, library):
    framed = {f"{seed}": ImageOps.expand(captioned(photo(seed)), 80, "white") for seed in (1, 2)}
    assert groups_of(index, library, **framed) == []


def test_two_captions_on_one_photo_are_two_pictures(index, library):
    assert groups_of(index, library, a=captioned(photo(1), "ONE DOES NOT"), b=captioned(photo(1), "WALK IN HERE")) == []


def test_someone_who_walks_into_a_fixed_view_makes_another_picture(index, library):
    visited = photo(1).copy()
    visited.paste(photo(2).crop((200, 100, 230, 180)), (150, 160))
    assert groups_of(index, library, empty=photo(1), visited=visited) == []


def test_a_chain_of_crops_does_not_join_its_ends(index, library):
    crops = {f"{step}": photo(1).crop((0, 0, round(440 * 0.85**step), round(320 * 0.85**step))) for step in range(6)}
    groups = groups_of(index, library, **crops)
    assert groups[0][0] == "0"
    assert all(int(name) - int(group[0]) in (0, 1, 2) for group in groups for name in group)
    assert len({name for group in groups for name in group}) == sum(map(len, groups))


@pytest.mark.parametrize(
    ("tag", "values"),
    [
        ("DateTimeOriginal", ("2024:05:01 10:00:00", "2024:05:01 10:00:01")),
        ("SubsecTimeOriginal", ("10", "35")),
        ("ExposureTime", (0.01, 0.02)),
        ("ExposureBiasValue", (0.0, 1.0)),
    ],
)
def test_a_burst_or_a_bracket_never_shares_a_group_even_through_a_bare_copy(index, library, tag, values):
    for name, value in zip("ab", values, strict=True):
        save(photo(1), library / f"{name}.jpg", exif=exif(**{"DateTimeOriginal": "2024:05:01 10:00:00", tag: value}))
    assert groups_of(index, library) == []
    (group,) = groups_of(index, library, bare=scaled(photo(1), 1), small=scaled(photo(1), 0.5))
    assert len(set(group) & set("ab")) == 1


def test_an_export_joins_its_own_frame_of_a_bracket(index, library):
    frames = {"a": photo(1), "b": ImageEnhance.Brightness(photo(1)).enhance(0.7)}
    for bias, (name, frame) in enumerate(frames.items()):
        save(frame, library / f"{name}.jpg", exif=exif(ExposureBiasValue=-float(bias)))
    exports = {f"{name}-web": scaled(frame, 0.6) for name, frame in frames.items()}
    assert groups_of(index, library, **exports) == [["a", "a-web"], ["b", "b-web"]]


def test_what_files_say_about_their_shot():
    raw = Shot.of(Metadata("RAW", "2024:05:01 10:00:00.50"), [b"IMG_1.CR2"])
    assert raw.differs_from(Shot.of(Metadata("JPEG"), [b"img_1.jpg"]))
    assert Shot.of(Metadata("JPEG"), [b"img_1.jpg"]).differs_from(raw)
    assert not raw.differs_from(Shot.of(Metadata("JPEG", "2024:05:01 10:00:00"), [b"export.jpg"]))
    assert not raw.differs_from(Shot.of(Metadata("RAW", "2024:05:01 10:00:00.5"), [b"IMG_1.dng"]))


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_screenshots_that_differ_in_one_digit_are_no_copies(index, library, suffix):
    pictures = {"a": screenshot(1), "b": screenshot(1, "12:48"), "c": screenshot(2), "d": scaled(screenshot(2), 0.6)}
    assert groups_of(index, library, suffix, **pictures) == [["c", "d"]]


def test_icons_are_copies_only_in_the_same_colour_and_direction(index, library):
    icons = {
        "left": arrow(),
        "half": scaled(arrow(), 0.5),
        "right": ImageOps.mirror(arrow()),
        "up": arrow().rotate(-90),
    }
    groups = groups_of(index, library, ".png", red=arrow("#c22"), green=arrow("#292"), grey=arrow("#777"), **icons)
    assert groups == [["left", "half"]]


def test_plain_pictures_are_copies_only_in_the_same_colour_and_shape(index, library):
    plain = {"a": ((300, 200), "red"), "b": ((150, 100), "red"), "c": ((200, 300), "red"), "d": ((300, 200), "#e00")}
    assert groups_of(index, library, ".png", **{name: Image.new("RGB", *how) for name, how in plain.items()}) == [
        ["a", "b"]
    ]


@needs_links
def test_identical_files_put_a_real_one_first_and_links_win_no_space(command, library):
    real = save(photo(1), library / "c.jpg")
    (library / "a.jpg").symlink_to(real)
    (library / "d.jpg").hardlink_to(real)
    assert "none is spare" in command("duplicates", "--in", library)[1].splitlines()[-1]
    shutil.copyfile(real, library / "e.jpg")
    assert (
        f"{real.stat().st_size / 1000:.3g} kB can be freed"
        in command("duplicates", "--in", library)[1].splitlines()[-1]
    )
    paths = [str(library / f"{name}.jpg") for name in "cdea"]
    (group,) = json.loads(command("duplicates", "--json")[1])
    assert (group["kind"], group["paths"], group["scores"]) == ("identical", paths, [1] * 4)


def test_against_reports_only_what_the_other_folder_has(index, library):
    old, new = library / "library", library / "new"
    for seed in (1, 2):
        save(scaled(photo(seed), 0.8), old / f"{seed}.jpg")
        save(scaled(photo(seed), 0.5), old / f"{seed}-small.jpg")
    shutil.copyfile(save(photo(3), old / "3.jpg"), save(photo(3), new / "3-again.jpg"))
    groups_of(index, new, **{"1-better": photo(1), "4": photo(4), "4-small": scaled(photo(4), 0.5)})
    save(scaled(photo(2), 0.6), library / "elsewhere" / "2-too.jpg")
    index.add(library)
    groups = index.duplicates(within=new, against=old)
    assert names(groups) == [["1", "1-better"], ["3", "3-again"]]
    assert [group.kind for group in groups] == ["copy", "identical"]
    assert names(index.duplicates(against=old))[1] == ["2", "2-too"]
    assert names(index.duplicates(within=new)) == [["4", "4-small"]]


@needs_links
def test_against_does_not_offer_the_file_that_its_own_link_points_to(index, library):
    (library / "library").mkdir()
    (library / "library" / "a.jpg").symlink_to(save(photo(1), library / "new" / "a.jpg"))
    assert index.add(library).added == 2
    assert index.duplicates(against=library / "library") == []


def test_the_command_indexes_both_folders_and_refuses_to_compare_nothing(command, library):
    new, old = save(photo(1), library / "new" / "a.jpg").parent, save(photo(1), library / "old" / "a.jpg").parent
    command("index", new)
    assert "holds nothing in" in command("duplicates", "--against", old)[2]
    assert "identical: 2 files" in command("duplicates", "--in", new, "--against", old)[1]
    status, _, warning = command("duplicates", "--within", new, "--against", library)
    assert (status, "no pictures outside" in warning) == (1, True)


def test_kind_picks_groups_and_identical_files_show_even_beside_a_copy(command, library):
    shutil.copyfile(save(photo(1), library / "a.jpg"), library / "b.jpg")
    save(scaled(photo(1), 0.5), library / "c.jpg")
    for kind, files in (("identical", 2), ("copy", 3)):
        (group,) = json.loads(command("duplicates", "--in", library, "--kind", kind, "--json")[1])
        assert (group["kind"], len(group["paths"])) == (kind, files)


def test_offline_files_are_grouped_with_progress(index, library):
    before, stages = groups_of(index, library, a=photo(1), b=scaled(photo(1), 0.5)), []
    library.rename(library.with_name("unplugged"))
    assert names(index.duplicates(progress=stages.append)) == before == [["a", "b"]]
    assert stages[-1].done == stages[-1].total > 0


def test_without_keypoints_equal_pixels_are_still_grouped(command, library):
    for name in ("a.png", "b.bmp"):
        save(photo(1), library / name)
    save(photo(2), library / "c.png")
    command("index", library, "--no-keypoints")
    _, output, warning = command("duplicates", "--json")
    assert [(group["kind"], len(group["paths"])) for group in json.loads(output)] == [("copy", 2)]
    assert "lookalike index --keypoints" in warning


@pytest.mark.slow
def test_a_crowd_of_copies_costs_few_checks_each(index, library, monkeypatch):
    checks, find_copy = [], thumbnails.find_copy
    monkeypatch.setattr(thumbnails, "find_copy", lambda *pair: checks.append(1) or find_copy(*pair))
    copies = {f"{number}": scaled(photo(1), 0.4 + number / 200) for number in range(120)}
    (group,) = groups_of(index, library, **copies)
    assert len(group) == len(copies)
    assert len(checks) < 8 * len(copies)


@pytest.mark.parametrize("score", [-0.1, 2, float("nan"), "high"])
def test_a_bad_min_score_is_refused(index, score):
    with pytest.raises(ArgumentError, match="min_score"):
        index.duplicates(min_score=score)


def test_second_shots_from_a_camera_are_no_copies_without_their_exif(tmp_path):
    scenes = [picture_set("holidays") / name for name in ("1124", "1226", "1264", "1230", "1286", "1102")]
    with Index(tmp_path / "index") as index:
        assert index.add(*scenes).added > 12
        assert index.duplicates() == []


def test_an_incremental_call_gives_what_a_fresh_one_does_and_reads_only_what_changed(untidy, library, monkeypatch):
    def fresh():
        with Index(untidy.path) as other:
            return other.duplicates(similar=True)

    save(photo(3).crop((30, 20, 400, 300)), library / "c-cut.jpg")
    changes = [
        lambda: save(photo(3), library / "c.jpg"),
        lambda: (library / "b.jpg").rename(library / "renamed.jpg"),
        lambda: save(photo(4), library / "trip" / "a.jpg"),
    ]
    for change in (lambda: None, *changes):
        change()
        untidy.add()
        assert untidy.duplicates(similar=True, incremental=True) == (expected := fresh())
    for name in ("file_states.hash_file", "contents.inverted_file.vote"):
        monkeypatch.setattr(f"lookalike.duplicates.candidates.{name}", None)
    assert (untidy.duplicates(similar=True, incremental=True), len(expected)) == (expected, 2)
