import json
import shutil

import cv2
import numpy as np
import pytest
from edits import photo, save, scaled, screenshot
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from samples import STORED, copy_stored_index

from lookalike import ArgumentError, Index
from lookalike.methods.flaws import measures as m


def plain_measures(pixels):
    height, width = pixels.shape[:2]
    grey, angles = pixels @ [0.25, 0.5, 0.25], np.arange(16) * np.pi / 16
    cos, sin, slopes, curvatures, means = np.cos(angles), np.sin(angles), [], [], []
    for y in (min(each, height - 34) for each in range(2, height - 2, 32)):
        for x in (min(each, width - 34) for each in range(2, width - 2, 32)):

            def at(down, across, y=y, x=x):
                return grey[y + down : y + down + 32 : 4, x + across : x + across + 32].reshape(-1, 1)

            xx, yy = at(0, 1) + at(0, -1) - 2 * at(0, 0), at(1, 0) + at(-1, 0) - 2 * at(0, 0)
            xy = (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4
            slopes.append(np.mean(((at(0, 2) - at(0, -2)) * cos + (at(2, 0) - at(-2, 0)) * sin) ** 2, 0) / 16)
            curvatures.append(np.mean((xx * cos**2 + 2 * xy * cos * sin + yy * sin**2) ** 2, 0))
            means.append(at(0, 0).mean())
    steepest = np.max(slopes)
    ratios = np.sort(curvatures / (np.array(slopes) + m.NOISE_FLOOR + m.EDGE_SHARE * steepest), 0)
    columns = np.concatenate([min(start, width - 16) + np.arange(16) for start in range(0, width, 16)])
    level, most, least = (each[::4, columns] for each in (grey, pixels.max(2), pixels.min(2)))
    shares = [most >= m.LIT, level < m.SHADOW, (most >= m.CLIPPED) & (level >= m.SHADOW), least >= m.WHITE]
    shares += [shares[2] & (most - least >= m.TINT), (level >= m.LIGHT) & ~shares[3] & (most - least >= m.FAINT_TINT)]
    margin = min(np.mean(edge >= m.PAPER) for edge in (grey[0], grey[-1], grey[:, 0], grey[:, -1]))
    tiles = steepest, np.max(slopes, 1).min(), np.ptp(means)
    return [ratios[-2:][0].min(), *tiles, level.mean(), *map(np.mean, shares), margin]


@pytest.mark.parametrize("size", [(36, 36), (37, 70), (201, 133)])
def test_the_kernel_is_the_plain_formula(size):
    pixels = np.asarray(ImageEnhance.Brightness(photo(1)).enhance(2).resize(size))
    np.testing.assert_allclose(m.Measures.unpack(m.measure(pixels)), plain_measures(pixels), rtol=1e-3, atol=1e-6)


def blurred(image):
    return image.filter(ImageFilter.GaussianBlur(4))


def dark(image):
    return ImageEnhance.Brightness(image).enhance(0.15)


@pytest.fixture
def spoilt(library):
    save(blurred(photo(1)), library / "blurry.jpg")
    save(Image.fromarray(cv2.filter2D(np.asarray(photo(2)), -1, np.eye(15) / 15)), library / "blurry shaken.jpg")
    save(dark(photo(3)), library / "dark.jpg")
    save(photo(4).point(lambda level: 120 + 1.4 * level), library / "bright.jpg")
    save(Image.new("RGB", (400, 300), "#556677"), library / "blank.jpg")
    whole = save(photo(5), library / "sound.jpg").read_bytes()
    (library / "damaged cut.jpg").write_bytes(whole[:9000])
    (library / "damaged hole.jpg").write_bytes(whole[:9000] + bytes(3000) + whole[12_000:])
    return library


def test_each_flaw_is_named_and_what_only_resembles_one_is_not(index, spoilt):
    subject, night = blurred(photo(6)), dark(photo(7))
    subject.paste(photo(6).crop((170, 110, 270, 210)), (170, 110))
    ImageDraw.Draw(night).ellipse((90, 60, 100, 70), "#ffeeaa")
    page = screenshot(1).crop((0, 70, 1000, 640)).point(lambda level: level + 5)
    moon, stars, cut_out = (Image.new("RGB", (440, 320), ground) for ground in ("black", "#050508", "white"))
    ImageDraw.Draw(moon).ellipse((200, 100, 216, 116), "#ffcc88")
    ImageDraw.Draw(stars).point(np.random.default_rng(0).integers(0, 320, 400).tolist(), "#505050")
    cut_out.paste(scaled(photo(8), 0.5), (100, 80))
    sound = {"subject": subject, "night": night, "page": page, "icon": scaled(photo(1), 0.05), "stars": stars}
    for name, image in (sound | {"moon": blurred(moon), "cut-out": cut_out}).items():
        save(image, spoilt / f"{name}.jpg")
    index.add(spoilt)
    found = index.flaws()
    assert [flaw.kind for flaw in found] == [flaw.path.stem.split()[0] for flaw in found]
    assert (len(found), [flaw.score for flaw in found]) == (7, sorted((flaw.score for flaw in found), reverse=True))


def test_tidy_moves_only_the_flaws_that_are_named(index, spoilt, tmp_path):
    shutil.copy(spoilt / "dark.jpg", spoilt / "dark copy.jpg")
    index.add(spoilt)
    index.mark("keep", spoilt / "blurry.jpg")
    report = index.tidy(flaws=["blurry", "dark", "damaged"], move_to=tmp_path / "spare", apply=True)
    assert {move.kept for move in report.moves} == {None}
    assert sorted(path.stem for path in spoilt.iterdir()) == ["blank", "blurry", "bright", "sound"]
    with pytest.raises(ArgumentError, match="choose from blurry"):
        index.tidy(flaws=["ugly"])


def test_an_older_index_is_measured_on_demand_and_only_once(spoilt, tmp_path, described):
    with Index(copy_stored_index(STORED / "format-2" / "library" / "index", tmp_path / "old")) as index:
        index.add(spoilt, text=False)
        described.clear()
        for _ in range(2):
            assert len(index.flaws(within=spoilt)) == 7
        assert (len(described), index.info().sound) == (7, True)


def test_the_command_lists_and_draws(command, spoilt, tmp_path):
    status, output, warning = command("flaws", "--in", spoilt, "--sheet", tmp_path / "sheet.png")
    assert (status, len(output.splitlines()), "2 blurry" in warning) == (0, 7, True)
    assert Image.open(tmp_path / "sheet.png").height > 1000
    assert json.loads(command("flaws", "--json")[1])[-1]["width"] == 440
    assert len(command("flaws", "--csv", "--min-side", 310)[1].splitlines()) == 6
