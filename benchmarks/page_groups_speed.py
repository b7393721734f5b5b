"""How soon the page's groups of duplicates follow one new file, among 20,000."""

import shutil
import statistics
import time
from functools import partial
from pathlib import Path

from harness import report, scratch_folder, seconds
from mosaics import CLASSES, save_mosaics
from PIL import Image
from playwright.sync_api import sync_playwright
from web_speed import client, server, wait_until_indexed

DISTINCT, IDENTICAL, RECOMPRESSED = 18_000, 1500, 500


def write_library(folder: Path) -> list[Path]:
    """A tenth are copies. Gives the pictures that have none."""
    save_mosaics(paths := [folder / "photos" / str(number % CLASSES) / f"{number}.jpg" for number in range(DISTINCT)])
    (folder / "backup").mkdir()
    for path in paths[:IDENTICAL]:
        shutil.copy(path, folder / "backup")
    for path in paths[IDENTICAL:][:RECOMPRESSED]:
        Image.open(path).save(folder / "backup" / path.name, quality=70)
    return paths[IDENTICAL + RECOMPRESSED :]


def measure(folder: Path, single: list[Path]) -> None:
    with server(folder.with_name("index"), folder) as (url, _), client(url) as api, sync_playwright() as playwright:
        wait_until_indexed(api)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page(
            bypass_csp=True
        )
        page.goto(f"{url}?mode=duplicates")
        first = seconds(lambda: page.locator(".group").first.wait_for(timeout=600_000))
        times = []
        for number, source in enumerate(single[:7]):
            time.sleep(3.3)
            Image.open(source).save(folder / f"a new {number}.jpg", quality=70)
            # A locator would look again only every half second.
            is_shown = f"() => document.querySelector('.frame[title$=\"a new {number}.jpg\"]')"
            times.append(seconds(partial(page.wait_for_function, is_shown, polling=20)))
    detail = f"at most {max(times):.1f}; the first look took {first:.0f}"
    report("Seconds until a new copy's group shows, among 20,000", statistics.median(times), at_most=3, detail=detail)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        measure(folder := Path(scratch).resolve() / "library", write_library(folder))
