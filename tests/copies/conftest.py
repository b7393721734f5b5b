import sys

import pytest

from lookalike import Index, cli


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "index") as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures").mkdir()
    return (tmp_path / "pictures").resolve()


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `lookalike` on the test's index, and gives its status, output and warnings."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lookalike", *map(str, arguments), "--index", str(tmp_path / "index")])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return (stop.value.code or 0, *capsys.readouterr())

    return run
