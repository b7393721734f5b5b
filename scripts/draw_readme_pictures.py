"""Redraw docs/images from the demo's pictures. It needs the extra `test`, and Chromium on the PATH."""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from lookalike import Index, explain
from lookalike.cli.demo.library import QUERY, write_library
from lookalike.web.guard import Access
from lookalike.web.library import Library
from lookalike.web.server import listen, serving

IMAGES = Path(__file__).parents[1] / "docs" / "images"
HOST = "127.0.0.1"
QUALITY = 82


def draw_pages(folder: Path) -> None:
    with (
        Index(folder.with_name("index")) as index,
        Library(index, folder) as library,
        listen(HOST, 0) as listener,
        serving(library, listener, Access(allows_changes=True)) as url,
        sync_playwright() as playwright,
    ):
        library.updater.run()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1480, "height": 740})
        for name, query in {"page": f"like={index.entry(folder / QUERY).id}", "duplicates": "mode=duplicates"}.items():
            page.goto(f"{url}?{query}")
            page.locator(".tile").nth(1).hover()
            page.wait_for_timeout(3000)
            page.screenshot(path=IMAGES / f"{name}.jpg", quality=QUALITY, animations="disabled")
            (folder / "backup").mkdir(exist_ok=True)
            for subject in ("astronaut", "cat"):
                shutil.copy(folder / subject / "original.jpg", folder / "backup" / f"{subject}.jpg")
            library.updater.run()


def draw_explanation(folder: Path) -> None:
    explain(folder / QUERY, (folder / QUERY).with_name("mirrored.jpg")).image.save(
        IMAGES / "explanation.jpg", quality=QUALITY, optimize=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        pictures = Path(temporary).resolve() / "Pictures" / "Demo photos"
        os.environ["LOOKALIKE_HOME"] = str(pictures.with_name("home"))
        write_library(pictures)
        draw_pages(pictures)
        draw_explanation(pictures)
