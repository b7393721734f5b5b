"""Files that give no picture, and faults that are not the file's."""

import sys

import pytest
from samples import counts, names, save_scene

from lookalike import ArgumentError
from lookalike.files import reading
from lookalike.indexing import extractors
from lookalike.indexing.sync import plan
from lookalike.media import stills


def test_an_unreadable_file_is_always_named_but_read_only_when_something_changed(
    filled, folder, described, monkeypatch
):
    (folder / "cut.jpg").write_bytes((folder / "001.jpg").read_bytes()[:2000])
    assert filled.add().skipped == filled.add().skipped == filled.add(folder / "cut.jpg").skipped != []
    assert len(described) == 1
    monkeypatch.setattr(plan, "decoders_digest", lambda: 1)
    assert (len(filled.add().skipped), len(described)) == (1, 2)
    save_scene(folder / "cut.jpg", 50)
    assert (filled.add().skipped, len(filled)) == ([], 13)


def test_pictures_need_no_extension_and_other_such_files_are_no_complaint(index, library):
    save_scene(library / "f_00a1", 1, format="JPEG"), save_scene(library / "Scan 04.07.2021", 2, format="PNG")
    (library / "README").write_text("text"), (library / "BMX").write_text("BMX bikes"), (library / "empty").touch()
    (library / "cut").write_bytes((library / "f_00a1").read_bytes()[:2000])
    for _ in range(2):
        assert [path.name for path, _ in index.add(library).skipped] == ["cut"]
    assert names(index) == ["Scan 04.07.2021", "f_00a1"]


def test_a_programming_error_in_a_worker_is_raised(index, folder, monkeypatch):
    monkeypatch.setattr(extractors, "checked_rows", lambda method, batch: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        index.add(folder)
    monkeypatch.undo()
    assert counts(index.add()) == {"added": 12}


def test_a_large_file_that_is_saved_while_it_is_read_gets_no_wrong_row(index, library, monkeypatch):
    path, read = save_scene(library / "a.bmp", 1, (900, 600)), stills.read_picture
    monkeypatch.setattr(reading, "READ_WHOLE_BYTES", 1000)
    monkeypatch.setattr(
        stills, "read_picture", lambda *given, **more: (read(*given, **more), save_scene(path, 2, (900, 600)))[0]
    )
    assert "changed while it was read" in index.add(library).skipped[0][1]
    monkeypatch.undo()
    index.add()
    assert (index.descriptors()[1][0] == index.describe(path)).all()


@pytest.mark.parametrize("limit", [0, -1, "many", float("nan"), 2**70])
def test_a_bad_limit_changes_nothing(index, folder, limit):
    with pytest.raises(ArgumentError, match="max_pixels"):
        index.add(folder, max_pixels=limit)
    assert index.info().folders == []


def test_the_work_for_each_folder_does_not_grow_with_their_number(index, tmp_path, monkeypatch):
    def calls(count):
        folders = [tmp_path / str(count) / str(number) for number in range(count)]
        for folder in folders:
            folder.mkdir(parents=True)
        seen = []
        sys.setprofile(lambda *event: seen.append(None))
        try:
            index.add(*folders, exclude="x"), index.add()
        finally:
            sys.setprofile(None)
        index.forget(tmp_path / str(count))
        return len(seen)

    calls(1)
    assert calls(400) < 4.4 * calls(100)
