"""An index holds a thumbnail of every picture, so it is as private as they are."""

import os
import sqlite3
import time
from contextlib import closing

import commands
import pytest
from samples import scene


def holders(index, trace):
    return [path.name for path in index.path.iterdir() if trace in path.read_bytes()]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_new_folders_are_for_their_owner_and_a_folder_of_the_users_keeps_its_mode(folder, tmp_path):
    (mine := tmp_path / "mine").mkdir(0o755)
    environment = {**os.environ, "LOOKALIKE_HOME": str(tmp_path / "home")}
    for place in (["--index", mine], []):
        assert commands.run("index", folder, *place, env=environment, umask=0o022).returncode == 0
    assert [path.stat().st_mode & 0o777 for path in (mine, tmp_path / "home")] == [0o755, 0o700]


def test_a_forgotten_file_and_a_deleted_item_leave_no_trace(filled, folder):
    filled.put("passport", scene(50), {"owner": "someone@example.org"})
    gone = min(folder.iterdir())
    traces = [b"someone@example.org", *(filled.thumbnail(each)[-200:-140] for each in (gone, filled.item("passport")))]
    assert all(holders(filled, trace) for trace in traces)
    filled.delete("passport")
    assert not holders(filled, traces[0]) + holders(filled, traces[2])
    filled.forget(gone)
    assert not holders(filled, traces[1])


def test_what_a_reader_held_back_goes_when_it_ends(filled):
    filled.put("passport", scene(50), {"owner": "someone@example.org"})
    with closing(sqlite3.connect(filled.path / "lookalike.sqlite")) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM entries").fetchall()
        filled.delete("passport")
        assert (filled.path / "lookalike.sqlite-wal").stat().st_size
    deadline = time.monotonic() + 30
    while (filled.path / "lookalike.sqlite-wal").stat().st_size and time.monotonic() < deadline:
        time.sleep(0.05)
    assert holders(filled, b"someone@example.org") == []
