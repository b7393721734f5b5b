"""How the page looks when it is empty, busy, offline or in trouble, and on other screens."""

import shutil
import sys

import pytest
from playwright.sync_api import expect
from samples import save_scene, save_scenes

from lookalike.results import Progress

pytestmark = pytest.mark.slow

PLAIN = {"method": "lba", "keypoints": False}


def test_pictures_appear_as_they_are_indexed(serve, visit, tmp_path):
    save_scenes(tmp_path / "in", 3)
    site = serve(tmp_path / "in", update=False, **PLAIN)
    site.library.updater.progress = Progress("indexing", 1, 3)
    page = visit(site)
    expect(page.get_by_role("progressbar", name="Indexing 1 of 3")).to_be_visible()
    expect(page.get_by_text("Reading your pictures")).to_be_visible()
    site.library.updater.run()
    expect(page.locator(".tile")).to_have_count(3)
    expect(page.get_by_role("progressbar")).to_be_hidden()
    page.locator(".frame").first.click()
    expect(page.locator(".label")).to_have_count(3)
    save_scenes(tmp_path / "in", 1, start=3)
    site.library.updater.run()
    expect(page.locator(".label")).to_have_count(4)


def test_an_empty_folder_says_what_to_do(serve, visit, tmp_path):
    (tmp_path / "in").mkdir()
    expect(visit(serve(tmp_path / "in", **PLAIN)).locator(".notice")).to_contain_text("lookalike serve FOLDER")


def test_a_plain_method_hides_what_it_cannot_do_and_offline_files_are_marked(serve, visit, tmp_path):
    save_scenes(tmp_path / "in", 2)
    site = serve(tmp_path / "in", **PLAIN)
    shutil.rmtree(tmp_path / "in")
    page = visit(site, "?like=1&view=2")
    expect(page.get_by_role("dialog")).to_contain_text("Is its drive plugged in?")
    expect(page.locator("#query-hint")).to_contain_text("Offline")
    expect(page.locator(".tile", has_text="Offline").filter(has_text="No preview")).to_have_count(2)
    for control in ("#why", "#weights", "#part"):
        expect(page.locator(control)).to_be_hidden()
    page.goto(f"{site.url}?mode=duplicates")
    expect(page.locator("#actions")).to_contain_text("lookalike index --keypoints")


def test_the_page_survives_a_restart_of_the_server(serve, visit, tmp_path):
    save_scenes(tmp_path / "in", 2)
    site = serve(tmp_path / "in", **PLAIN)
    page = visit(site)
    expect(page.locator("#subtitle")).to_contain_text("2 pictures")
    serve.stop()
    expect(page.locator("#banner")).to_contain_text("not answering")
    page.locator(".frame").first.click()
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    serve(tmp_path / "in", port=site.api.base_url.port)
    expect(page.locator(".label")).to_have_count(2)
    expect(page.locator("#query")).to_be_visible()
    expect(page.locator("#banner")).to_be_hidden()


def test_mistakes_are_explained(site, visit):
    page = visit(site, "?like=99999")
    expect(page.get_by_role("alert")).to_contain_text("That picture is not in the index")
    page.locator("#file").set_input_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"words"})
    expect(page.locator("#toast")).to_contain_text("notes.txt: not a picture")


@pytest.mark.skipif(sys.platform == "win32", reason="needs such file names")
def test_names_stay_text(serve, visit, tmp_path):
    name = "\"'><img src=x onerror=alert(1)>.jpg"
    save_scene(tmp_path / "in" / "<i>folder" / name, 1)
    page = visit(serve(tmp_path / "in", **PLAIN), "?like=1&view=1")
    for place in ("#viewer-name", "#query-name", ".label span"):
        expect(page.locator(place)).to_have_text(name)
    expect(page.locator("option").last).to_have_text("<i>folder")
    expect(page.locator("i, img[src=x]")).to_have_count(0)


def test_the_printed_address_lets_a_browser_in_beyond_loopback(serve, visit, tmp_path):
    save_scenes(tmp_path / "in", 1)
    page = visit(serve(tmp_path / "in", host="0.0.0.0", **PLAIN))
    expect(page.locator(".frame img")).to_have_js_property("naturalWidth", 192)
    assert "token" not in page.url


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(247, 247, 249)"), ("dark", "rgb(17, 18, 22)")])
def test_the_colours_follow_the_system(site, visit, scheme, background):
    expect(visit(site, color_scheme=scheme).locator("html")).to_have_css("background-color", background)


@pytest.mark.parametrize("query", ["", "?like=5&like=6&unlike=7", "?mode=duplicates", "?like=5&view=6&why=1"])
def test_each_view_fits_a_phone_and_names_its_controls(site, visit, query):
    page = visit(site, query, viewport={"width": 340, "height": 700}, has_touch=True)
    expect(page.locator(".why-sheet" if "why" in query else ".tile").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    lines = [line.strip() for line in page.locator("body").aria_snapshot().splitlines()]
    roles = ("button", "link", "slider", "combobox", "radio", "img", "dialog")
    assert [line for line in lines if line.startswith(tuple(f"- {role}" for role in roles)) and '"' not in line] == []


def test_items_are_shown_and_their_keys_and_attributes_stay_text(serve, visit, tmp_path):
    site, markup = serve(), "<img src=x onerror=alert(1)>"
    picture = save_scene(tmp_path / "a.jpg", 1)
    site.library.index.put_many([(markup, picture, {"<b>": markup}), ("../x\0", picture)])
    page = visit(site, "?like=1&view=1")
    expect(page.locator("#viewer-name")).to_have_text(markup)
    expect(page.locator("dd.attributes")).to_have_text(f"<b>: {markup}")
    page.goto(site.url)
    expect(page.locator(".tile img")).to_have_count(2)
    page.goto(f"{site.url}?mode=duplicates")
    expect(page.locator(".group .place")).to_have_text(["An item"] * 2)
