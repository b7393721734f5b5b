"""Videos: finding one from a screenshot, and grouping copies."""

import io
import random
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
from harness import photos, picture_set, report, scratch_folder, seconds
from PIL import Image

from lookalike import Index, Location, PictureError
from lookalike.media.sampling import miniature

FILMS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "films.py"))
SHOTS = 25
LOOKS_THE_SAME = 8  # In levels, as a root mean square at 16×16.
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


def screenshots(index: Index) -> None:
    """The five `pattern` videos are copies of each other, so any of them is right for a frame of one."""
    rng, right = random.Random(1), Counter[str]()
    for path in videos():
        frames = list(FILMS["read_video"](path))
        times, looks = np.array([time for time, _ in frames]), np.array([miniature(each) for _, each in frames])
        for number in rng.sample(range(len(frames)), SHOTS):
            pixels = frames[number][1]
            height, width = pixels.shape[:2]
            x, y = rng.randrange(width * 2 // 5), rng.randrange(height * 2 // 5)
            crop = pixels[y : y + height * 3 // 5, x : x + width * 3 // 5]
            found = index.search(screenshot(pixels, rng), top=5)
            same = times[np.sqrt(np.square(looks - looks[number]).mean(axis=(1, 2, 3))) < LOOKS_THE_SAME]
            right["time"] += any(each.path == path and np.abs(same - each.time).min() <= 2 for each in found)
            right["very file"] += found[0].path == path
            for name, first in ("search", found[:1]), ("locate", located(index, screenshot(crop, rng))):
                right[name] += any(each.path == path or each.path.parent == path.parent == PATTERN for each in first)
    shares = {name: count / SHOTS / len(videos()) for name, count in right.items()}
    report(
        "a screenshot: its video first",
        shares["search"],
        at_least=0.97,
        detail=f"that very file: {shares['very file']:.3f}",
    )
    report("  time within 2 s of a frame that looks the same", shares["time"], at_least=0.9)
    report("a crop of 36% of a frame: its video located first", shares["locate"])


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
        screenshots(index)
        groups(index, Path(folder, "copies").resolve())
