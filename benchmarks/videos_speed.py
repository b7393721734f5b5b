"""Indexing videos: time, memory and space."""

import sys
from collections import deque
from itertools import cycle, islice
from pathlib import Path

import av
from harness import WORKERS, peak_megabytes, photos, picture_set, plain_decode, race, report, scratch_folder
from videos_quality import FILMS, film_of_scenes, videos

from lookalike import Index


def film(path: Path, seconds: int, size: tuple[int, int], rate: int, key_frames: int) -> Path:
    """The camera never rests, and there is a cut every ten seconds."""
    pictures = map(plain_decode, islice(cycle(photos(picture_set("landmarks"))), seconds // 10))
    options = {"preset": "veryfast", "g": str(key_frames)}
    return FILMS["write_video"](path, FILMS["drifting"](pictures, 10, size, rate), rate, options=options)


def stored_bytes(path: Path) -> int:
    with scratch_folder() as scratch:
        with Index(scratch) as index:
            assert index.add(path, videos=True, workers=WORKERS).added
        return sum(each.stat().st_size for each in Path(scratch).iterdir()) - EMPTY


def decode_all(path: Path) -> None:
    with av.open(str(path)) as video:
        video.streams.video[0].thread_type = "AUTO"
        deque(video.decode(video=0), 0)


def index_video(path: Path) -> None:
    with scratch_folder() as scratch, Index(scratch) as index:
        index.add(path, videos=True, workers=WORKERS)


if __name__ == "__main__":
    FULL_HD, LONG = map(int, sys.argv[1:] or (300, 3600))  # Seconds.
    with scratch_folder() as name:
        scratch = Path(name)
        Index(scratch / "empty").close()
        EMPTY = sum(each.stat().st_size for each in (scratch / "empty").iterdir())
        for key_frames in (30, 250):
            path = film(scratch / f"{key_frames}.mp4", FULL_HD, (1920, 1080), 30, key_frames)
            ours, theirs = race(lambda path=path: index_video(path), lambda path=path: decode_all(path))
            what = f"{FULL_HD} s of 1080p, a key frame in {key_frames} / decoding all"
            report(what, ours / theirs, at_most=0.3, detail=f"{ours:.1f} s against {theirs:.1f}")
            report("  stored, kB a minute", stored_bytes(path) * 0.06 / FULL_HD, at_most=200)
        film_of_scenes(path := scratch / "scenes.mp4")
        ours, theirs = race(lambda: index_video(path), lambda: decode_all(path))
        report("a cut every four seconds, none at a key frame / decoding all", ours / theirs, at_most=0.5)
        films = [film(scratch / f"{seconds}s.mp4", seconds, (640, 360), 10, 20) for seconds in (60, LONG)]
        short, long = (
            peak_megabytes("-m", "lookalike", "index", "--videos", each, "--index", f"{each}.index") for each in films
        )
        report(
            f"memory for {LONG} s / for a minute",
            long / short,
            at_most=1.2,
            detail=f"{long:.0f} MB against {short:.0f}",
        )
        report("  stored for the long one, kB a minute", stored_bytes(films[1]) * 0.06 / LONG, at_most=200)
        minutes = sum(av.open(str(path)).duration for path in videos()) / av.time_base / 60
        report(
            "stored for the 14 short videos, kB a minute",
            stored_bytes(picture_set("videos")) / minutes / 1000,
            at_most=200,
        )
