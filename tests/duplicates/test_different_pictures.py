"""Pictures that look alike and are no copies: those that the originals tell apart, bursts, and the user's word."""

import shutil

import numpy as np
import pytest
from edits import photo, save, scaled, second_shot
from PIL import Image, ImageDraw, ImageFilter
from PIL.ExifTags import IFD, Base

from lookalike import ArgumentError, Index, PictureError


def groups(index, library, **options):
    index.add(library)
    return [(group.kind, *(path.stem for path in group.paths)) for group in index.duplicates(**options)]


def slide(title):
    image = scaled(photo(1), 2)
    ImageDraw.Draw(image).rectangle((0, 40, 880, 100), "navy")
    ImageDraw.Draw(image).text((50, 55), f"Results of {title}", "white", font_size=26)
    return image


def form(total):
    image = Image.new("RGB", (700, 900), "white")
    for row, text in enumerate(["INVOICE", "Paper 12.00", "Ink 30.50", f"Total {total}"]):
        ImageDraw.Draw(image).rectangle((60, 200 + 60 * row, 640, 260 + 60 * row), outline="black", width=2)
        ImageDraw.Draw(image).text((80, 220 + 60 * row), text, "black", font_size=20)
    return image


def product(colour):
    image = photo(1).copy()
    ImageDraw.Draw(image).ellipse((180, 120, 250, 190), colour)
    return image


@pytest.mark.parametrize(
    ("draw", "first", "second"), [(slide, "March", "April"), (form, 43.5, 48.5), (product, "#c44", "#286")]
)
def test_a_word_a_digit_or_a_colour_makes_another_picture_at_any_size(index, library, draw, first, second):
    save(draw(first), library / "a.jpg")
    save(scaled(draw(second), 0.8), library / "b.jpg", quality=80)
    save(scaled(draw(first), 0.8), library / "c.jpg", quality=80)
    assert groups(index, library) == [("copy", "a", "c")]


@pytest.mark.parametrize("suffix", ["gif", "tiff", "webp"])
def test_every_page_counts(index, library, suffix):
    pages = [scaled(photo(seed), 0.5) for seed in (1, 2, 3)]
    for name, rest in {"a": pages[1:2], "b": pages[2:], "still": []}.items():
        pages[0].save(library / f"{name}.{suffix}", save_all=True, append_images=rest)
    (library / f"c.{suffix}").write_bytes((library / f"a.{suffix}").read_bytes() + bytes(2))
    assert [sorted(group) for group in groups(index, library)] == [["a", "c", "copy"]]


def test_a_corrected_clock_makes_no_other_picture(index, library):
    for name, hour in (("a", 10), ("b", 12)):
        tags = Image.Exif()
        tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2021:07:04 {hour}:15:30"
        save(photo(1), library / f"{name}.jpg", exif=tags)
    assert [sorted(group) for group in groups(index, library)] == [["a", "b", "copy"]]


def test_two_exposures_in_one_second_differ_by_their_noise(index, library):
    tags = Image.Exif()
    tags[Base.Model] = "Model 1"
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2021:07:04 10:15:30"
    for seed in (1, 2):
        noisy = photo(1) + np.random.default_rng(seed).normal(0, 3, (320, 440, 1))
        save(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), library / f"{seed}.jpg", quality=95, exif=tags)
    assert groups(index, library) == []


def test_plain_colours_differ_although_their_rows_are_equal(tmp_path, library):
    for colour in ("red", "blue"):
        save(Image.new("RGB", (200, 100), colour), library / f"{colour}.png")
    with Index(tmp_path / "sift", method="sift", keypoints=False) as index:
        assert groups(index, library) == []


def test_retakes_are_similar_with_the_sharpest_first_and_none_spare(index, command, library):
    save(second_shot(photo(1)).filter(ImageFilter.GaussianBlur(1)), library / "a.jpg")
    save(scaled(Image.open(save(photo(1), library / "b.jpg")), 0.6), library / "c.jpg")
    save(photo(2), library / "d.jpg")
    assert groups(index, library) == [("copy", "b", "c")]
    assert groups(index, library, similar=True) == [("copy", "b", "c"), ("similar", "b", "a")]
    retake = index.duplicates(similar=True)[1].files[1]
    assert (retake.relation, retake.spare) == ("similar", False)
    assert command("duplicates", "--kind", "similar")[1].startswith("similar: 2 files")


def test_what_is_kept_apart_stays_so_under_other_names_and_in_a_new_index(untidy, library, tmp_path):
    untidy.keep_apart(library / "b.jpg", library / "trip" / "day" / "b.jpg")
    shutil.move(library / "trip" / "day" / "b.jpg", library / "small.jpg")
    with Index(tmp_path / "rebuilt") as rebuilt:
        assert not any({"b", "small"} <= set(group) for group in groups(rebuilt, library, similar=True))
        rebuilt.keep_apart(library / "b.jpg", library / "small.jpg", undo=True)
        assert any({"b", "small"} <= set(group) for group in groups(rebuilt, library))


def test_identical_files_can_be_kept_apart_too(untidy, command, library):
    assert command("keep-apart", library / "a.jpg", library / "trip" / "a.jpg")[1] == "2 files kept apart\n"
    assert [move.source.name for move in untidy.tidy().moves] == ["b.jpg"]


def test_keeping_apart_takes_two_files_that_exist(untidy, library):
    with pytest.raises(ArgumentError, match="from 2 to"):
        untidy.keep_apart(library / "a.jpg", library / "a.jpg")
    with pytest.raises(PictureError, match="typo"):
        untidy.keep_apart(library / "a.jpg", library / "typo.jpg")
