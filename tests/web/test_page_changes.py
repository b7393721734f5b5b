"""The page while the library or the server moves on."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from samples import save_scene, save_scenes

from lookalike import Index
from lookalike.results import Progress

pytestmark = pytest.mark.slow

PLAIN = {"method": "lba", "keypoints": False}


def expect_names(page, *names):
    expect(page.locator(".frame")).to_have_count(len(names))
    for name in names:
        expect(page.get_by_role("link", name=f"Search from {name}", exact=True)).to_be_visible()


def test_added_renamed_and_deleted_files_are_followed(serve, visit, library):
    first, second = save_scenes(library, 2)
    page = visit(serve(library, watch=True, **PLAIN))
    expect_names(page, "000.jpg", "001.jpg")
    save_scene(library / "trip" / "new.jpg", 5)
    first.rename(library / "renamed.jpg")
    second.unlink()
    expect_names(page, "renamed.jpg", "new.jpg")
    shutil.rmtree(library / "trip")
    expect_names(page, "renamed.jpg")


def test_the_button_finds_what_sent_no_event(serve, visit, library, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError("this drive sends no events")

    monkeypatch.setattr("watchfiles.watch", refuse)
    save_scenes(library, 1)
    page = visit(serve(library, watch=True, **PLAIN))
    expect(page.locator("#subtitle")).to_contain_text("1 picture")
    save_scene(library / "new.jpg", 5)
    page.get_by_role("button", name="Rescan the folder").click()
    expect_names(page, "000.jpg", "new.jpg")


def test_an_unplugged_folder_goes_offline_and_its_previews_return(serve, visit, library):
    save_scenes(library, 1)
    site = serve(library, watch=True, **PLAIN)
    library.rename(away := library.with_name("away"))
    page = visit(site)
    expect(page.locator(".tile", has_text="Offline")).to_contain_text("No preview")
    away.rename(library)
    expect(page.locator(".frame img")).to_have_js_property("naturalWidth", 192)
    save_scene(library / "new.jpg", 5)
    expect_names(page, "000.jpg", "new.jpg")
    library.rename(away)
    expect(page.locator(".tile", has_text="Offline")).to_have_count(2)


def test_the_grid_and_the_place_outlast_a_stop_of_the_server(serve, visit, pictures):
    site = serve(pictures, **PLAIN)
    page = visit(site, viewport={"width": 800, "height": 400})
    expect(page.locator(".tile")).to_have_count(60)
    serve.stop()
    page.locator(".tile").last.scroll_into_view_if_needed()
    expect(page.locator("#banner")).to_contain_text("not answering")
    expect(page.locator(".tile").nth(59)).to_be_in_viewport()
    serve(pictures, port=site.api.base_url.port)
    expect(page.locator(".tile")).to_have_count(79)
    expect(page.locator(".tile").nth(59)).to_be_in_viewport()
    expect(page.locator(".missing")).to_have_count(0)


def test_a_suspended_server_gets_a_notice_even_over_the_large_view(site, visit):
    page = visit(site, f"?view={site.id_of('001.jpg')}")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.route("**/status", lambda route: None)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not answering")
    page.unroute_all(behavior="ignoreErrors")
    page.locator("#file").set_input_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"words"})
    expect(page.get_by_role("dialog").locator("#toast")).to_contain_text("not a picture")


def test_the_ids_of_another_library_show_nothing(serve, visit, library, tmp_path):
    save_scenes(library, 2)
    site = serve(library, **PLAIN)
    page = visit(site, f"?like={site.id_of('000.jpg')}")
    expect(page.locator("#query-name")).to_have_text("000.jpg")
    page.get_by_role("link", name="Pictures", exact=True).click()
    serve.stop()
    shutil.rmtree(tmp_path / "index")
    save_scenes(tmp_path / "other", 3, start=50)
    serve(tmp_path / "other", port=site.api.base_url.port, **PLAIN)
    expect(page.locator(".tile")).to_have_count(3)
    page.go_back()
    expect(page.get_by_role("heading", name="No longer here")).to_be_visible()
    expect(page.locator("#query")).to_be_hidden()


def test_a_rectangle_outlives_a_change_and_a_search_outlives_an_example(serve, visit, library):
    files = save_scenes(library, 4)
    site = serve(library, **PLAIN)
    page = visit(site, f"?like={site.id_of('000.jpg')}")
    page.get_by_role("button", name="Less like this: 002.jpg").dblclick(delay=80)
    expect(page.locator(".chip")).to_have_count(1)
    canvas = page.locator("#canvas").bounding_box()
    page.mouse.move(canvas["x"] + 20, canvas["y"] + 20)
    page.mouse.down()
    page.mouse.move(canvas["x"] + 120, canvas["y"] + 120)
    files[2].unlink()
    site.library.updater.run()
    expect(page.locator(".chip")).to_have_count(0)
    expect(page.locator(".label")).to_have_count(3)
    expect(page.locator("#region")).to_be_visible()
    page.mouse.up()
    expect(page).to_have_url(re.compile("region="))


def test_duplicates_follow_the_first_indexing_and_files_that_the_index_still_lists(serve, visit, library):
    first, second = save_scenes(library, 2)
    site = serve(library, **PLAIN)
    site.library.updater.progress = Progress("indexing", 2, 5)
    page = visit(site, "?mode=duplicates")
    expect(page.get_by_role("heading", name="None so far")).to_be_visible()
    for source, name in (first, "a.jpg"), (first, "b.jpg"), (second, "c.jpg"):
        shutil.copy(source, library / name)
    site.library.updater.run()
    expect(page.locator(".group")).to_have_count(2)
    first.unlink()
    second.unlink()
    assert "000.jpg" not in site.api.get("duplicates.csv").text
    page.reload()
    expect(page.locator(".group b")).to_have_text(["a.jpg", "b.jpg"])


def test_the_next_page_follows_an_entry_that_has_gone(serve, library):
    files = save_scenes(library, 4)
    site = serve(library, **PLAIN)
    cursor = site.get("pictures", limit=2)["next"]
    files[1].unlink()
    site.library.updater.run()
    assert [each["name"] for each in site.get("pictures", after=cursor)["pictures"]] == ["002.jpg", "003.jpg"]


def test_an_edited_twin_shows_its_own_picture_and_is_not_kept(serve, library):
    shutil.copy(save_scene(library / "a.jpg", 1), library / "b.jpg")
    site = serve(library, **PLAIN)
    addresses = [site.api.base_url.join(each["thumbnail"]) for each in site.get("pictures")["pictures"]]
    before = site.api.get(addresses[0]).content
    save_scene(library / "a.jpg", 2)
    edited, twin = map(site.api.get, addresses)
    assert edited.content != before == twin.content
    assert (edited.headers["cache-control"], "immutable" in twin.headers["cache-control"]) == ("no-store", True)


def test_a_refresh_lists_only_the_folders_that_changed(library, tmp_path):
    old = save_scenes(library / "old", 2)
    with Index(tmp_path / "index", **PLAIN) as index:
        index.add(library, exclude="private")
        changed = [save_scene(library / name, 7) for name in ("new.jpg", "private/a.jpg", "../outside.jpg")]
        old[0].rename(old[0].with_name("unreported.jpg"))
        report = index.refresh([*changed, library / "private"])
        assert (report.added, report.unchanged, report.moved) == (1, 0, 0)
        assert index.refresh(old[0]).moved == 1
        assert index.info().folders == [library]
