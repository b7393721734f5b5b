"""Decisions outlast the page and the server, and every finding can be acted on."""

import csv
import shutil

import pytest
from edits import photo, save
from PIL import Image, ImageFilter
from playwright.sync_api import expect
from samples import save_scene, scene, tree

from lookalike import Index

SPARE = "Lookalike spare files"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def move(page, amount):
    press(page, f"Move {amount}")
    expect(page.locator("#toast")).to_contain_text(f"{amount} moved")


def test_a_kept_file_stays_and_the_badges_totals_list_and_plan_agree(changeable, copies, visit):
    page = visit(changeable, "&mode=duplicates")
    press(page, "Keep this one: 1 copy.jpg")
    press(page, "Keep this one: small.jpg")
    go_to(page, "Similar shots")
    go_to(page, "Duplicates")
    expect(page.locator(".tile", has_text="Your choice").locator("b")).to_have_text(["small.jpg", "1 copy.jpg"])
    spare = ["0 copy.jpg", "1.jpg", "2 copy.jpg"]
    expect(page.locator(".tile:has(.badge:text-is('Spare')) b")).to_have_text(spare)
    expect(page.locator("#subtitle")).to_contain_text("3 spare files")
    rows = csv.DictReader(changeable.api.get("duplicates.csv").text.splitlines())
    assert all(map(str.endswith, [row["path"] for row in rows if row["spare"] == "yes"], spare))
    press(page, "Tidy…")
    expect(page.locator("#plan li").nth(0)).to_have_text(
        f"{copies / 'photos' / '1.jpg'}: held by {copies / 'backup' / '1 copy.jpg'}"
    )
    move(page, "3 files")
    assert sorted(name.rpartition("/")[2] for name in tree(copies / SPARE)) == spare


def test_each_tidy_of_this_library_is_undone_after_a_restart_and_no_other(
    serve, serve_changeable, copies, visit, tmp_path
):
    before, site = tree(copies), serve_changeable(copies)
    for name in ("photos", None):
        plan = site.get("tidy", **{"folder": site.folder_id(name)} if name else {})
        assert site.api.post("tidy", params={"plan": plan["plan"]}).json()["moves"]
    serve.stop()
    shutil.copy(save_scene(tmp_path / "other" / "a.jpg", 9), tmp_path / "other" / "b.jpg")
    with Index(tmp_path / "index") as index:
        index.add(tmp_path / "other")
        index.tidy(within=tmp_path / "other", move_to=tmp_path / "gone", apply=True)
        (foreign,) = index.tidies(within=tmp_path / "other")
    page = visit(site := serve_changeable(copies), "&mode=decisions")
    assert site.api.post("undo", params={"tidy": foreign.id}).status_code == 409
    for count in (2, 1):
        expect(page.locator(".file")).to_have_count(count)
        page.locator(".file button").last.click()
    expect(page.get_by_role("heading", name="Nothing is decided yet")).to_be_visible()
    assert (tree(copies), list(tree(tmp_path / "gone"))) == (before, ["b.jpg"])


def test_one_of_several_identical_files_is_refused_and_what_is_kept_apart_can_be_taken_back(changeable, copies, visit):
    page = visit(changeable, "&mode=duplicates")
    press(page, "Keep apart: 0 copy.jpg")
    expect(page.locator("#toast")).to_contain_text("same bytes")
    press(page, "Keep apart: small.jpg")
    expect(page.locator(".tile")).to_have_count(6)
    go_to(page, "Decisions")
    press(page, "Group again")
    go_to(page, "Duplicates")
    expect(page.locator(".tile")).to_have_count(7)


def test_one_click_prefers_a_folder(changeable, visit):
    page = visit(changeable, "&mode=duplicates")
    press(page, "Prefer the folder backup: 2 copy.jpg")
    expect(page.locator(".tile:has(.badge:text-is('Spare')) b")).to_have_text(["0.jpg", "small.jpg", "1.jpg", "2.jpg"])
    press(page, "Undo")
    expect(page.locator(".tile", has_text="Your choice")).to_have_count(0)


def test_a_burst_is_reviewed_by_keyboard(serve_changeable, library, visit):
    wide = scene(3, (700, 400))
    for name, second, blur in ("c.jpg", 0, 1.2), ("a.jpg", 1, 0), ("b.jpg", 2, 0.8):
        (exif := Image.Exif()).get_ifd(0x8769)[0x9003] = f"2020:05:01 12:00:0{second}"
        wide.crop((40 * second, 0, 40 * second + 550, 400)).filter(ImageFilter.GaussianBlur(blur)).save(
            library / name, exif=exif
        )
    page = visit(serve_changeable(library), "&mode=similar")
    expect(page.locator(".tile b")).to_have_text(["c.jpg", "a.jpg", "b.jpg"])
    expect(page.locator(".tile").nth(1)).to_contain_text("Sharpest")
    page.locator(".frame").first.press("c")
    for key in "wn":
        page.keyboard.press(key)
    for side, name in ("left", "c.jpg"), ("right", "b.jpg"):
        expect(page.locator(f"#{side}-facts")).to_contain_text(name)
    for key in ("z", "k", "Escape"):
        page.keyboard.press(key)
    expect(page.locator(".tile .badge")).to_have_text(["Rejected", "Sharpest", "Your choice"])
    page.locator(".frame").last.press("o")
    press(page, "Tidy…")
    move(page, "2 files")
    assert sorted(tree(library / SPARE)) == ["a.jpg", "c.jpg"]


def test_a_crop_is_lined_up_with_its_original_and_can_be_rejected(serve_changeable, library, visit):
    save(photo(2), library / "whole.jpg")
    save(photo(2).crop((20, 30, 390, 300)), library / "cut.jpg")
    page = visit(serve_changeable(library), "&mode=duplicates")
    press(page, "Compare: cut.jpg")
    place = page.locator("#right-pane image")
    assert [int(place.get_attribute(name)) for name in ("x", "y", "width")] == pytest.approx([20, 30, 370], abs=3)
    for key in ("x", "Escape"):
        page.keyboard.press(key)
    press(page, "Tidy…")
    expect(page.locator("#plan li")).to_have_text([f"{library / 'cut.jpg'}: you rejected it"])


def test_flawed_pictures_move_unless_they_are_kept_and_no_spare_file_goes_with_them(changeable, copies, visit):
    for name, colour in ("black.png", "black"), ("white.png", "white"):
        Image.new("RGB", (200, 150), colour).save(copies / name)
    (copies / "broken.jpg").write_bytes((copies / "photos" / "1.jpg").read_bytes()[:200])
    page = visit(changeable, "&mode=flaws")
    expect(page.locator(".file")).to_contain_text("broken.jpg")
    press(page, "Keep this one: white.png")
    press(page, "Tidy…")
    move(page, "2 files")
    assert sorted(tree(copies / SPARE)) == ["black.png", "broken.jpg"]
    press(page, "Undo")
    expect(page.locator(".tile")).to_have_count(2)


def test_a_folder_shows_what_only_it_has_and_its_copies_can_go(changeable, copies, visit):
    save_scene(copies / "photos" / "own.jpg", 7)
    (copies / "photos" / "notes.txt").write_text("mine")
    page = visit(changeable, "&mode=folders")
    expect(page.get_by_role("region", name=str(copies / "backup"))).to_contain_text("Nothing is lost without it")
    go_to(page, "2 files only here")
    expect(page.locator(".facts b")).to_have_text([str(copies / "photos" / "notes.txt"), "own.jpg"])
    page.go_back()
    page.get_by_role("region", name=str(copies / "photos")).get_by_role("button").click()
    expect(page.locator("#plan")).to_contain_text("The folder keeps 2 files")
    move(page, "4 files")
    assert (sorted(tree(copies / "photos")), len(tree(copies / "backup"))) == (["notes.txt", "own.jpg"], 3)
