"""What we do not know counts: inside a file, in the file system, and in the files that belong to it."""

import io
import json
import shutil
import struct
import tempfile
import zlib
from pathlib import Path

import pytest
from edits import photo, save, scaled
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base
from samples import tag, tree, xmp

from lookalike import Index

WORDS = st.text("abcdefghijklmnopqrstuvwxyz", min_size=5, max_size=9)


def moved(index, library, **options):
    """The plan, which must be just the files that are called spare, and their companions."""
    index.add(library)
    spare = {file.path for group in index.duplicates(**options) for file in group.files if file.spare}
    sources = [move.source for move in index.tidy(**options).moves]
    assert spare == {path for path in sources if path.suffix.lower() in (".jpg", ".png", ".webp")}
    return sorted(path.relative_to(library).as_posix() for path in sources)


def encoded(image, kind, **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


@st.composite
def additions(draw):
    """For a picture, the files of a copy of it with something of its own."""
    word, payload = draw(WORDS), b"\1" + draw(st.binary(min_size=1, max_size=300)) + b"\1"
    kind = draw(st.sampled_from(["segment", "chunk", "riff", "tag", "property", "trailer", "companion"]))
    marker, number = draw(st.integers(0xE0, 0xEF)), draw(st.integers(0xB000, 0xBFFF))
    directory, as_elements = draw(st.sampled_from([None, IFD.Exif, IFD.GPSInfo])), draw(st.booleans())
    container = draw(st.sampled_from(["JPEG", "PNG", "WEBP"]))

    def files(image):
        if kind == "segment":
            data = encoded(image, "JPEG")
            return {"b.jpg": data[:2] + struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload + data[2:]}
        if kind == "chunk":
            data, chunk = encoded(image, "PNG"), word[:2].encode() + b"Xx" + payload
            chunk = struct.pack(">I", len(payload)) + chunk + struct.pack(">I", zlib.crc32(chunk))
            return {"b.png": data[:-12] + chunk + data[-12:]}
        if kind == "riff":
            data = encoded(image, "WEBP", xmp=xmp(CreatorTool="x"))[8:] + word[:4].encode()
            data += struct.pack("<I", len(payload)) + payload + bytes(len(payload) % 2)
            return {"b.webp": b"RIFF" + struct.pack("<I", len(data)) + data}
        if kind == "tag":
            tags = Image.Exif()
            (tags.get_ifd(directory) if directory else tags)[number] = payload
            return {"b.jpg": encoded(image, container, exif=tags.tobytes())}
        if kind == "property":
            return {"b.jpg": encoded(image, "JPEG", xmp=xmp(f"urn:{word}", word[:4] + "p", as_elements, **{word: 1}))}
        if kind == "trailer":
            return {"b.jpg": encoded(image, container) + payload}
        return {"b.jpg": encoded(image, "JPEG"), f"b.{word}": payload}

    return files


@settings(max_examples=25)
@given(st.integers(1, 4), st.sampled_from([0.5, 0.75, 1]), additions())
def test_a_copy_with_anything_added_is_never_spare(seed, scale, files):
    with tempfile.TemporaryDirectory() as scratch, Index(Path(scratch, "index")) as index:
        library = Path(scratch).resolve() / "library"
        copy = scaled(Image.open(save(photo(seed), library / "first" / "a.jpg", quality=95)), scale)
        for name, data in files(copy).items():
            (library / name).write_bytes(data)
        save(scaled(Image.open(library / "first" / "a.jpg"), 0.4), library / "plain.jpg")
        plan = moved(index, library)
        assert "plain.jpg" in plan
        assert not [name for name in plan if name.startswith("b.")]


@pytest.mark.parametrize("kind", ["jpg", "png", "webp"])
def test_bookkeeping_and_what_the_original_has_too_hold_nothing_back(index, library, kind):
    tags = Image.Exif()
    tags.get_ifd(IFD.Exif).update({Base.DateTimeOriginal: "2021:07:04 10:15:30", Base.MakerNote: b"\1\2\3\4\5"})
    original = Image.open(save(photo(1), library / "a.jpg", exif=tags, xmp=xmp(Rating=5, Label="red")))
    tags.update({Base.Software: "Shrinker", Base.DateTime: "2024:01:01 00:00:00", Base.XResolution: 300})
    packet = xmp(prefix="xap", as_elements=True, Rating=5, CreatorTool="Shrinker")
    save(scaled(original, 0.6), library / f"b.{kind}", exif=tags, xmp=packet, comment="Lavc61.3.100")
    assert moved(index, library) == [f"b.{kind}"]


def test_extended_attributes_count_unless_they_are_the_systems(index, library):
    for name in "abcd":
        save(photo(1), library / f"{name}.jpg")
    tag(library / "a.jpg", b"harbour")
    tag(library / "b.jpg", b"harbour")
    tag(library / "c.jpg", b"wedding")
    tag(library / "d.jpg", b"1", "user.com.dropbox.attrs")
    assert moved(index, library) == ["b.jpg", "d.jpg"]


LONG = "Screenshot_2021-07-04-10-15-30-123_com.example.chat"
COMPANIONS = [
    ("x.jpg", "X.NEVER-SEEN"),
    ("x.jpg", "x.jgw"),
    ("x.jpg", "x_01.jpg.xmp"),
    ("10.11.12(1).jpg", "10.11.12.jpg(1).json"),
    ("x(2).jpg", "x.jpg.supplemental-meta(2).json"),
    ("x-bearbeitet.jpg", "x.jpg.json"),
    (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
    ("IMG_E1234.JPG", "IMG_1234.AAE"),
    ("IMG_1234.JPG", "IMG_O1234.AAE"),
    ("images/train/x.jpg", "labels/train/x.txt"),
    ("scans/2020/x.jpg", "texts/2020/x.ocr"),
    ("x.jpg", ".comments/x.jpg.xml"),
]


@pytest.mark.parametrize(("picture", "companion"), COMPANIONS)
def test_a_companion_holds_a_copy_back_and_travels_once_the_kept_one_has_it_too(index, library, picture, companion):
    save(scaled(Image.open(save(photo(1), library / "kept" / picture)), 0.6), library / "other" / picture)
    for folder, plan in (("other", []), ("kept", sorted([f"other/{companion}", f"other/{picture}"]))):
        (library / folder / companion).parent.mkdir(parents=True, exist_ok=True)
        (library / folder / companion).write_bytes(b"what only this file says")
        index.add(library)
        assert sorted(move.source.relative_to(library).as_posix() for move in index.tidy().moves) == plan


@pytest.mark.parametrize("other", ["x.png.xmp", "x2.xmp", "x.jpg(1).json", "../2020/x.xmp"])
def test_another_pictures_companion_holds_nothing_back(index, library, other):
    save(scaled(Image.open(save(photo(1), library / "a.jpg")), 0.6), library / "2019" / "x.jpg")
    save(photo(2), library / "2019" / "x.png")
    save(photo(3), library / "2020" / "x.jpg")
    (library / "2019" / other).write_bytes(b"five stars")
    assert moved(index, library) == ["2019/x.jpg"]


@pytest.mark.parametrize(
    ("listing", "text"),
    [
        ("annotations/instances.json", json.dumps({"images": [{"id": 1, "file_name": "café 1.jpg"}]})),
        ("labels.csv", "id;path;label\r\n1;train\\café 1.jpg;cat\r\n"),
        ("train/list.txt", "0 café 1.jpg 12 13\n"),
    ],
)
def test_a_listing_that_names_a_copy_holds_it_back(index, library, listing, text):
    save(scaled(Image.open(save(photo(1), library / "a.jpg")), 0.6), library / "train" / "café 1.jpg")
    (library / listing).parent.mkdir(exist_ok=True)
    (library / listing).write_text(text, "utf-8")
    assert moved(index, library) == []
    assert Path(listing).name in index.tidy().left[0].reason


def test_pictures_and_their_masks_stay_together(index, library):
    for name, seed, mask in (("a", 1, 3), ("b", 1, 4), ("c", 2, 4)):
        save(photo(seed), library / "JPEGImages" / f"{name}.jpg")
        save(photo(mask), library / "SegmentationClass" / f"{name}.png")
    assert moved(index, library) == []
    assert [reason for _, reason in index.tidy().left][1] == "it is the mask of c.jpg"


def test_a_saved_plan_is_no_listing_and_nothing_moves_beyond_it(untidy, command, library, tmp_path):
    for name, arguments in {"plan.json": ["tidy"], "groups.json": ["duplicates"]}.items():
        (library / name).write_text(command(*arguments, "--json")[1], "utf-8")
        for suffix, flags in {".csv": ["--csv"], ".txt": []}.items():
            (library / name).with_suffix(suffix).write_text(command(*arguments, *flags)[1], "utf-8")
    shutil.copyfile(library / "a.jpg", library / "a copy.jpg")
    arguments = "tidy", "--in", library, "--move-to", tmp_path / "spare", "--apply", "--only"
    assert "is not a plan" in command(*arguments, library / "groups.json")[2]
    assert command(*arguments, library / "plan.json")[0] == 0
    assert sorted(tree(tmp_path / "spare")) == ["trip/a.jpg", "trip/day/b.jpg"]


def test_an_identical_copy_of_an_edit_is_held_by_that_edit(untidy, library, tmp_path):
    shutil.copyfile(library / "b-cut.jpg", library / "trip" / "cut.jpg")
    assert "trip/cut.jpg" in moved(untidy, library)
    assert "b-cut.jpg" in moved(untidy, library, against=library / "trip")

    def meddle(progress):
        if (progress.stage, progress.done) == ("moving", 0):
            (library / "b-cut.jpg").unlink()

    assert [path.name for path, _ in untidy.tidy(move_to=tmp_path / "spare", apply=True, progress=meddle).failed] == [
        "cut.jpg"
    ]


def test_a_smaller_copy_of_an_edit_is_held_by_that_edit_for_new_too(untidy, library, tmp_path):
    save(scaled(Image.open(library / "b-cut.jpg"), 0.9), tmp_path / "card" / "cut.jpg")
    assert untidy.new(tmp_path / "card", against=library) == []
    shutil.move(tmp_path / "card" / "cut.jpg", library)
    assert "cut.jpg" in moved(untidy, library)


def test_a_file_that_is_named_as_preferred_is_not_spare(untidy, library):
    assert moved(untidy, library, prefer=library / "trip" / "day" / "b.jpg") == ["trip/a.jpg"]


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (["2019/1", "Camera/2", "Camera/3", "Camera/4", "Phone/5"], ["Disk/2019/1", "Disk/Camera/2", "Disk/Phone/5"]),
        (["Photos/1", "Photos/a/b/c/2", "Photos/3 (1)"], ["Backup/x/1", "Backup/x/2", "Backup/x/3", "Backup/x/4"]),
        (["M/a/1", "M/z/2", "M/z/3"], ["A/1", "Z/2"]),
    ],
)
def test_ties_leave_one_tree_whole(index, library, own, other):
    for name in own + other:
        save(photo(int(Path(name).name[0])), library / f"{name}.jpg")
    shared = {Path(name).name[0] for name in own}
    assert moved(index, library) == sorted(f"{name}.jpg" for name in other if name[-1] in shared)
