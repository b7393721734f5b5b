"""Redraw docs/images from the demo's pictures. It needs the extra `test`, and Chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from lookalike import Index, explain
from lookalike.cli.demo.library import QUERY, write_library
from lookalike.web.library import Library
from lookalike.web.server import listen, serving

IMAGES = Path(__file__).parents[1] / "docs" / "images"
HOST = "127.0.0.1"
QUALITY = 82


def draw_page(folder: Path) -> None:
    with (
        Index(folder.with_name("index")) as index,
        Library(index, folder) as library,
        listen(HOST, 0) as listener,
        serving(library, listener, HOST) as url,
        sync_playwright() as playwright,
    ):
        library.updater.run()
        [query] = library.cards_at([folder / QUERY])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 720})
        page.goto(f"{url}?like={query.id}")
        page.locator(".tile").nth(1).hover()
        page.wait_for_load_state("networkidle")
        page.screenshot(path=IMAGES / "page.jpg", quality=QUALITY, animations="disabled")


def draw_explanation(folder: Path) -> None:
    explain(folder / QUERY, (folder / QUERY).with_name("mirrored.jpg")).image.save(
        IMAGES / "explanation.jpg", quality=QUALITY, optimize=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        pictures = Path(temporary).resolve() / "demo"
        write_library(pictures)
        draw_page(pictures)
        draw_explanation(pictures)
