import pytest
from samples import save_scenes

from lookalike import Index
from lookalike.indexing import task


@pytest.fixture
def folder(tmp_path):
    save_scenes(tmp_path / "photos", 12)
    return tmp_path / "photos"


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "index") as index:
        yield index


@pytest.fixture
def filled(index, folder):
    index.add(folder)
    return index


@pytest.fixture
def described(monkeypatch):
    """The files that workers decode from now on."""
    paths, read = [], task._read
    monkeypatch.setattr(task, "_read", lambda path, *rest: paths.append(path) or read(path, *rest))
    return paths
