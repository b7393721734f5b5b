import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from edits import photo, save, scaled
from hypothesis import settings
from samples import save_scenes

from lookalike import Index, cli
from lookalike.indexing.sources import FileSource

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


COMPILING = """
import sys, lookalike, edits
with lookalike.Index(sys.argv[1] + "/index", method=sys.argv[2], keypoints=sys.argv[2] != "dense") as index:
    for number, size in enumerate([1, 0.6] + [0.1] * 40 * (sys.argv[2] == "dense")):
        edits.scaled(edits.photo(max(number, 1)), size).save(f"{sys.argv[1]}/{number}.jpg")
    index.add(sys.argv[1]), index.search(edits.photo(1)), index.duplicates()
"""


def pytest_configure(config):
    """In a new checkout, each worker would otherwise compile the same kernels."""
    if getattr(config.option, "numprocesses", None) and not hasattr(config, "workerinput"):
        with TemporaryDirectory() as first, TemporaryDirectory() as second:
            jobs = [[sys.executable, "-c", COMPILING, *each] for each in ((first, "dense"), (second, "dcd"))]
            environment = os.environ | {"LOOKALIKE_HOME": first}
            for process in [subprocess.Popen(job, cwd=Path(__file__).parent, env=environment) for job in jobs]:
                process.wait()


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames or item.path.parent.name == "neural":
            item.add_marker("heavy")


@pytest.fixture(autouse=True)
def _keep_away_from_the_users_indexes(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("LOOKALIKE_INDEX", raising=False)
    monkeypatch.setenv("LOOKALIKE_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "index") as opened:
        yield opened


@pytest.fixture
def library(tmp_path):
    """An empty folder for pictures."""
    (tmp_path / "pictures").mkdir()
    return (tmp_path / "pictures").resolve()


@pytest.fixture
def folder(tmp_path):
    save_scenes(tmp_path / "photos", 12)
    return tmp_path / "photos"


@pytest.fixture
def filled(index, folder):
    index.add(folder)
    return index


@pytest.fixture
def described(monkeypatch):
    """The files that workers decode from now on."""
    paths, read = [], FileSource.read
    monkeypatch.setattr(FileSource, "read", lambda file, describer: paths.append(file.path) or read(file, describer))
    return paths


@pytest.fixture
def run_here(monkeypatch, capsys):
    """Runs `lookalike` in this process, and gives its status, output and warnings."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lookalike", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return (stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def command(tmp_path, run_here):
    """The same, on the test's index."""
    return lambda *arguments: run_here(*arguments, "--index", tmp_path / "index")


@pytest.fixture
def untidy(index, library):
    """`a.jpg` and `b.jpg` lead. `trip/a.jpg` and `trip/day/b.jpg` are spare, and `b-cut.jpg` is not."""
    save(scaled(photo(2), 0.6), library / "trip" / "day" / "b.jpg")
    shutil.copyfile(save(photo(1), library / "a.jpg"), library / "trip" / "a.jpg")
    save(photo(2), library / "b.jpg")
    save(photo(2).crop((20, 30, 390, 300)), library / "b-cut.jpg")
    index.add(library)
    return index
