"""Which file leads, and which may go."""

import json
import shutil

import numpy as np
import pytest
from edits import EDITS, photo, save, scaled
from PIL import Image, ImageDraw, ImageEnhance, PngImagePlugin
from PIL.ExifTags import IFD, Base
from samples import ADOBE_RGB, needs_links, picture_set, xmp

from lookalike import Index, decode
from lookalike.duplicates.compare import originals


def advice(index, folder, **options):
    """For each grouped file in turn: its name, its relation, and whether it is spare."""
    index.add(folder)
    files = (file for group in index.duplicates(**options) for file in group.files)
    return [(file.path.relative_to(folder).as_posix(), file.relation, file.spare) for file in files]


def exif(when="2021:07:04 10:15:30", place=None):
    tags = Image.Exif()
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = when
    if place:
        tags.get_ifd(IFD.GPSInfo).update({1: "N", 2: (51.0, 45.0, place), 3: "W", 4: (1.0, 15.0, 0.0)})
    return tags


def append(path, data):
    path.write_bytes(path.read_bytes() + data)


def test_copies_with_nothing_of_their_own_are_spare(index, library):
    original = Image.open(save(photo(1), library / "x.jpg"))
    shutil.copyfile(library / "x.jpg", library / "Copy of x.jpg")
    save(original, library / "a.png")
    save(scaled(original, 0.75), library / "b.jpg", quality=95)
    save(original, library / "c.jpg", quality=40)
    save(EDITS["darker"](original), library / "d.jpg")
    first, *rest = advice(index, library)
    assert first == ("x.jpg", "first", False)
    assert sorted(rest) == [
        ("Copy of x.jpg", "identical", True),
        ("a.png", "same-pixels", True),
        ("b.jpg", "reduced", True),
        ("c.jpg", "reduced", True),
        ("d.jpg", "edited", False),
    ]
    assert all(file.reason for file in index.duplicates()[0].files)


def test_a_smaller_copy_is_spare_whether_it_kept_dropped_or_applied_the_profile(index, library):
    original = save(ImageEnhance.Color(photo(1)).enhance(0.4), library / "x.jpg", icc_profile=ADOBE_RGB)
    save(scaled(Image.open(original), 0.6), library / "dropped.jpg")
    save(scaled(Image.open(original), 0.7), library / "kept.jpg", icc_profile=ADOBE_RGB)
    save(scaled(Image.fromarray(decode(original).pixels), 0.8), library / "applied.jpg")
    assert [spare for *_, spare in advice(index, library)] == [False, True, True, True]


def with_text(image, path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Description", "our first day")
    save(image, path, format="PNG", pnginfo=text)


def with_depth(image, path):
    Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257).save(path, "PNG")


HOLDERS = {
    "a place": lambda image, path: save(image, path, exif=exif(place=7.0)),
    "a date": lambda image, path: save(image, path, exif=exif("2021:07:04 12:15:30")),
    "a caption": with_text,
    "a rating": lambda image, path: save(image, path, xmp=xmp(Rating=5)),
    "a motion clip": lambda image, path: append(save(image, path), b"\0\0\0\x18ftypmp42" + bytes(range(1, 200))),
    "a gain map": lambda image, path: append(save(image, path), b"\xff\xd8\xff\xe1 hdrgm:Version \xff\xd9"),
    "a colour profile": lambda image, path: save(image, path, icc_profile=ADOBE_RGB),
    "greater colour depth": with_depth,
}


@pytest.mark.parametrize("what", HOLDERS)
def test_a_lesser_copy_that_holds_something_of_its_own_is_not_spare_and_says_what(index, library, what):
    grey = photo(1).convert("L").convert("RGB")
    HOLDERS[what](scaled(Image.open(save(grey, library / "b.jpg", exif=exif())), 0.7), library / "a.jpg")
    assert advice(index, library) == [("b.jpg", "first", False), ("a.jpg", "reduced", False)]
    assert what in index.duplicates()[0].files[1].reason


@pytest.mark.parametrize("what", ["a place", "a motion clip", "a gain map"])
def test_of_equal_pixels_the_file_that_holds_more_leads(index, library, what):
    save(photo(1), library / "a.jpg")
    HOLDERS[what](photo(1), library / "b.jpg")
    assert advice(index, library) == [("b.jpg", "first", False), ("a.jpg", "same-pixels", True)]


def test_what_phones_write_is_not_lost_to_an_export(index, library):
    sources = [library / name for name in ("gain-map.jpg", "motion-photo.heic")]
    for path in sources:
        shutil.copyfile(picture_set("formats") / "phone" / path.name, path)

        save(Image.fromarray(decode(path, 9999).pixels), library / f"0-{path.stem}.jpg", quality=97)
    index.add(library)
    assert sorted(group.paths[0] for group in index.duplicates()) == sources


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_a_retouched_speck_is_never_spare(index, library, suffix):
    retouched = Image.open(save(photo(1), library / f"a.{suffix}")).copy()
    level = retouched.convert("L").getpixel((202, 102))
    ImageDraw.Draw(retouched).ellipse((200, 100, 205, 105), ((level + 128) % 256,) * 3)
    save(scaled(retouched, 0.8), library / f"b.{suffix}")
    assert [spare for *_, spare in advice(index, library) if spare] == []


@pytest.mark.parametrize("enhancer", [ImageEnhance.Brightness, ImageEnhance.Color, ImageEnhance.Contrast])
def test_a_slight_edit_is_not_spare_and_its_name_keeps_it_from_leading(index, library, enhancer):
    save(enhancer(Image.open(save(photo(1), library / "x.jpg"))).enhance(1.08), library / "x-edited.jpg", quality=97)
    assert advice(index, library) == [("x.jpg", "first", False), ("x-edited.jpg", "edited", False)]


@pytest.mark.parametrize(
    ("names", "first"),
    [(("x", "Kopie von x"), "x"), (("x", "x - Kopie"), "x"), (("x", "x(1)"), "x"), (("045", "5"), "045")],
)
def test_among_equal_files_one_whose_name_adds_words_to_the_other_s_does_not_lead(index, library, names, first):
    for name in names:
        save(photo(1), library / f"{name}.jpg")
    assert advice(index, library)[0][0] == f"{first}.jpg"


def test_a_preferred_folder_wins_only_among_equals(index, library):
    save(scaled(photo(2), 0.6), library / "z" / "2.jpg")
    shutil.copyfile(save(photo(1), library / "a" / "1.jpg"), library / "z" / "1.jpg")
    save(photo(2), library / "a" / "2.jpg")
    firsts = [name for name, relation, _ in advice(index, library, prefer=library / "z") if relation == "first"]
    assert firsts == ["a/2.jpg", "z/1.jpg"]


def test_beside_against_a_better_file_is_called_so(index, library):
    save(scaled(Image.open(save(photo(1), library / "new" / "a.jpg")), 0.6), library / "old" / "a.jpg")
    assert advice(index, library, against=library / "old")[1] == ("new/a.jpg", "better", False)


@needs_links
def test_neither_a_link_nor_its_target_is_spare(index, library):
    shutil.copyfile(save(photo(1), library / "b.jpg"), library / "c.jpg")
    (library / "a.jpg").symlink_to(library / "c.jpg")
    assert advice(index, library) == [(f"{n}.jpg", "identical" if n != "b" else "first", False) for n in "bca"]


def test_a_deleted_or_changed_file_is_in_no_group(untidy, library):
    (library / "b.jpg").unlink()
    save(photo(3), library / "a.jpg")
    assert {path.name for group in untidy.duplicates() for path in group.paths} <= {"b-cut.jpg", "b.jpg"}
    assert library / "b.jpg" not in [path for group in untidy.duplicates() for path in group.paths]


def test_an_offline_file_stays_but_does_not_lead_and_nothing_is_spare(index, command, library):
    drive = save(photo(1), library / "drive" / "a.jpg").parent
    index.add(drive, save(scaled(photo(1), 0.6), library / "disk" / "a.jpg").parent)
    drive.rename(drive.with_name("unplugged"))
    (group,) = json.loads(command("duplicates", "--json")[1])
    assert [(file["offline"], file["relation"], file["spare"]) for file in group["files"]] == [
        (False, "first", False),
        (True, "better", False),
    ]


@pytest.fixture
def decoded(monkeypatch):
    paths, read = [], originals.read_frames
    monkeypatch.setattr(
        originals, "read_frames", lambda file, path, *rest: paths.append(path) or read(file, path, *rest)
    )
    return paths


def test_without_confirming_no_original_is_decoded_and_nothing_is_spare(untidy, decoded):
    files = [file for group in untidy.duplicates(confirm=False) for file in group.files]
    assert (len(files), any(file.spare for file in files), decoded) == (5, False, [])


def test_a_second_run_decodes_nothing_and_a_damaged_record_is_made_again(untidy, library, decoded):
    first = advice(untidy, library)
    decoded.clear()
    with Index(untidy.path) as again:
        assert (advice(again, library), decoded) == (first, [])
    record = untidy.path / "findings.sqlite"
    for damage in (record.read_bytes().replace(b'"is_derived":false', b'"is_derived":true '), b"no database" * 100):
        record.write_bytes(damage)
        decoded.clear()
        assert advice(untidy, library) == first
        assert decoded
