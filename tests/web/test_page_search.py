"""Words, filters, videos and pages, and slips of the visitor."""

import re
import socket
import threading

import pytest
from films import drifting, write_video
from PIL import Image
from playwright.sync_api import expect
from samples import save_scene, save_scenes, scene

from lookalike import Index, Progress, TextMatches, UnavailableError
from lookalike.web.guard import Access


def test_results_for_words_improve_as_the_model_sees_more(site, visit, monkeypatch):
    seen, held = [0], []

    def search_text(index, text, *, top, within, where, budget, progress):
        seen[0] = min(79, seen[0] + budget)
        found = TextMatches(index.search(scene(1), top=seen[0], within=within)[:top] if seen[0] else [])
        found.seen, found.pictures = seen[0], 79
        return found

    monkeypatch.setattr(Index, "search_text", search_text)
    page = visit(site)
    page.route("**/words?*", lambda route: held.append(route) if seen[0] == 24 and not held else route.continue_())
    page.get_by_role("searchbox").fill("<a> dog")
    page.keyboard.press("Enter")
    expect(page.locator("#subtitle")).to_contain_text("seen 24 of 79")
    expect(page.locator(".tile")).to_have_count(24)
    held[0].continue_()
    expect(page.locator("#subtitle")).to_contain_text("seen all 79")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("<a> dog")


def test_the_models_download_shows_in_bytes(site, visit, monkeypatch):
    is_shown = threading.Event()

    def search_text(index, text, *, progress, **question):
        progress(Progress("downloading", 300_000_000, 1_500_000_000))
        is_shown.wait(60)
        raise UnavailableError("cannot download the model")

    monkeypatch.setattr(Index, "search_text", search_text)
    page = visit(site, "?text=dog")
    expect(page.locator("#activity")).to_contain_text("Downloading the model: 300 MB of 1.5 GB")
    is_shown.set()
    expect(page.locator("#activity")).to_be_hidden()


def test_filters_narrow_every_view_and_live_in_the_address(serve, visit, library):
    exif = Image.Exif()
    exif[272], exif[36867] = "Pixel 6", "2020:05:01 10:00:00"
    save_scene(library / "dated.jpg", 9, exif=exif)
    save_scenes(library, 2)
    page = visit(serve(library, method="lba"))
    page.get_by_role("button", name="Filters").click()
    for label, text in ("Taken from", "2020"), ("Camera", "pixel"):
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
    page.reload()
    expect(page.get_by_label("Camera")).to_have_value("pixel")
    expect(page.locator(".tile")).to_have_count(1)
    page.locator(".frame").click()
    expect(page.locator(".label")).to_have_count(1)
    page.get_by_label("Shorter side").fill("5000")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator(".label")).to_have_count(3)


def test_a_video_and_a_page_show_what_matched_and_the_video_plays_from_there(serve, visit, library, tmp_path):
    write_video(library / "film.webm", drifting([scene(1), scene(2)], 4, (192, 128)), codec="libvpx")
    scene(5).save(library / "scan.tif", save_all=True, append_images=[scene(2)])
    with Index(tmp_path / "index") as index:
        index.add(library, videos=True)
    site = serve(library)
    query = site.upload(save_scene(tmp_path / "shot.png", 2)).json()["id"]
    page = visit(site, f"?like={query}")
    expect(page.locator(".badge")).to_have_text(["Page 2", re.compile("0:0[4-7]")])
    expect(page.locator(".frame img").first).to_have_attribute("src", re.compile("page=1"))
    page.get_by_role("button", name="View large: film.webm").click()
    page.get_by_role("button", name="Play from").click()
    expect(page.locator("video")).to_have_js_property("videoWidth", 192)
    assert page.locator("video").evaluate("(video) => video.currentTime") >= 4
    assert site.api.get(f"pictures/{site.id_of('scan.tif')}/video").status_code == 404
    page.keyboard.press("Escape")
    page.get_by_role("button", name="More like this: scan.tif").click()
    expect(page.locator(".chip img")).to_have_attribute("src", re.compile("page=1"))
    expect(page.locator(".badge").filter(has_text="Page")).to_have_text("Page 2")
    page.get_by_role("link", name="Search from film.webm").click()
    expect(page.locator("#query-picture")).to_have_attribute("src", re.compile("time=[4-7]"))
    expect(page.locator(".badge").filter(has_text="Page")).to_have_text("Page 2")


def test_each_move_of_the_slider_is_one_step_back(site, visit):
    page = visit(site, f"?like={site.id_of('001.jpg')}")
    for value in ("20", "80"):
        page.get_by_role("slider").fill(value)
    page.go_back()
    expect(page.get_by_role("slider")).to_have_value("20")


def test_locating_in_a_folder_offers_to_widen(site, visit):
    page = visit(site, f"?like={site.id_of('poster.jpg')}&mode=locate&folder={site.folder_id('sea')}")
    expect(page.get_by_role("heading", name="None in this folder")).to_be_visible()
    page.get_by_role("button", name="Look in all folders").click()
    expect(page.locator(".tile")).to_have_count(2)


def test_an_edited_address_and_a_dropped_folder_get_plain_messages(site, visit):
    page = visit(site, f"?like={site.id_of('001.jpg')}&macro=7")
    expect(page.get_by_role("alert")).to_contain_text("a value for “macro” that cannot be used")
    page.get_by_role("button", name="Leave it out").click()
    expect(page.locator(".label").first).to_be_visible()
    page.evaluate("""() => {
        const items = [{ webkitGetAsEntry: () => ({ isDirectory: true }) }];
        dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { items } }));
    }""")
    expect(page.locator("#toast")).to_contain_text("That is a folder")


def test_closing_why_gives_the_focus_back(site, visit):
    page = visit(site, f"?like={site.id_of('001.jpg')}&view={site.id_of('002.jpg')}&why=1")
    page.locator(".why-sheet").press("Escape")
    expect(page.get_by_role("button", name="Why?")).to_be_focused()
    expect(page.locator(".why-sheet")).to_be_hidden()


@pytest.mark.parametrize("query", ["", "?like=1"])
def test_on_a_phone_the_buttons_lie_clear_of_a_portrait(query, serve, visit, library):
    for seed in range(6):
        save_scene(library / f"{seed}.jpg", seed, (100, 200))
    page = visit(serve(library, method="lba"), query, viewport={"width": 340, "height": 700}, has_touch=True)
    tile = page.locator(".tile").nth(1)
    frame, outer, tools = (each.bounding_box() for each in (tile.locator(".frame"), tile, tile.locator("button").last))
    assert tools["y"] >= frame["y"] + frame["height"]
    assert tools["x"] + tools["width"] <= outer["x"] + outer["width"] + 1
    tile.get_by_role("button", name="View large").click()
    expect(page.get_by_role("dialog")).to_be_visible()


def test_under_another_name_over_plain_http_the_token_opens_the_page_and_copying_works(serve, visit, library):
    save_scenes(library, 1)
    site = serve(library, method="lba", access=Access.of(["photos.test"], "secret", allows_changes=False))
    site.url = f"http://photos.test:{site.api.base_url.port}/"
    page = visit(site)
    expect(page.get_by_role("heading")).to_have_text("Lookalike needs its token")
    page.goto(f"{site.url}?view=1&token=secret")
    assert page.evaluate("navigator.clipboard") is None
    page.get_by_role("button", name="Copy path").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert "secret" not in page.url


def test_on_the_network_the_machines_own_name_is_allowed(serve):
    site = serve(host="0.0.0.0", method="lba")
    headers = {"Authorization": f"Bearer {site.url.partition('token=')[2]}", "Host": socket.gethostname().upper()}
    assert site.api.get("status", headers=headers).status_code == 200
