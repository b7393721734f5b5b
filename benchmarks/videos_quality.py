"""Videos: finding one from a screenshot, and grouping copies."""

import io
import random
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
from harness import photos, picture_set, plain_decode, report, scratch_folder, seconds
from PIL import Image

from lookalike import Index, Location, PictureError
from lookalike.media.video.sampling import miniature

FILMS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "films.py"))
SHOTS, RATE = 25, 25
MOVES = 2  # Within half a second, in levels as a root mean square at 16×16.
TUNED_ON = ("again", "bird", "car-detection", "pattern-hd-no-bar")
EDITS = {
    "smaller": lambda frames, rate: ((FILMS["scaled"](each, 0.5) for each in frames), rate),
    "barred": lambda frames, rate: ((FILMS["barred"](each, 120) for each in frames), rate),
    "grey-bars": lambda frames, rate: ((FILMS["barred"](each, 0, 90, 128) for each in frames), rate),
    "logo": lambda frames, rate: (map(FILMS["with_logo"], frames), rate),
    "trimmed": lambda frames, rate: (frames[len(frames) // 4 : -len(frames) // 7], rate),
    "half-rate": lambda frames, rate: (frames[::2], rate / 2),
}


def videos() -> list[Path]:
    return sorted(picture_set("videos").glob("*/*.m*"))


def screenshot(pixels: np.ndarray, rng: random.Random) -> bytes:
    image, scale, file = Image.fromarray(pixels), rng.uniform(0.4, 0.9), io.BytesIO()
    image.resize((int(image.width * scale), int(image.height * scale))).save(file, "JPEG", quality=rng.randint(55, 85))
    return file.getvalue()


def located(index: Index, crop: bytes) -> list[Location]:
    try:
        return index.locate(crop, top=1)
    except PictureError:
        return []


def screenshots(index: Index, paths: list[Path]) -> None:
    """Of moments where something moves. The `pattern` videos are copies, so any is the right video for one's frame."""
    rng, right = random.Random(1), Counter[str]()
    for path in paths:
        times, frames = zip(*FILMS["read_video"](path), strict=True)
        looks, step = np.array([miniature(each) for each in frames]), np.searchsorted(times, 0.5)
        changes = np.sqrt(np.square(looks[step:] - looks[:-step]).mean(axis=(1, 2, 3)))
        for number in rng.choices(np.flatnonzero(changes > MOVES) + step // 2, k=SHOTS):
            height, width = (pixels := frames[number]).shape[:2]
            x, y = rng.randrange(width * 2 // 5), rng.randrange(height * 2 // 5)
            crop = pixels[y : y + height * 3 // 5, x : x + width * 3 // 5]
            found = index.search(screenshot(pixels, rng), top=5)
            right["time"] += any(each.path == path and abs(each.time - times[number]) <= 2 for each in found)
            for name, first in ("search", found[:1]), ("locate", located(index, screenshot(crop, rng))):
                right[name] += any(each.path == path or each.path.parent == path.parent == PATTERN for each in first)
    shares, detail = {name: count / SHOTS / len(paths) for name, count in right.items()}, f"of {SHOTS * len(paths)}"
    report("a screenshot: its video first", shares["search"], at_least=0.97, detail=detail)
    report("  within 2 s of the true second", shares["time"], at_least=0.9)
    report("a crop of 36% of a frame: its video located first", shares["locate"])


def film_of_scenes(path: Path) -> list[list[np.ndarray]]:
    """Two minutes of 1080p with a key frame every ten seconds, and none at its cuts. Gives each scene's frames."""
    rng = random.Random(2)
    lengths = [2 if number % 3 == 1 else rng.choice([3, 5, 9]) for number in range(27)]
    scenes = [
        list(FILMS["drifting"]([plain_decode(photo)], length, (480, 270), RATE))
        for photo, length in zip(photos(picture_set("landmarks"))[::4], lengths, strict=False)
    ]
    frames = (FILMS["scaled"](frame, 4) for scene in scenes for frame in scene)
    FILMS["write_video"](path, frames, RATE, options={"preset": "veryfast", "g": str(10 * RATE), "sc_threshold": "0"})
    return scenes


def short_scenes(scratch: Path) -> None:
    scenes, rng = film_of_scenes(scratch / "scenes.mp4"), random.Random(3)
    with Index(scratch / "index") as index:
        index.add(scratch / "scenes.mp4", videos=True)
        times = [index.search(screenshot(scene[len(scene) // 2], rng), top=1)[0].time for scene in scenes]
    found = np.searchsorted(np.cumsum([len(scene) / RATE for scene in scenes]), times, "right")
    report("scenes of 2 s or more that are found", np.mean(found == np.arange(len(scenes))), at_least=1)


def groups(index: Index, scratch: Path) -> None:
    found = [group.paths for group in index.duplicates(within=picture_set("videos"))]
    report(
        "pattern videos in one group",
        max((len(each) for each in found if each[0].parent == PATTERN), default=0),
        at_least=5,
    )
    report("groups among the others", sum(any(path.parent != PATTERN for path in each) for each in found), at_most=0)
    others = [path for path in videos() if path.parent != PATTERN]
    for path in others:
        times, frames = zip(*FILMS["read_video"](path), strict=True)
        for name, edit in EDITS.items():
            FILMS["write_video"](scratch / name / f"{path.stem}.mp4", *edit(frames, (len(times) - 1) / times[-1]))
    index.add(scratch, videos=True)
    print(f"grouping them and their copies takes {seconds(index.duplicates):.0f} s")
    found = [group.paths for group in index.duplicates(within=[scratch, others[0].parent])]
    joined = Counter(path.parent.name for each in found if {*each} & {*others} for path in each)
    for name in EDITS:
        report(f"copies in their original's group: {name}", joined[name] / len(others))
    report("groups with two takes", sum(len({path.stem for path in each}) > 1 for each in found), at_most=0)
    report("groups that the original leads", sum(each[0] in others for each in found) / len(others))


if __name__ == "__main__":
    PATTERN = picture_set("videos") / "pattern"
    with scratch_folder() as folder, Index(Path(folder, "index")) as index:
        index.add(picture_set("corel1k"), picture_set("videos"), videos=True)
        assert len(index) == len(photos(picture_set("corel1k"))) + len(videos())
        screenshots(index, [path for path in videos() if path.stem not in TUNED_ON])
        short_scenes(Path(folder, "scenes"))
        groups(index, Path(folder, "copies").resolve())
