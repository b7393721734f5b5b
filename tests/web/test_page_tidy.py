"""Reviewing duplicates, and clearing them away."""

import os
import shlex
import shutil
import sys
import time

import pytest
from playwright.sync_api import expect
from samples import save_scene, tree

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
LONG = "A long name that every one of the holiday pictures shares"


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.jpg"))


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "phone"])
def test_the_keyboard_reviews_chooses_tidies_and_undoes(screen, changeable, copies, visit):
    before, page = tree(copies), visit(changeable, "&mode=duplicates", **screen)
    expect(page.locator(".group")).to_have_count(3)
    page.get_by_role("button", name="Tidy…").focus()
    for key in ("Tab", "c"):
        page.keyboard.press(key)
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Group 1 of 3")
    for key in "nnk":
        page.keyboard.press(key)
    expect(dialog.locator("#right-facts")).to_contain_text("Your choice")
    for key in "na":
        page.keyboard.press(key)
    expect(dialog).to_be_hidden()
    expect(page.locator(".group")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.get_by_role("button", name="Tidy…").press("Enter")
    expect(dialog.get_by_role("button", name="Move 3 files")).to_be_visible()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="No duplicates")).to_be_visible()
    assert files(copies / "Lookalike spare files") == ["backup/0 copy.jpg", "photos/1.jpg", "photos/small.jpg"]
    page.get_by_role("button", name="Undo the last tidy").press("Enter")
    expect(page.locator(".group")).to_have_count(2)
    assert tree(copies) == before


def test_both_panes_share_one_zoom_and_a_flip_shows_one(site, visit):
    page = visit(site, f"?mode=duplicates&view={site.id_of('small poster.jpg')}")
    expect(page.get_by_role("dialog")).to_contain_text("File 2 of 2 in group 2")
    page.get_by_role("dialog").get_by_role("button", name="Compare").click()
    left, right = (page.locator(f"#{side}-pane img").last for side in ("left", "right"))
    expect(left).to_have_js_property("naturalWidth", 640)
    page.locator("#left-pane").hover(position={"x": 100, "y": 300})
    page.mouse.wheel(0, -100)
    page.keyboard.press("+")
    expect(left).not_to_have_css("transform", "matrix(1, 0, 0, 1, 0, 0)")
    assert left.bounding_box()["y"] == right.bounding_box()["y"] < 0
    page.keyboard.press("f")
    expect(left).to_be_hidden()
    page.keyboard.press("f")
    expect(right).to_be_hidden()


@pytest.mark.skipif(sys.platform == "win32", reason="splits the command as a POSIX shell does")
def test_without_the_right_the_page_gives_a_command_that_does_the_same(serve, copies, visit, run_here):
    page = visit(serve(copies), "?mode=duplicates")
    page.get_by_role("button", name="Keep apart: 2 copy.jpg").click()
    expect(page.locator("#toast")).to_contain_text("lookalike keep-apart")
    page.get_by_role("button", name="Keep this one: small.jpg").click()
    expect(page.locator("#toast")).to_contain_text("lookalike mark")
    assert run_here(*shlex.split(page.locator("#toast code").inner_text())[1:])[0] == 0
    page.get_by_role("button", name="Tidy…").click()
    expect(page.get_by_role("dialog")).to_contain_text("3 files")
    assert run_here(*shlex.split(page.locator("#plan-body code").inner_text())[1:])[0] == 0
    assert files(copies / "Lookalike spare files") == [f"backup/{seed} copy.jpg" for seed in range(3)]


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_a_group_shows_what_differs_and_what_lies_elsewhere(serve, library, visit):
    photo = save_scene(library / "here" / f"{LONG} 1 of them.jpg", 1)
    os.symlink(photo, library / "here" / f"{LONG} 2 of them.jpg")
    shutil.copy(photo, library / "copy.jpg")
    site = serve(library, method="lba")
    page = visit(site, f"?mode=duplicates&folder={site.folder_id('here')}")
    expect(page.locator(".group b mark")).to_have_text(["1", "2"])
    expect(page.locator(".tile").last).to_contain_text("Link")
    expect(page.locator("#subtitle")).to_contain_text("2 files here have a copy in another folder")
    page.get_by_role("button", name="Show all folders").click()
    expect(page.locator(".tile")).to_have_count(3)


def test_only_the_token_from_this_site_changes_anything_and_only_as_planned(changeable, copies):
    api = changeable.api
    plan = {"plan": changeable.get("tidy")["plan"]}
    shutil.copy(copies / "photos" / "1.jpg", copies / "later copy.jpg")
    before = tree(copies)
    for verb, route in ("POST", "tidy"), ("POST", "undo"), ("PUT", "apart"), ("PUT", "marks"), ("PUT", "prefer"):
        assert api.request(verb, route, params=plan, headers={"Authorization": ""}).status_code == 401
        assert api.request(verb, route, params=plan, headers={"Origin": "http://a.invalid"}).status_code == 403
    assert api.post("undo").status_code == 409
    assert tree(copies) == before
    while changeable.get("status")["pictures"] < 8:
        time.sleep(0.1)
    assert len(api.post("tidy", params=plan).json()["moves"]) == 4
    assert (copies / "later copy.jpg").exists()
    assert api.post("tidy", params=plan).status_code == 404


def test_marks_from_another_program_show_and_a_rejected_file_is_listed_apart(serve, visit, untidy, library):
    page = visit(serve(library), "?mode=duplicates")
    expect(page.locator(".group")).to_have_count(2)
    untidy.mark("reject", library / "b-cut.jpg")
    expect(page.get_by_text("Rejected", exact=True)).to_be_visible()
    page.get_by_role("button", name="Tidy").click()
    expect(page.get_by_text("1 file that no other file holds")).to_be_visible()
    expect(page.get_by_text("b-cut.jpg: you rejected it")).to_be_visible()
