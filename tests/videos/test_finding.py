import shutil
from itertools import chain

import av
import cv2
import numpy as np
import pytest
from films import barred, drifting, scaled, with_logo, write_video
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import save_scene, save_scenes, scene

from lookalike import decode, explain
from lookalike.duplicates.compare.videos.motion import best_place
from lookalike.media import stills
from lookalike.media.video.timeline import SIDE, Moment, moments_in, note, with_moments

pytestmark = pytest.mark.heavy


def take(seed):
    """A ball rolls its own way through one room."""
    room, phases = np.asarray(scene(5, (320, 240))), np.random.default_rng(seed).uniform(0, 6, 2)
    places = ((np.sin(time / np.array([7, 11]) + phases) * [100, 70] + [160, 120]).astype(int) for time in range(40))
    return [cv2.circle(room.copy(), place.tolist(), 30, (255, 255, 255), -1) for place in places]


def test_a_video_is_one_result_and_leaves_room_for_others(index, library, film, frames):
    save_scenes(library, 5, start=20)
    index.add(library, videos=True)
    found = index.search(frames[50], top=6)
    assert len({match.path for match in found}) == 6
    assert [match.time is not None for match in found] == [True] + [False] * 5
    assert index.search(frames[50], top=2) == found[:2]


def test_a_crop_is_located_in_the_pixels_of_a_barred_video(index, library, frames):
    write_video(library / "a.mp4", (barred(each, 100) for each in frames))
    save_scenes(library, 5, start=20)
    index.add(library, videos=True)
    (found,) = index.locate(frames[40][30:200, 50:280])
    assert (found.time, found.width) == (4, 520)
    assert found.box == pytest.approx((150, 30, 230, 170), abs=5)
    assert index.search(barred(frames[40], 100))[0].time == 4


def test_a_video_finds_videos_like_it(index, library, film, frames, tmp_path):
    write_video(library / "other.mp4", drifting([scene(seed, (480, 360)) for seed in (7, 8)], 4, (320, 240)))
    part = write_video(library / "part.mp4", frames[30:])
    index.add(library, videos=True)
    assert [match.path.name for match in index.search(part)] == ["part.mp4", "film.mp4", "other.mp4"]
    outside = write_video(tmp_path / "outside.mkv", frames[:35])
    assert index.search(outside)[0].path == index.search(outside.read_bytes())[0].path == film


def test_the_line_and_the_sheet_show_the_frame(command, index, library, film, frames, tmp_path):
    Image.fromarray(frames[80]).save(tmp_path / "shot.png")
    command("index", library, "--videos")
    time = index.search(frames[80])[0].time
    assert 8 <= time < 10
    assert (
        f"film.mp4  (at 0:0{int(time)})"
        in command("search", tmp_path / "shot.png", "--sheet", tmp_path / "sheet.png")[1]
    )
    sheet = np.asarray(Image.open(tmp_path / "sheet.png"), int)
    shown = decode(film, time=time).pixels
    assert np.abs(sheet[314:494, 16:256] - scaled(shown, 0.75)).mean() < 6
    assert command("search", film, "--in", library)[0] == 0


def test_copies_are_grouped_behind_the_fullest_and_only_the_same_bytes_are_spare(index, library, film, frames):
    write_video(library / "small.mkv", (scaled(each, 0.5) for each in frames[::2]), rate=5)
    write_video(library / "barred.mp4", (barred(each, 0, 60) for each in frames))
    write_video(library / "grey-bars.mp4", (barred(each, 80, 0, 120) for each in frames[:100]))
    write_video(library / "logo.mp4", map(with_logo, frames[:110]))
    write_video(library / "trimmed.mp4", frames[33:95])
    write_video(library / "reordered.mp4", frames[::-1])
    shutil.copy(film, library / "film copy.mp4")
    Image.fromarray(frames[0]).save(library / "still.png")
    index.add(library, videos=True)
    (group,) = index.duplicates()
    relations = {file.path.stem: file.relation for file in group.files}
    edited = dict.fromkeys(("barred", "grey-bars", "logo", "trimmed"), "edited")
    assert relations == {"film": "first", "film copy": "identical", "small": "reduced", **edited}
    assert [move.source.name for move in index.tidy().moves] == ["film copy.mp4"]
    assert [each.paths for each in index.duplicates(confirm=False)] == [group.paths]


def test_two_takes_in_one_room_are_no_copies_and_a_screenshot_tells_them_apart(index, library):
    paths = [write_video(library / f"{seed}.mp4", take(seed)) for seed in range(3)]
    index.add(library, videos=True)
    assert index.duplicates() == []
    assert [index.search(take(seed)[0])[0].path for seed in range(3)] == paths


def test_a_part_is_found_deep_in_a_long_video(index, library):
    frames = list(drifting([scene(seed, (240, 180)) for seed in range(12)], 7, (160, 120)))
    paths = [write_video(library / "whole.mp4", frames), write_video(library / "part.mp4", frames[423:560])]
    index.add(library, videos=True)
    assert [group.paths for group in index.duplicates()] == [paths]


def test_a_live_photos_clip_stays_with_its_photo(index, library, film, tmp_path):
    save_scene(library / "live.jpg", 1)
    shutil.copy(film, library / "live.MOV")
    index.add(library, videos=True)
    assert index.tidy().moves == []
    assert "Live Photo" in index.tidy().left[0].reason


@given(st.integers(0, 99), st.integers(2, 12))
def test_the_best_place_is_that_of_the_plain_formula(seed, length):
    part, whole = np.split(np.random.default_rng(seed).normal(100, 20, (40, 6)).astype("f"), [length])
    ours = part - part.mean(axis=0)
    windows = (whole[start : start + length] for start in range(len(whole) - length + 1))
    centred = (window - window.mean(axis=0) for window in windows)
    assert best_place(part, whole) == np.argmax([(ours * each).sum() / (ours**2 + each**2).sum() for each in centred])


def with_sound(source, path):
    with av.open(source) as mute, av.open(path, "w") as output:
        picture, sound = output.add_stream_from_template(mute.streams.video[0]), output.add_stream("aac", 8000)
        for packet in (each for each in mute.demux(video=0) if each.size):
            packet.stream = picture
            output.mux(packet)
        tone = av.AudioFrame.from_ndarray(np.sin(np.arange(8000, dtype="f"))[None], "fltp", "mono")
        tone.rate = 8000
        output.mux(sound.encode(tone) + sound.encode())


def grey(pixels):
    return np.repeat(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None], 3, axis=2)


@pytest.mark.parametrize(
    "edit",
    [
        lambda frames: frames,
        lambda frames: map(grey, frames),
        lambda frames: [scaled(each, 0.5) for each in [*frames, *[frames[0] * 0] * 20]],
        lambda frames: map(np.rot90, frames),
        lambda frames: (each[::-1, ::-1] for each in frames),
    ],
    ids=["mute", "grey", "small, with black", "rotated", "upside down"],
)
def test_the_original_leads_a_lesser_copy_with_more_bytes(index, library, film, frames, edit):
    with_sound(film.rename(library.parent / "mute.mp4"), library / "original.mp4")
    write_video(library / "copy.mp4", edit(frames), options={"crf": "8", "preset": "ultrafast"})
    index.add(library, videos=True)
    assert [[path.stem for path in group.paths] for group in index.duplicates()] == [["original", "copy"]]


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_video_with_a_hole_is_named_as_damaged_and_does_not_lead(index, library, frames, suffix):
    data = bytearray(write_video(library / f"holed.{suffix}", frames, options={"g": "10"}).read_bytes())
    middle = len(data) * 8 // 10
    data[middle : middle + 600] = bytes(600)
    (library / f"holed.{suffix}").write_bytes(data)
    write_video(library / "sound.mp4", (scaled(each, 0.8) for each in frames))
    index.add(library, videos=True)
    (group,) = index.duplicates()
    assert ([path.stem for path in group.paths], "damaged" in group.files[1].reason) == (["sound", "holed"], True)


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [("a.MOD", "vob", "mpeg2video"), ("a.mpg", "mpeg", "mpeg1video"), ("a.wmv", "asf", "wmv2")],
)
def test_older_formats_are_read(index, library, frames, name, container, codec):
    write_video(library / name, frames, 25, codec, {"b": "2M"}, format=container)
    write_video(library / "export.mp4", frames, 25)
    index.add(library, videos=True)
    assert [{path.name for path in group.paths} for group in index.duplicates()] == [{name, "export.mp4"}]


def test_a_screenshot_finds_its_second_although_an_empty_room_is_nearer_to_any_stored_frame(index, library):
    room, frames = np.asarray(scene(5, (320, 240))), []
    for step in range(200):
        place = (step % 50 * 12 - 100, 40 + 50 * (step // 50))
        frames.append(cv2.circle(room.copy(), place, 25, (255, 255, 255), -1))
    write_video(library / "room.mp4", frames)
    index.add(library, videos=True)
    steps = [15, 28, 66, 122, 131, 170]
    assert [index.search(scaled(frames[step], 0.7))[0].time for step in steps] == pytest.approx(
        np.divide(steps, 10), abs=0.5
    )


def test_a_scene_between_two_key_frames_is_found(index, library, monkeypatch):
    monkeypatch.setattr(stills, "_GAPS", (12, 12))  # As in a long video.
    lengths = [4, 2, 6, 2, 2, 2, 2, 7]
    scenes = [list(drifting([scene(seed, (480, 360))], length, (320, 240))) for seed, length in enumerate(lengths)]
    write_video(library / "a.mp4", chain(*scenes), options={"g": "100", "sc_threshold": "0", "preset": "veryfast"})
    index.add(library, videos=True)
    times = [index.search(each[len(each) // 2])[0].time for each in scenes]
    assert np.searchsorted(np.cumsum(lengths), times, "right").tolist() == list(range(len(scenes)))


def test_a_results_second_or_page_goes_with_it_when_it_is_a_query(index, library, film, frames):
    for name, number in (("first", 0), ("late", 80)):
        Image.fromarray(frames[number]).save(library / f"{name}.png")
    scene(9).save(library / "scan.tif", save_all=True, append_images=[Image.fromarray(frames[80])])
    index.add(library, videos=True)
    results = [match for match in index.search(frames[80]) if match.path.suffix != ".png"]
    assert len(results) == 2
    for result in results:
        for found in (
            index.search([result, result]),
            index.search(result, region=(20, 20, 280, 200)),
            index.locate(result),
            index.locate(result, region=(20, 20, 280, 200)),
        ):
            assert next(each.path.name for each in found if each.path.suffix == ".png") == "late.png"
        assert index.explain(result, library / "late.png").score > index.explain(result, library / "first.png").score
    library.rename(library.with_name("unplugged"))
    (offline,) = [match for match in index.search(frames[80]) if match.time]
    assert next(each.path.name for each in index.search(offline) if each.path.suffix == ".png") == "late.png"


def test_a_video_is_explained_by_its_first_frame(film, frames):
    assert explain(film, frames[0]).score > 0.9 > explain(film, frames[80]).score


@given(st.lists(st.integers(0, 2**32 - 1), max_size=200))
def test_moments_come_back_from_a_thumbnail_to_within_a_level(seeds):
    moments = []
    for number, seed in enumerate(seeds):
        note(moments, Moment(number / 2, np.random.default_rng(seed).integers(0, 256, (SIDE, SIDE), np.uint8)))
    jpeg = with_moments(cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1].tobytes(), moments)
    assert decode(jpeg).width == 8
    for kept, given_back in zip(moments, moments_in(jpeg), strict=True):
        assert (kept.time, np.abs(kept.tiny.astype(int) - given_back.tiny).max() <= 1) == (given_back.time, True)
