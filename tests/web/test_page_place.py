"""The page says what is true, and keeps the visitor's place."""

import os
import re
import shutil
import sys

import pytest
from playwright.sync_api import expect
from samples import save_scene, save_scenes, scene

PLAIN = {"method": "lba", "keypoints": False}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}


@pytest.mark.skipif(sys.platform != "linux", reason="needs such file names")
def test_the_folder_is_still_followed_after_a_name_that_is_not_utf_8(serve, visit, library):
    page = visit(serve(library, watch=True, **PLAIN))
    save_scene(library / os.fsdecode(b"caf\xe9.jpg"), 1)
    expect(page.locator(".frame img")).to_have_js_property("naturalWidth", 192, timeout=20_000)
    save_scene(library / "later.jpg", 2)
    expect(page.locator(".tile")).to_have_count(2, timeout=20_000)


def test_without_a_watch_the_page_says_that_it_polls(serve, visit, library, monkeypatch):
    monkeypatch.setattr("watchfiles.watch", lambda *arguments, **options: 1 / 0)
    page = visit(serve(library, watch=True, **PLAIN))
    expect(page.locator("#banner")).to_contain_text("looked through every 2 seconds")
    save_scene(library / "new.jpg", 5)
    expect(page.locator(".tile")).to_have_count(1, timeout=20_000)


def test_unreadable_files_are_listed_once_and_missing_ones_can_be_forgotten(serve_changeable, visit, library):
    save_scenes(library / "trip", 1)
    save_scenes(library / "card", 2, start=5)
    page = visit(serve_changeable(library, **PLAIN))
    (library / "trip" / "bad.jpg").write_text("no picture")
    page.get_by_role("link", name="1 file could not be read").click()
    (library / "trip").rename(library / "journey")
    expect(page.locator(".file")).to_have_text([re.compile("journey.bad.jpgNot a picture")])
    page.go_back()
    library.rename(library.with_name("unplugged"))
    page.get_by_role("button", name="Forget the missing files").click()
    expect(page.locator("#toast")).to_contain_text("3 missing files forgotten")


def test_why_is_asked_again_when_the_server_is_back_and_a_phone_shows_the_banner(site, visit):
    page = visit(site, f"?like={site.id_of('001.jpg')}&view={site.id_of('002.jpg')}", **PHONE)
    expect(page.locator("#why")).to_be_visible()
    page.route("**/api/v1/{status,explain}*", lambda route: route.abort())
    page.locator("#why").click()
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    expect(page.locator("#viewer .banner")).to_be_in_viewport(ratio=1)
    page.unroute_all()
    expect(page.locator(".why-sheet")).to_be_visible()


def test_the_query_the_viewed_picture_and_the_folder_are_followed_through_a_renaming(serve, visit, library):
    files = save_scenes(library / "trip", 3)
    site = serve(library, watch=True, **PLAIN)
    page = visit(site, f"?like={site.id_of('000.jpg')}&folder={site.folder_id('trip')}&view={site.id_of('001.jpg')}")
    expect(page.locator(".tile")).to_have_count(3)
    files[0].rename(files[0].with_name("query.jpg"))
    files[1].rename(files[1].with_name("viewed.jpg"))
    (library / "trip").rename(library / "journey")
    expect(page.locator("#facts .path")).to_have_text(str(library / "journey" / "viewed.jpg"))
    expect(page.locator("#query-name")).to_have_text("query.jpg")
    expect(page.locator("#subtitle")).to_contain_text("3 pictures in journey")
    (library / "journey" / "viewed.jpg").unlink()
    expect(page.locator("#viewer-name")).to_have_text(re.compile("query|002"))


def test_the_view_and_the_focus_stay_when_files_are_added_above(serve, visit, library):
    files = save_scenes(library / "z", 50)
    page = visit(site := serve(library, **PLAIN), viewport={"width": 800, "height": 500})
    (tile := page.get_by_role("link", name="Search from 048.jpg")).focus()
    for number in range(40):
        (library / "a").mkdir(exist_ok=True)
        shutil.copy(files[0], library / "a" / f"{number}.jpg")
    files[48].rename(files[48].with_name("048b.jpg"))
    site.library.updater.run()
    expect(tile).to_have_count(0)
    expect(tile := page.get_by_role("link", name="Search from 048b.jpg")).to_be_focused()
    expect(page.get_by_role("link", name="Search from 045.jpg")).to_be_in_viewport()


def test_a_later_page_keeps_its_own_size_and_stays_the_example(serve, visit, library):
    scene(1, (300, 200)).save(library / "scan.tif", save_all=True, append_images=[scene(2, (200, 400))])
    save_scene(library / "a.jpg", 2, (200, 400))
    page = visit(site := serve(library), f"?like={site.id_of('a.jpg')}")
    page.get_by_role("button", name="More like this: scan.tif").dispatch_event("click")
    expect(page).to_have_url(re.compile("like=\\d+%7Epage%3D1"))
    page.get_by_role("link", name="Search from scan.tif").click()
    expect(page.locator("#query-name")).to_have_text("scan.tif")
    page.locator("#part").click()
    expect(page.locator("#query-hint")).to_have_text("A part of 100 × 200 pixels")


def test_slips_are_caught_in_their_fields_and_the_rest_is_kept(site, visit):
    others = "".join(f"&like={each['id']}" for each in site.get("pictures", limit=32)["pictures"])
    page = visit(site, f"?{others}")
    page.get_by_role("button", name="More like this: 040.jpg").dispatch_event("click")
    expect(page.locator("#toast")).to_contain_text("up to 32 examples")
    page.locator("#text").fill("half typed")
    page.locator("#folder").select_option(label="trips")
    page.locator("#show-filters").click()
    for field, text in ("#from", "2019-02-30"), ("#from", ""), ("#min-side", "1,000"):
        page.locator(field).fill(text)
        page.locator(field).press("Enter")
        expect(page.locator(f"{field}:invalid")).to_have_count(int("-" in text))
    expect(page).to_have_url(re.compile("like=.*min_side=1000"))
    page.locator("#min-side").fill("200")
    page.locator("#min-side").press("Enter")
    expect(page.locator("#subtitle")).to_have_text("The closest of the pictures in trips that pass the filters")
    expect(page.locator("#text")).to_have_value("half typed")


def test_a_reopened_view_has_arrows_and_a_double_tap_only_closes_it(site, visit):
    page = visit(site, f"?view={site.id_of('068.jpg')}", **PHONE)
    expect(page.locator("#previous")).to_have_attribute("aria-disabled", "false")
    page.locator("#previous").click()
    expect(page.locator("#viewer-name")).to_have_text("067.jpg")
    page.locator("#close").dblclick(delay=50)
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert page.url == site.url
    assert page.locator("#folder").evaluate("box => box.clientWidth") >= 120
