import socket
import sys
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context

import av
import numpy as np
import pytest
from films import barred, write_video
from samples import counts, names, save_scene

from lookalike import ArgumentError, Index, PictureError, UnavailableError, decode
from lookalike.media import stills
from lookalike.media.video.bars import area_within_bars
from lookalike.media.video.sampling import Sampler


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


def test_videos_are_counted_until_a_folder_is_told_to_take_them(index, library, film):
    save_scene(library / "photo.jpg", 9)
    (library / "notes.TXT").write_text("words")
    assert index.add(library).passed_over == {".mp4": 1, ".txt": 1}
    assert index.add(film).skipped == [(film, "it is a video; `--videos` takes it")]
    assert index.add(library, videos=True).passed_over == {".txt": 1}
    (library / "sub").mkdir()
    film.rename(library / "sub" / "moved.MOV")
    assert index.add().moved == 1
    assert len(index.descriptors()[1]) == len(index) == 2
    assert index.add(library, videos=False).removed == 1
    assert index.info().sound


def test_the_command_says_what_would_take_them(command, library, film):
    assert "passed over: 1 .mp4 (--videos" in command("index", library)[2]
    assert command("index", library, "--videos")[2] == ""


def test_without_the_extra_the_message_names_it(index, film, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(UnavailableError, match="extra `video`"):
        index.add(film, videos=True)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mov", "libx264"),
        ("a.mkv", "libx264"),
        ("a.webm", "libvpx"),
        ("a.avi", "mpeg4"),
        ("a.mts", "libx264"),
        ("a.3gp", "mpeg4"),
    ],
)
def test_each_container_gives_the_second_of_a_screenshot(name, codec, index, library, frames):
    path = write_video(library / name, frames, codec=codec)
    report = index.add(path, videos=True)
    assert (report.added, report.partial) == (1, [])
    (match,) = index.search(frames[60])
    assert 4 <= match.time < 8
    assert (match.width, match.height, match.page) == (320, 240, None)
    assert difference(decode(path, time=6).pixels, frames[60]) < 12


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (180, False), (270, False), (90, True), (0, True)])
def test_the_display_matrix_turns_it(degrees, mirrored, library, frames):
    path = write_video(
        library / "a.mp4", frames[:2], prepare=lambda stream: stream.set_display_rotation(degrees, mirrored)
    )
    upright = np.rot90(frames[0], degrees // 90)
    assert difference(decode(path, time=0).pixels, upright[:, ::-1] if mirrored else upright) < 6


def test_hdr_white_becomes_nearly_white(library):
    def as_pq(stream):
        stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 16

    path = write_video(library / "a.mp4", [np.full((64, 64, 3), 148, np.uint8)], prepare=as_pq)  # 203 nits.
    assert decode(path, time=0).pixels.min() > 240


def test_the_date_is_the_cameras_own(index, library, frames):
    tags = {
        "creation_time": "2021-06-01T10:00:00Z",
        "com.apple.quicktime.creationdate": "2021-06-01T12:00:00+0200",
        "com.apple.quicktime.make": "Apple",
        "com.apple.quicktime.model": "iPhone 12",
    }
    path = write_video(library / "a.mov", frames[:5], tags=tags, container_options={"movflags": "use_metadata_tags"})
    index.add(path, videos=True)
    assert (index.entry(path).taken, index.entry(path).camera) == (datetime(2021, 6, 1, 12), "Apple iPhone 12")


def test_bars_are_trimmed_and_a_dark_scene_is_not(frames):
    assert area_within_bars([barred(frames[0], 40, 20)]) == (40, 20, 320, 240)
    night = np.zeros_like(frames[0])
    night[100:140, 140:180] = 255
    assert area_within_bars([night]) == (0, 0, 320, 240)


def test_a_still_scene_takes_one_frame_and_a_wild_one_keeps_the_pace(frames):
    still, wild = Sampler(3, most_saved=3, memory=1), Sampler(3, most_saved=3, memory=1)
    assert sum(still.keeps(frames[0], time) for time in range(300)) == 1
    assert 95 <= sum(wild.keeps(frames[time % 3 * 40], time) for time in range(300)) <= 108


def test_no_video_passes_the_cap(index, film, monkeypatch):
    monkeypatch.setattr(stills, "MOST_VIDEO_FRAMES", 2)
    assert "2 frames" in index.add(film, videos=True).partial[0][1]
    assert index.info().pictures == 2


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_cut_off_video_gives_what_it_has_and_says_so(name, index, library, frames, caplog):
    options = {"movflags": "faststart"} if name == "a.mp4" else {}
    path = write_video(library / name, frames, codec="mpeg4", container_options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    ((named, reason),) = index.add(library, videos=True).partial
    assert (named, "cut off" in reason, reason in caplog.text) == (path, True, True)
    assert index.search(frames[5])[0].time < 4


def test_what_gives_no_frame_is_skipped_with_its_reason(index, library, film, frames):
    data = write_video(library / "codec.mkv", frames[:3]).read_bytes()
    (library / "codec.mkv").write_bytes(data.replace(b"V_MPEG4/ISO/AVC", b"V_NOTHING/KNOWN"))
    film.write_bytes(film.read_bytes()[:20_000])
    with av.open(str(library / "sound.mp4"), "w") as output:
        stream, silence = (
            output.add_stream("aac", 8000),
            av.AudioFrame.from_ndarray(np.zeros((1, 8000), "f"), "fltp", "mono"),
        )
        silence.sample_rate = 8000
        output.mux([*stream.encode(silence), *stream.encode()])
    reasons = [reason for _, reason in index.add(library, videos=True).skipped]
    assert [word in reason for word, reason in zip(("codec", "moov", "only sound"), reasons, strict=True)] == [True] * 3


def test_a_playlist_is_never_followed(index, library, film):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (library / "list.mp4").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n")
        (library / "concat.avi").write_text("ffconcat version 1.0\nfile film.mp4\n")
        assert len(index.add(library, videos=True).skipped) == 2
        with pytest.raises(BlockingIOError):
            server.accept()
    assert names(index) == ["film.mp4"]


def test_keypoints_are_filled_in_for_the_same_frames_by_other_processes_too(tmp_path, library, film, frames):
    with Index(tmp_path / "index", keypoints=False) as index:
        index.add(library, videos=True)
        pictures = index.info().pictures
    with Index(tmp_path / "index", keypoints=True) as index, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert counts(index.add(executor=pool)) == counts(index.add())
        assert (index.info().pictures, index.info().pictures_without_keypoints) == (pictures, 0)
        assert 8 <= index.locate(frames[100])[0].time < 12


def test_a_video_is_no_picture_for_those_who_did_not_ask(index, film):
    with pytest.raises(PictureError):
        index.put("key", film)
    with pytest.raises(ArgumentError, match="time"):
        decode(film, time=-1)
