"""Whatever happens to files and drives, the index holds what a simple model says."""

import io
import itertools
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule
from samples import needs_links, scene

from lookalike import Index

pytestmark = pytest.mark.slow

PLACES = ("home", "home/trip", "drive", "drive/trip")
NAMES = st.sampled_from([f"{place}/{name}.bmp" for place in PLACES for name in "ab"])


@cache
def picture(seed):
    scene(seed, (24, 16)).save(buffer := io.BytesIO(), "BMP")
    return buffer.getvalue()


class Library(RuleBasedStateMachine):
    """Two added folders, one of which can be unplugged. Links lie in the other, and lead to the drive's `kept.bmp`."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.index = Index(self.root / "index", method="lba", keypoints=False)
        self.seeds, self.is_plugged, self.forgotten = itertools.count(), True, set()
        for place in PLACES:
            (self.root / place).mkdir()
            (self.root / place / "kept.bmp").write_bytes(picture(next(self.seeds)))
        self.index.add(self.root / "home", self.root / "drive")
        self.held = self.on_disk()

    def teardown(self):
        self.plug_in()
        self.add()
        self.index.close()
        shutil.rmtree(self.root)

    def on_disk(self):
        paths = (path for place in PLACES for path in (self.root / place).glob("*.bmp"))
        return {path: path.read_bytes() for path in paths if path.exists() and path not in self.forgotten}

    def is_out_of_reach(self, path):
        return not self.is_plugged and (path.is_relative_to(self.root / "drive") or path.is_symlink())

    def usable(self, *names):
        return self.is_plugged or not any(name.startswith("drive") for name in names)

    def indexed(self):
        return {entry.path: entry for entry in self.index.entries()}

    @rule(name=NAMES)
    def write(self, name):
        if self.usable(name):
            (self.root / name).unlink(missing_ok=True)
            (self.root / name).write_bytes(picture(next(self.seeds)))

    @rule(name=NAMES)
    def edit_in_place(self, name):
        if (path := self.root / name).exists() and not path.is_symlink():
            before = path.stat()
            path.write_bytes(picture(next(self.seeds)))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    @rule(name=NAMES)
    def delete(self, name):
        (self.root / name).unlink(missing_ok=True)

    @rule(old=NAMES, new=NAMES)
    def rename(self, old, new):
        if self.usable(old, new) and (self.root / old).exists() and not (self.root / old).is_symlink():
            (self.root / old).replace(self.root / new)

    @rule(name=NAMES)
    def link(self, name):
        if name.startswith("home") and not os.path.lexists(self.root / name):
            (self.root / name).symlink_to(self.root / "drive" / "kept.bmp")

    @precondition(lambda self: self.is_plugged)
    @rule(leaves=st.sampled_from(["nothing", "folder", "stray file"]))
    def unplug(self, leaves):
        (self.root / "drive").rename(self.root / "away")
        self.is_plugged = False
        if leaves != "nothing":
            (self.root / "drive").mkdir()
        if leaves == "stray file":
            (self.root / "drive" / "NOT_MOUNTED").touch()

    @rule()
    def plug_in(self):
        if not self.is_plugged:
            shutil.rmtree(self.root / "drive", ignore_errors=True)
            (self.root / "away").rename(self.root / "drive")
            self.is_plugged = True

    @rule(name=NAMES)
    def forget(self, name):
        if not (path := self.root / name).is_symlink():
            self.index.forget(path)
            self.forgotten.add(path)
            self.held.pop(path, None)

    @rule(after=st.integers(0, 8))
    def interrupt(self, after):
        calls = itertools.count()

        def stop(progress):
            if next(calls) == after:
                raise KeyboardInterrupt

        try:
            self.index.add(progress=stop)
        except KeyboardInterrupt:
            assert self.held.keys() <= self.indexed().keys()
        on_disk = self.on_disk()
        self.held = {
            path: on_disk[path] if path in on_disk and self.holds(path, on_disk[path]) else self.held[path]
            for path in self.indexed()
        }

    @rule()
    def add(self):
        self.index.add()
        self.held = {path: data for path, data in self.held.items() if self.is_out_of_reach(path)} | self.on_disk()
        assert self.indexed().keys() == self.held.keys()
        assert all(self.holds(path, data) for path, data in self.held.items())

    def holds(self, path, data):
        return (entry := self.index.entry(data)) and entry.hash == self.index.entry(path).hash


Library.TestCase.settings = settings(max_examples=40, stateful_step_count=25)
TestLibrary = needs_links(Library.TestCase)
