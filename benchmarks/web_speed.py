"""The web page: what HTTP adds to a search, the grid's first screen at two sizes, and many clients during indexing."""

import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import psutil
from harness import distinct_copies, photos, picture_set, race, report, scratch_folder
from playwright.sync_api import Browser, sync_playwright
from synthetic import grow

from lookalike import Index

LARGE = 100_000
CLIENTS = 20
SOAK_SECONDS = 60
SOAK_PICTURES = 15_000

# Resolves to the milliseconds since navigation began, once every tile in sight shows its picture.
FIRST_SCREEN = """() => new Promise(function check(done) {
    const images = [...document.querySelectorAll(".frame img")];
    const seen = images.filter((image) => image.getBoundingClientRect().top < innerHeight);
    if (seen.length && seen.every((image) => image.complete && image.naturalWidth)) done(performance.now());
    else setTimeout(check, 5, done);
})"""


@contextmanager
def server(index: Path, *folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "lookalike", "serve", *folder, "--index", index, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip(), psutil.Process(process.pid)
        finally:
            process.terminate()


def client(url: str) -> httpx.Client:
    return httpx.Client(base_url=f"{url}api/v1/", timeout=120, trust_env=False)


def get(api: httpx.Client, route: str, **parameters: object) -> dict:
    return api.get(route, params=parameters).raise_for_status().json()


def search_with_upload(api: httpx.Client, photo: Path) -> None:
    upload = api.post("uploads", content=photo.read_bytes()).raise_for_status().json()
    get(api, "search", like=upload["id"])


def search_overhead(url: str, index_path: Path) -> None:
    with Index(index_path, readonly=True) as index, client(url) as api:
        query, new = get(api, "pictures")["pictures"][7], photos(picture_set("landmarks"))[0]
        cases = {
            f"an indexed picture, top {top}": (
                partial(get, api, "search", like=query["id"], top=top),
                partial(index.search, query["path"], top=top),
            )
            for top in (10, 60)
        }
        cases["an upload, top 10"] = partial(search_with_upload, api, new), partial(index.search, new)
        for name, jobs in cases.items():
            race(*jobs)
            http, direct = (1000 * seconds for seconds in race(*jobs, rounds=100))
            detail = f"{http:.1f} ms against {direct:.1f} ms"
            report(f"HTTP / (1.5 × Index.search + 10 ms): {name}", http / (1.5 * direct + 10), at_most=1, detail=detail)


def first_screen(browser: Browser, url: str) -> float:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        return page.evaluate(FIRST_SCREEN)


def first_screens(small_url: str, large_url: str) -> None:
    with client(small_url) as small_api, client(large_url) as large_api:
        small, large = race(*(partial(get, api, "pictures", limit=60) for api in (small_api, large_api)), rounds=100)
    detail = f"{1000 * large:.1f} ms against {1000 * small:.1f} ms"
    report("First page of the API, 100,000 pictures / 1,000", large / small, at_most=2, detail=detail)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        times = [[first_screen(browser, url) for url in (small_url, large_url)] for _ in range(9)]
    small, large = map(statistics.median, zip(*times, strict=True))
    detail = f"{large:.0f} ms against {small:.0f} ms"
    report("First screen in Chromium, 100,000 pictures / 1,000", large / small, at_most=2, detail=detail)


def keep_searching(url: str, until: float, sources: list[Path], seed: int) -> list[bool]:
    """Whether each search succeeded. Every tenth is with an upload."""
    rng, outcomes = random.Random(seed), []
    with client(url) as api:
        while time.monotonic() < until:
            try:
                if len(outcomes) % 10:
                    get(api, "search", like=rng.randint(1, len(sources)), top=60)
                else:
                    search_with_upload(api, rng.choice(sources))
                outcomes.append(True)
            except httpx.HTTPError:
                outcomes.append(False)
    return outcomes


def soak(index: Path, folder: Path, sources: list[Path]) -> None:
    distinct_copies(sources, folder, SOAK_PICTURES, start=len(sources))
    with server(index, folder) as (url, process), client(url) as api, ThreadPoolExecutor(CLIENTS) as pool:
        until, memory = time.monotonic() + SOAK_SECONDS, []
        clients = [pool.submit(keep_searching, url, until, sources, seed) for seed in range(CLIENTS)]
        while time.monotonic() < until:
            memory.append(process.memory_info().rss / 1e6)
            time.sleep(0.5)
        status = get(api, "status")
        outcomes = [outcome for each in clients for outcome in each.result()]
    indexed = f"{status['pictures'] - len(sources):,} indexed meanwhile, {'un' if status['indexing'] else ''}finished"
    detail = f"{len(outcomes):,} searches; {indexed}"
    report(f"Errors of {CLIENTS} clients in a minute of indexing", outcomes.count(False), at_most=0, detail=detail)
    quarter = len(memory) // 4
    early, late = statistics.median(memory[quarter : 2 * quarter]), statistics.median(memory[-quarter:])
    detail = f"{late:.0f} MB against {early:.0f} MB"
    report("Server's memory, last quarter of that minute / second quarter", late / early, at_most=1.1, detail=detail)


def main() -> None:
    sources = photos(picture_set("corel1k"))
    with scratch_folder() as temporary:
        folder, small, large = (Path(temporary).resolve() / name for name in ("pictures", "small", "large"))
        distinct_copies(sources, folder, len(sources))
        with Index(small) as index:
            index.add(folder)
        shutil.copytree(small, large)
        grow(large, LARGE, folder.with_name("synthetic"))  # It sorts last, so both first screens show real pictures.
        with server(small) as (small_url, _), server(large) as (large_url, _):
            search_overhead(large_url, large)
            first_screens(small_url, large_url)
        soak(small, folder, sources)


if __name__ == "__main__":
    main()
