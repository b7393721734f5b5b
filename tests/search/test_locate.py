import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from edits import EDITS, SIZE, arrow, captioned, photo, save, scaled, screenshot, second_shot
from PIL import Image, ImageDraw, ImageOps

import lookalike
from lookalike import Index, PictureError
from lookalike.matching.localisation import chance_factor


@pytest.fixture(scope="module")
def sixteen(tmp_path_factory):
    root = tmp_path_factory.mktemp("sixteen").resolve()
    paths = [save(photo(seed), root / "photos" / f"{seed:02}.jpg") for seed in range(16)]
    with Index(root / "index") as index:
        index.add(root / "photos")
        yield index, paths


def found(matches):
    return [(match.path, match.kind) for match in matches]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_finds_its_source_and_nothing_else(sixteen, edit):
    index, paths = sixteen
    assert found(index.locate(EDITS[edit](photo(3)))) == [(paths[3], "copy")]


@pytest.mark.parametrize("change", [lambda crop: crop, ImageOps.mirror, lambda crop: scaled(crop, 1.5)])
def test_a_small_crop_is_boxed(sixteen, change):
    index, paths = sixteen
    (match,) = index.locate(change(photo(5).crop((200, 90, 340, 195))))
    assert (match.path, match.kind) == (paths[5], "copy")
    assert match.box == pytest.approx((200, 90, 140, 105), abs=2)


def test_a_box_is_in_pixels_of_the_upright_original(index, library):
    exif = Image.Exif()
    exif[0x0112] = 6
    large = scaled(photo(1), 4)
    save(large.rotate(90, expand=True), library / "sideways.jpg", exif=exif)
    index.add(library)
    assert index.locate(large.crop((800, 400, 1500, 1000)))[0].box == pytest.approx((800, 400, 700, 600), abs=6)


def test_a_region_asks_with_a_part(sixteen):
    index, paths = sixteen
    (match,) = index.locate(paths[2], region=(40, 60, 200, 150))
    assert match.path == paths[2]
    assert match.box == pytest.approx((40, 60, 200, 150), abs=2)


def test_a_region_of_an_indexed_picture_finds_it_however_plain(index, library):
    path = save(ImageOps.expand(photo(1), 80, "white"), library / "a.jpg")
    index.add(library)
    for query in (path, path.read_bytes(), index.entry(path)):
        (match,) = index.locate(query, region=(-5, 2, 40, 12))
        assert (match.path, match.kind, match.box) == (path, "copy", (0, 2, 35, 12))


def covered(image):
    image = image.copy()
    image.paste(photo(99).crop((0, 0, 240, 200)), (150, 40))
    return image


ALTERATIONS = {
    "wide": lambda image: image.resize((800, 260)),
    "tall": lambda image: image.resize((240, 420)),
    "skewed": lambda image: image.transform((570, 320), Image.Transform.AFFINE, (1, 0.4, -128, 0, 1, 0), 3),
    "keystoned": lambda image: image.transform(
        SIZE, Image.Transform.PERSPECTIVE, (1.3, 0.2, -50, 0, 1.4, -20, 0, 9e-4), 3
    ),
    "covered": covered,
}


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_a_stretched_skewed_or_covered_picture_is_a_copy(sixteen, alteration):
    index, paths = sixteen
    assert found(index.locate(ALTERATIONS[alteration](photo(4)))) == [(paths[4], "copy")]


def test_the_whole_ranks_above_another_crop_unless_that_is_the_query(index, library):
    whole, part = save(photo(1), library / "b.jpg"), save(photo(1).crop((60, 40, 340, 260)), library / "a.jpg")
    index.add(library)
    assert [match.path for match in index.locate(photo(1).crop((70, 50, 320, 240)))] == [whole, part]
    assert [match.path for match in index.locate(scaled(Image.open(part), 0.8))] == [part, whole]


def test_a_view_that_is_found_finds_further_views_of_the_object_but_not_of_its_neighbour(index, library):
    """The query shows too little of the far view to find it, and the near one bridges the two."""
    near = Image.fromarray(np.hstack([photo(1), photo(2)]))
    views = {"near": second_shot(near), "far": second_shot(photo(1).crop((220, 0, 440, 320))), "next": photo(2)}
    paths = {name: save(view, library / f"{name}.jpg") for name, view in views.items()}
    index.add(library)
    query = photo(1).copy()
    query.paste(scaled(photo(1), 0.1).resize(SIZE).crop((230, 0, 440, 320)), (230, 0))
    assert [match.path for match in index.locate(query)] == [paths["near"], paths["far"]]


def test_more_points_need_more_evidence_and_still_find_a_second_shot(index, library):
    def factor(points):
        return chance_factor(SimpleNamespace(codes=np.zeros(points)))

    assert [factor(20), factor(384), factor(16 * 384)] == [1, 1, 2]
    shot = save(second_shot(photo(1)), library / "shot.jpg")
    for seed in range(2, 8):
        save(photo(seed), library / f"{seed}.jpg")
    index.add(library, points=4000)
    assert found(index.locate(photo(1))) == [(shot, "object")]


def test_a_screenshot_finds_the_picture_in_it(sixteen):
    index, paths = sixteen
    query = screenshot(0)
    query.paste(scaled(photo(7), 0.8), (600, 200))
    (match,) = index.locate(query)
    assert (match.path, match.kind, match.box) == (paths[7], "copy", (0, 0, *SIZE))


def test_strangers_get_nothing(sixteen):
    assert [sixteen[0].locate(photo(seed)) for seed in range(100, 106)] == [[]] * 6


def test_copies_come_before_objects_and_the_query_itself_first(index, library):
    shot, small = save(second_shot(photo(1)), library / "a.jpg"), save(scaled(photo(1), 0.5), library / "b.jpg")
    own = save(photo(1), library / "d.jpg")
    twin = shutil.copyfile(own, library / "c.jpg")
    index.add(library)
    matches = index.locate(own)
    assert found(matches) == [(own, "copy"), (twin, "copy"), (small, "copy"), (shot, "object")]
    assert 1 == matches[0].score == matches[1].score > matches[2].score > 0.5 > matches[3].score > 0
    assert index.locate(own, top=3) == matches[:3]


def test_a_shared_caption_and_border_make_no_copy(index, library):
    first, second = (ImageOps.expand(captioned(photo(seed)), 80, "white") for seed in (1, 2))
    save(first, library / "first.jpg")
    index.add(library)
    assert "copy" not in [match.kind for match in index.locate(second)]


def test_within_limits_the_answer(index, library):
    save(photo(1), library / "here" / "a.jpg")
    there = save(scaled(photo(1), 0.6), library / "there" / "b.jpg")
    index.add(library)
    assert found(index.locate(photo(1), within=library / "there")) == [(there, "copy")]


def test_an_offline_entry_can_be_found_and_can_ask(index, library):
    whole, part = save(photo(1), library / "a.jpg"), save(EDITS["cropped"](photo(1)), library / "b.jpg")
    index.add(library)
    library.rename(library.with_name("unplugged"))
    matches = index.locate(part)
    assert [(match.path, match.offline) for match in matches] == [(part, True), (whole, True)]
    assert matches[1].box == pytest.approx((20, 30, 370, 270), abs=2)
    with pytest.raises(PictureError, match="offline"):
        index.locate(part, region=(0, 0, 100, 100))


def test_an_icon_is_found_by_its_pixels(index, library):
    icon = save(arrow(), library / "arrow.png")
    index.add(library)
    assert found(index.locate(scaled(arrow(), 0.5))) == [(icon, "copy")]


@pytest.mark.parametrize("size", [(1, 1), (8, 8), (24, 24), (400, 3)])
def test_a_tiny_query_has_too_little_detail(sixteen, size):
    with pytest.raises(PictureError, match="too little detail"):
        sixteen[0].locate(photo(99).crop((0, 0, *size)))


def test_a_blank_query_has_too_little_detail(sixteen):
    with pytest.raises(PictureError, match="too little detail"):
        sixteen[0].locate(np.full((300, 400, 3), 200, np.uint8))


def test_an_empty_index_finds_nothing(index):
    assert index.locate(photo(1)) == []


def test_the_command_prints_boxes_and_draws_them(command, library, tmp_path):
    source, crop = save(photo(1), library / "a.jpg"), save(photo(1).crop((100, 50, 300, 250)), tmp_path / "crop.png")
    status, output, _ = command("locate", crop, "--in", library, "--json", "--sheet", tmp_path / "sheet.png")
    (match,) = json.loads(output)
    assert (status, list(match)[:5]) == (0, ["path", "score", "offline", "box", "kind"])
    assert (np.asarray(Image.open(tmp_path / "sheet.png")) == (0xFF, 0x3D, 0x71)).all(axis=2).sum() > 500
    assert command("locate", crop)[1].split()[1:] == ["copy", ",".join(map(str, match["box"])), str(source)]
    assert command("locate", save(photo(2), tmp_path / "other.png"))[:2] == (0, "")


def test_without_keypoints_the_same_pixels_are_found_and_the_rest_is_explained(command, library, tmp_path):
    source = save(photo(1), library / "a.png")
    command("index", library, "--no-keypoints")
    _, output, warning = command("locate", save(photo(1), tmp_path / "same.bmp"))
    assert str(source) in output
    assert "lookalike index --keypoints" in warning
    command("index", "--keypoints")
    _, output, warning = command("locate", save(EDITS["cropped"](photo(1)), tmp_path / "crop.png"))
    assert (str(source) in output, warning) == (True, "")


def card(inner, words="WINTER SALE - free delivery", side=440):
    image = Image.new("RGB", (800, 800), "white")
    for top in (0, 680):
        ImageDraw.Draw(image).rectangle((0, top, 800, top + 120), "navy")
        ImageDraw.Draw(image).text((30, top + 35), words, "yellow", font_size=44)
    image.paste(inner.resize((side, side)), ((800 - side) // 2,) * 2)
    return image


def packet(hue):
    shading = photo(2).convert("L").resize((200, 200))
    image = photo(1).copy()
    image.paste(
        Image.merge("HSV", [shading.point(lambda _: hue), shading.point(lambda _: 200), shading]).convert("RGB"),
        (120, 60),
    )
    return image


TEMPLATES = {
    "frame": lambda other: card(photo(1 + other)),
    "small slot": lambda other: card(photo(1 + other), side=240),
    "meme": lambda other: captioned(photo(1), ["ONE DOES NOT", "WALK IN HERE"][other]),
    "colour": lambda other: packet(10 + 120 * other),
}


@pytest.mark.parametrize("template", TEMPLATES)
def test_other_content_in_one_template_is_an_object_and_no_leak(index, tmp_path, template):
    first, second = (TEMPLATES[template](other) for other in (0, 1))
    index.put("first", first)
    assert [[match.kind for match in index.locate(scaled(each, 0.7))] for each in (first, second)] == [
        ["copy"],
        ["object"],
    ]
    save(first, tmp_path / "train" / "a.jpg")
    save(second, tmp_path / "test" / "b.jpg")
    assert lookalike.audit(tmp_path / "train", against=tmp_path / "test").leaks == []


def test_a_frame_or_a_sticker_on_the_same_subject_is_a_copy(index):
    index.put("photo", photo(1))
    covered = photo(1).copy()
    covered.paste(photo(2).resize((130, 100)), (200, 120))
    framed = card(photo(3))
    framed.paste(photo(1), (180, 240))
    assert [index.locate(each)[0].kind for each in (covered, framed, captioned(photo(1)))] == ["copy"] * 3


def test_the_command_names_points_when_it_finds_nothing(command, library, tmp_path):
    save(photo(1), library / "a.jpg")
    assert "--points" in command("locate", save(photo(2), tmp_path / "b.jpg"), "--in", library)[2]
