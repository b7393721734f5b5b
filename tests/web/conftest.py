import os
import shutil
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from samples import save_scene, save_scenes, scene

from lookalike import Index
from lookalike.web.guard import Access
from lookalike.web.library import Library
from lookalike.web.server import listen, serving

PATIENCE_SECONDS = 120  # A first run compiles kernels.


@dataclass
class Site:
    url: str
    library: Library
    api: httpx.Client

    def get(self, route, **parameters):
        response = self.api.get(route, params=parameters)
        assert response.is_success, response.text
        return response.json()

    def id_of(self, name):
        return next(each["id"] for each in self.get("pictures", limit=1000)["pictures"] if each["name"] == name)

    def folder_id(self, name):
        return next(each["id"] for each in self.get("folders") if each["name"] == name)

    def upload(self, path):
        return self.api.post("uploads", params={"name": Path(path).name}, content=Path(path).read_bytes())


def start(stack, index_path, folder=None, host="127.0.0.1", port=0, update=True, watch=False, access=None, **settings):
    index = stack.enter_context(Index(index_path, **settings))
    library = stack.enter_context(Library(index, folder))
    if folder and update:
        library.updater.run()
    if watch:
        started = threading.Event()
        (watcher := threading.Thread(target=library.updater.follow, args=[started.set])).start()
        stack.callback(watcher.join)
        stack.callback(library.updater.stop.set)
        started.wait()
    listener = stack.enter_context(listen(host, port))
    access = access or Access.of((), None, allows_changes=False, needs_token=host != "127.0.0.1")
    url = stack.enter_context(serving(library, listener, access.at(host, *listener.getsockname()[:2])))
    base = f"http://127.0.0.1:{listener.getsockname()[1]}/api/v1/"
    api = stack.enter_context(httpx.Client(base_url=base, timeout=PATIENCE_SECONDS, trust_env=False))
    return Site(url, library, api)


@pytest.fixture
def serve(tmp_path):
    """Starts a server for one test. `serve.stop()` ends it early."""
    with ExitStack() as stack:

        def serve(folder=None, **options):
            return start(stack, tmp_path / "index", folder, **options)

        serve.stop = stack.close
        yield serve


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    root = tmp_path_factory.mktemp("web").resolve() / "photos"
    save_scenes(root / "home", 70)
    save_scenes(root / "trips" / "sea", 6, start=100)
    with Image.open(resources.files("lookalike.cli.demo") / "photos" / "astronaut.jpg") as photo:
        poster = photo.resize((640, 480))
    poster.save(root / "trips" / "poster.jpg", quality=95)
    poster.resize((400, 300)).save(root / "trips" / "small poster.jpg", quality=60)
    shutil.copyfile(root / "home" / "000.jpg", root / "trips" / "twin.jpg")
    return root


@pytest.fixture(scope="session")
def site(pictures):
    """A server that no test changes. Its index also holds a folder that is not served."""
    save_scenes(pictures.parent / "private", 2, start=300)
    with Index(pictures.parent / "index") as index:
        index.add(pictures.parent / "private")
    with ExitStack() as stack:
        yield start(stack, pictures.parent / "index", pictures)


# Playwright keeps an event loop running in this thread, which must not outlive the tests that use it.
@pytest.fixture(scope="module")
def browser():
    is_firefox = os.environ.get("LOOKALIKE_BROWSER") == "firefox"
    # The headless shell runs these tests in half the time.
    names = (
        ("firefox", "firefox-esr")
        if is_firefox
        else ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("LOOKALIKE_REQUIRE_ALL") else pytest.skip)(f"there is no {names[0]} on the PATH")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS / 2)
    with sync_playwright() as playwright:
        # Both take photos.test for this machine, without asking anyone.
        if is_firefox:
            preferences = {"network.dns.localDomains": "photos.test"}
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=preferences)
        else:
            flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP photos.test 127.0.0.1"]
            yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a page, and at the end checks that it threw nothing, broke no policy and loaded nothing from outside."""
    faults = []
    with ExitStack() as stack:

        def visit(site, query="", **options):
            # Without a GPU, an animation takes a whole core.
            usual = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
            context = stack.enter_context(browser.new_context(**usual | options))
            page, own = context.new_page(), (site.url.partition("?")[0], "data:")
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
            page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            page.goto(site.url + query)
            return page

        yield visit
    assert faults == []


@pytest.fixture
def copies(library):
    for seed in range(3):
        photo = save_scene(library / "photos" / f"{seed}.jpg", seed, (480, 360), quality=95)
        (library / "backup").mkdir(exist_ok=True)
        shutil.copy(photo, library / "backup" / f"{seed} copy.jpg")
    scene(0, (480, 360)).resize((240, 180)).save(library / "photos" / "small.jpg", quality=85)
    return library


@pytest.fixture
def serve_changeable(serve):
    def start_one(folder, **options):
        site = serve(folder, watch=True, access=Access.of([], "secret", allows_changes=True), **options)
        site.api.headers["Authorization"] = "bEaReR secret"
        return site

    return start_one


@pytest.fixture
def changeable(serve_changeable, copies):
    return serve_changeable(copies)
