"""More pixels, more bytes and a commoner format prove nothing."""

import io

import cv2
import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
import pytest
from edits import photo, save, scaled
from PIL import Image, ImageDraw, ImageFilter
from PIL.ExifTags import Base


def advice(index, library, **options):
    index.add(library)
    return [(file.path.stem, file.spare) for group in index.duplicates(**options) for file in group.files]


def reason(index):
    return index.duplicates()[0].files[1].reason


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("jxl", {"lossless": True}), ("avif", {"quality": 100, "subsampling": "4:4:4"}), ("webp", {"lossless": True})],
)
def test_a_master_leads_its_export(index, library, suffix, options):
    save(photo(1), library / f"master.{suffix}", **options)
    save(photo(1), library / "export.jpg", quality=95)
    assert advice(index, library)[0] == ("master", False)


def test_a_heic_is_never_spare_beside_a_jpeg(index, library):
    pillow_heif.from_pillow(photo(1)).save(library / "phone.heic", quality=50)
    save(photo(1), library / "export.jpg", quality=98)
    assert ("phone", False) in advice(index, library)


@pytest.mark.parametrize("suffix", ["png", "tif", "ppm"])
def test_sixteen_bits_lead_eight(index, library, suffix):
    cv2.imwrite(str(library / f"deep.{suffix}"), np.asarray(photo(1))[..., ::-1].astype(np.uint16) * 257)
    save(photo(1), library / "a.png")
    assert advice(index, library) == [("deep", False), ("a", True)]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize(("method", "quality"), [(Image.BICUBIC, None), (Image.NEAREST, None), (Image.LANCZOS, 70)])
def test_an_original_is_not_spare_beside_an_enlargement_of_it_or_of_its_copy(index, library, suffix, method, quality):
    source = save(photo(1), library / "original.jpg")
    if quality:
        Image.open(source).save(source := io.BytesIO(), "JPEG", quality=quality)
    save(Image.open(source).resize((770, 560), method), library / f"large.{suffix}")
    assert ("original", False) in advice(index, library)


@pytest.mark.parametrize("quality", [60, 90, 98])
@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_saving_again_is_proven_at_any_quality_and_orientation(index, library, quality, orientation):
    tags = Image.Exif()
    tags[Base.Orientation] = orientation
    original = save(photo(1).crop((0, 0, 437, 315)), library / "z.jpg", exif=tags)
    save(Image.open(original), library / "a.jpg", quality=quality, exif=tags)
    assert advice(index, library) == [("z", False), ("a", True)]


def test_a_parent_leads_a_child_that_comes_close_to_their_grandparent(index, library):
    photo(1).save(download := io.BytesIO(), "JPEG", quality=80)
    save(Image.open(save(Image.open(download), library / "z.jpg", quality=95)), library / "a.jpg", quality=80)
    assert advice(index, library) == [("z", False), ("a", True)]


def test_a_fatter_file_that_was_crushed_on_its_way_holds_nothing(index, library):
    Image.open(save(photo(1), library / "z.jpg", quality=85)).save(crushed := io.BytesIO(), "JPEG", quality=50)
    save(Image.open(crushed), library / "a.jpg", quality=98)
    assert advice(index, library) == [("z", False), ("a", False)]


@pytest.mark.parametrize("scale", [1, 0.7])
def test_a_faint_blur_of_a_few_pixels_is_an_edit(index, library, scale):
    edited, spot = Image.open(save(photo(1), library / "a.jpg")).copy(), (200, 100, 216, 116)
    edited.paste(edited.crop(spot).filter(ImageFilter.GaussianBlur(1.5)), spot)
    save(scaled(edited, scale), library / "b.jpg")
    assert not any(spare for _, spare in advice(index, library))


def test_a_speck_in_the_last_columns_is_an_edit(index, library):
    edited = scaled(Image.open(save(photo(1), library / "a.jpg")), 0.65)
    ImageDraw.Draw(edited).rectangle((edited.width - 4, 9, edited.width - 2, 11), "white")
    save(edited, library / "b.jpg")
    assert not any(spare for _, spare in advice(index, library))


def test_other_writing_is_an_edit_although_nothing_else_in_the_picture_is_as_sharp(index, library):
    for name, text, scale in (("a", "when risks results train", 1), ("b", "plans august costs again", 0.62)):
        image = photo(1).filter(ImageFilter.GaussianBlur(0.5))
        ImageDraw.Draw(image).text((220, 280), text, "white", anchor="mm", font_size=16, stroke_width=2, stroke_fill=0)
        save(scaled(image, scale), library / f"{name}.jpg", quality=80)
    assert not any(spare for _, spare in advice(index, library))


@pytest.mark.parametrize("place", [0.3, 0.5, 0.7, 0.9])
def test_neither_of_two_twins_with_a_flipped_bit_is_spare(index, library, place):
    data = bytearray(save(photo(1), library / "sound.jpg").read_bytes())
    data[int(len(data) * place)] ^= 4
    (library / "rotted.jpg").write_bytes(data)
    assert sorted(advice(index, library)) == [("rotted", False), ("sound", False)]
    assert "damaged" in reason(index)


@pytest.mark.parametrize("end", [-3000, None])
def test_a_jpeg_with_a_hole_is_named_as_damaged_and_follows_the_whole_one(index, library, end):
    data = bytearray(save(photo(1), library / "whole.jpg").read_bytes())
    data[-4000:end] = bytes(len(data[-4000:end]))
    (library / "holed.jpg").write_bytes(data)
    report = index.add(library)
    assert [(path.stem, "damaged" in why) for path, why in report.partial + report.skipped] == [("holed", True)]
    assert report.skipped or advice(index, library) == [("whole", False), ("holed", False)]
    assert report.skipped or reason(index).startswith("it is damaged")


def test_a_file_with_errors_that_hardly_show_follows_a_small_sound_copy(index, library):
    data = save(photo(1), library / "large.jpg").read_bytes()
    save(scaled(Image.open(library / "large.jpg"), 0.3), library / "small.jpg")
    (library / "large.jpg").write_bytes(data[:-8] + data[-2:])
    assert advice(index, library) == [("small", False), ("large", False)]
    assert reason(index).startswith("it is damaged")


def test_what_follows_the_last_scan_does_not_keep_a_jpeg_from_being_read(index, library):
    data = save(photo(1), library / "a.jpg").read_bytes()
    for name, tail in {"b": b"\xff\x9a" + bytes(30) + b"\xff\xd9", "c": b"\xff\xd9" + bytes(999)}.items():
        (library / f"{name}.jpg").write_bytes(data[:-2] + tail)
    report = index.add(library)
    assert (report.added, report.skipped, report.partial) == (3, [], [])
    assert [file.relation for file in index.duplicates()[0].files] == ["first", "same-pixels", "same-pixels"]


def test_colours_under_transparency_count(index, library):
    cut_out = photo(1).convert("RGBA")
    cut_out.putalpha(Image.fromarray(np.pad(np.full((220, 340), 255, np.uint8), 50)))
    save(cut_out, library / "hidden.png")
    save(Image.composite(cut_out, Image.new("RGBA", cut_out.size), cut_out), library / "cleared.png")
    assert advice(index, library) == [("hidden", False), ("cleared", True)]
