"""The web page: searches and the first screen, how soon a new file shows, and many clients while files change."""

import os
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
from itertools import count
from pathlib import Path

import httpx
import psutil
from harness import distinct_copies, photos, picture_set, race, report, scratch_folder, seconds, unpack_release
from playwright.sync_api import Browser, sync_playwright
from synthetic import grow

from lookalike import Index

LARGE = 100_000
CLIENTS = 20
SOAK_SECONDS = int(sys.argv[1]) if sys.argv[1:] else 300
RELEASE = "38cdec6"

# Resolves to the milliseconds since navigation began, once every tile in sight shows its picture.
FIRST_SCREEN = """() => new Promise(function check(done) {
    const images = [...document.querySelectorAll(".frame img")];
    const seen = images.filter((image) => image.getBoundingClientRect().top < innerHeight);
    if (seen.length && seen.every((image) => image.complete && image.naturalWidth)) done(performance.now());
    else setTimeout(check, 5, done);
})"""


@contextmanager
def server(index: Path, *folder: Path, source: Path | None = None) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "lookalike", "serve", *folder, "--index", index, "--port", "0", "--no-browser"]
    command += [] if source else ["--no-token"]
    env = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=env) as process:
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
            http, direct = (1000 * each for each in race(*jobs, rounds=100))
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


def wait_until_indexed(api: httpx.Client) -> None:
    while get(api, "status")["indexing"]:
        time.sleep(0.5)


def search_with_each(api: httpx.Client, numbers: Iterator[int]) -> None:
    get(api, "search", like=1 + 37 * next(numbers) % 1000, top=60)


def against_the_release(folder: Path, index: Path) -> None:
    unpack_release(RELEASE, old := folder.with_name("release"))
    with server(index, folder) as (ours, _), server(old / "index", folder, source=old / "src") as (theirs, _):
        with client(ours) as our_api, client(theirs) as their_api:
            wait_until_indexed(their_api)
            shutil.copytree(old / "index", old / "migrated")
            with server(old / "migrated", folder) as (migrated, _), client(migrated) as migrated_api:
                wait_until_indexed(migrated_api)
                jobs = [partial(search_with_each, api, count(1)) for api in (our_api, migrated_api, their_api)]
                race(*jobs)
                now, same_rows, before = race(*jobs, rounds=200)
        report("A query over HTTP / the last release", now / before, at_most=1, detail=f"{1000 * now:.1f} ms")
        report("  on that release's own index", same_rows / before, at_most=1, detail=f"{1000 * same_rows:.1f} ms")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            times = [[first_screen(browser, url) for url in (ours, theirs)] for _ in range(15)]
    now, before = map(statistics.median, zip(*times, strict=True))
    report("The first screen / the last release", now / before, at_most=1, detail=f"{now:.0f} ms")


def new_files(folder: Path, index: Path, sources: list[Path]) -> None:
    """The files are hard links to a thousand, in an index that has 100,000 rows besides."""
    originals = distinct_copies(sources, folder, len(sources))
    for number in range(1, LARGE // len(originals)):
        (folder / f"{number:04}").mkdir()
        for path in originals:
            os.link(path, folder / f"{number:04}" / path.name)
    with server(index, folder) as (url, _), client(url) as api, sync_playwright() as playwright:
        wait_until_indexed(api)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.goto(url)
        times = []
        for number, source in enumerate(photos(picture_set("landmarks"))[:9]):
            time.sleep(2.3)
            shutil.copy(source, folder / f"new {number}.jpg")
            times.append(seconds(page.get_by_role("link", name=f"Search from new {number}.jpg").wait_for))
    report(
        "Seconds until a new file shows, among 100,000",
        statistics.median(times),
        at_most=5,
        detail=f"at most {max(times):.1f}",
    )


def keep_asking(url: str, until: float, sources: list[Path], seed: int) -> list[bool]:
    """Whether each request was answered without a fault of the server's. A picture may have gone meanwhile."""
    rng, outcomes = random.Random(seed), []
    with client(url) as api:
        while time.monotonic() < until:
            try:
                ids = [each["id"] for each in get(api, "pictures", limit=200)["pictures"]]
                upload = api.post("uploads", content=rng.choice(sources).read_bytes()).json()["id"]
                routes = [
                    f"{job}?like={each}&top=60" for job in ("search", "locate") for each in (upload, rng.choice(ids))
                ]
                routes += [
                    f"pictures/{each}/thumbnail?size={rng.choice(('small', 'large'))}" for each in rng.sample(ids, 6)
                ]
                outcomes += [api.get(route).status_code < 500 for route in routes]
            except httpx.HTTPError:
                outcomes.append(False)
    return outcomes


def change_files(folder: Path, sources: list[Path], turn: int) -> None:
    """One comes, one is edited, one is renamed and one goes, all among the first that are listed."""
    files = random.Random(turn).sample(sorted((folder / "0000").iterdir())[:150], 3)
    files[0].write_bytes(sources[turn % len(sources)].read_bytes() + turn.to_bytes(9))
    shutil.copy(files[0], files[0].with_name(f"0 added {turn}.jpg"))
    files[1].rename(files[1].with_name(f"0 renamed {turn}.jpg"))
    files[2].unlink()


def soak(index: Path, folder: Path, sources: list[Path]) -> None:
    with server(index, folder) as (url, process), client(url) as api, ThreadPoolExecutor(CLIENTS) as pool:
        until, memory = time.monotonic() + SOAK_SECONDS, []
        clients = [pool.submit(keep_asking, url, until, sources, seed) for seed in range(CLIENTS)]
        while time.monotonic() < until:
            change_files(folder, sources, len(memory))
            memory.append(process.memory_info().rss / 1e6)
            time.sleep(0.5)
        outcomes = [outcome for each in clients for outcome in each.result()]
        time.sleep(5)
        listed = {each["path"] for each in get(api, "pictures", limit=1000)["pictures"]}
    detail = f"{len(outcomes):,} requests; {4 * len(memory):,} changes"
    report(f"Faults for {CLIENTS} clients in {SOAK_SECONDS} s", outcomes.count(False), at_most=0, detail=detail)
    report("  files that the list then has wrong", len(listed ^ set(map(str, photos(folder)))), at_most=0)
    quarter = len(memory) // 4
    early, late = statistics.median(memory[quarter : 2 * quarter]), statistics.median(memory[-quarter:])
    detail = f"{late:.0f} MB against {early:.0f} MB"
    report("  the server's memory, last quarter / second quarter", late / early, at_most=1.1, detail=detail)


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
        against_the_release(folder, small)
        soak(small, folder, sources)
        new_files(folder.with_name("many"), large, sources)


if __name__ == "__main__":
    main()
