"""Searching by eye, in Chromium."""

import base64
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from samples import save_scene

SEND_FILE = """([type, data]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(data), (each) => each.charCodeAt())], "mine.png"));
    const options = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer };
    document.body.dispatchEvent(type === "drop" ? new DragEvent(type, options) : new ClipboardEvent(type, options));
}"""


def link(page, name):
    return page.get_by_role("link", name=f"Search from {name}", exact=True)


def expect_results(page, site, **question):
    names = [match["name"] for match in site.get("search", top=60, **question)]
    expect(page.locator(".label span")).to_have_text(names)


def parameter(page, name):
    page.wait_for_url(re.compile(f"[?&]{name}="))
    return parse_qs(urlsplit(page.url).query)[name][0]


def test_browse_search_reload_and_go_back(site, visit):
    page = visit(site)
    expect(page.locator("#subtitle")).to_contain_text("79 pictures")
    page.mouse.wheel(0, 5000)
    expect(page.locator(".tile")).to_have_count(79)
    link(page, "104.jpg").click()
    expect_results(page, site, like=site.id_of("104.jpg"))
    page.locator(".frame").nth(1).click()
    expect(page.locator("#query-name")).not_to_have_text("104.jpg")
    page.go_back()
    expect(page.locator("#query-name")).to_have_text("104.jpg")
    page.reload()
    expect(page.locator("#query-name")).to_have_text("104.jpg")
    expect_results(page, site, like=site.id_of("104.jpg"))
    page.go_back()
    expect(link(page, "104.jpg")).to_be_focused()
    expect(link(page, "104.jpg")).to_be_in_viewport()
    expect(page.locator("#query")).to_be_hidden()


@pytest.mark.parametrize("way", ["pick", *(pytest.param(each, marks=pytest.mark.slow) for each in ("drop", "paste"))])
def test_search_with_a_file(site, visit, tmp_path, way):
    page, file = visit(site), save_scene(tmp_path / "mine.png", 7)
    if way == "pick":
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Search with a picture").click()
        chooser.value.set_files(file)
    else:
        page.evaluate(SEND_FILE, [way, base64.b64encode(file.read_bytes()).decode()])
    expect(page.locator(".label span").first).to_have_text("007.jpg")
    page.reload()
    expect(page.locator("#query-name")).to_have_text("mine.png")
    expect(page.locator("#query-picture")).to_have_js_property("naturalWidth", 192)


def test_a_drawn_rectangle_is_searched_by_and_located(site, visit):
    poster = site.id_of("poster.jpg")
    page = visit(site, f"?like={poster}")
    expect(page.locator("#query-name")).to_have_text("poster.jpg")
    canvas = page.locator("#canvas").bounding_box()
    for share, act in ((0.75, page.mouse.down), (0.25, page.mouse.up)):
        page.mouse.move(canvas["x"] + share * canvas["width"], canvas["y"] + share * canvas["height"])
        act()
    region = parameter(page, "region")
    assert list(map(int, region.split(","))) == pytest.approx([160, 120, 320, 240], abs=4)
    expect_results(page, site, like=poster, region=region)
    page.get_by_label("Where it appears").first.check()
    frame = link(page, "small poster.jpg")
    expect(frame.locator("rect")).to_be_visible()
    outer, box = frame.bounding_box(), frame.locator("rect").bounding_box()
    assert ((box["x"] - outer["x"]) / outer["width"], box["height"] / outer["height"]) == pytest.approx(
        (0.25, 0.5), abs=0.04
    )
    page.get_by_role("button", name="Use all of the picture").click()
    expect(page.locator("#region")).to_be_hidden()


def test_more_less_slider_and_folder_shape_the_search(site, visit):
    query = site.id_of("001.jpg")
    page = visit(site, f"?like={query}")
    more = site.get("search", like=query)[3]
    page.get_by_role("button", name=f"More like this: {more['name']}").click()
    question = {"like": [query, more["id"]]}
    less = site.get("search", **question)[5]
    page.get_by_role("button", name=f"Less like this: {less['name']}").click()
    expect_results(page, site, unlike=less["id"], **question)
    page.get_by_role("slider").fill("0")
    expect_results(page, site, unlike=less["id"], macro=1, **question)
    page.get_by_role("button", name="Remove example 1 from “Less like”").click()
    page.get_by_role("combobox", name="Folder").select_option(site.folder_id("trips"))
    expect_results(page, site, macro=1, folder=site.folder_id("trips"), **question)


def test_the_large_view_copies_the_path_and_says_why(site, visit):
    query = site.id_of("001.jpg")
    page = visit(site, f"?like={query}", permissions=["clipboard-read", "clipboard-write"])
    second, third = site.get("search", like=query)[1:3]
    page.get_by_role("button", name=f"View large: {second['name']}").click()
    viewer = page.get_by_role("dialog")
    for fact in (second["path"], "192 × 128", "Modified"):
        expect(viewer).to_contain_text(fact)
    viewer.get_by_role("button", name="Copy path").click()
    expect(viewer.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == second["path"]
    viewer.get_by_role("button", name="Why?").click()
    viewer.get_by_role("button", name="Next picture").click()
    page.reload()
    expect(viewer).to_contain_text(f"Similarity {site.get('explain', first=query, second=third['id'])['score']:.3f}")
    expect(viewer.locator(".pair img")).to_have_count(10)
    page.go_back()
    expect(viewer).to_be_hidden()
    expect_results(page, site, like=query)


def test_duplicates_mark_the_best_copy_and_download(site, visit):
    page = visit(site)
    page.get_by_role("link", name="Duplicates").click()
    expect(page.locator(".tile", has_text="Best copy").locator("b")).to_have_text(["000.jpg", "poster.jpg"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the list").click()
    assert download.value.suggested_filename == "duplicates.csv"
    assert "twin.jpg" in download.value.path().read_text()


@pytest.mark.slow
def test_the_keyboard_does_it_all(site, visit):
    page = visit(site)
    expect(page.locator("#subtitle")).to_contain_text("79 pictures")
    page.get_by_role("button", name="Search with a picture").focus()
    for key in ("Tab", "ArrowDown", "ArrowUp", "ArrowRight", "v"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="001.jpg")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("dialog", name="002.jpg")).to_be_visible()
    page.keyboard.press("Escape")
    expect(link(page, "002.jpg")).to_be_focused()
    page.keyboard.press("Enter")
    expect_results(page, site, like=site.id_of("002.jpg"))
    for key in ("ArrowRight", "+"):
        page.keyboard.press(key)
    expect(page.locator(".chip")).to_have_count(1)
    page.get_by_role("button", name="Select a part").press("Enter")
    for key in ("ArrowLeft", "Shift+ArrowDown"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("region=42%2C32%2C96%2C68"))
