"""On a first run, other processes compile the kernels that are needed last."""

import os
import subprocess
import sys

import pytest

from lookalike.kernels import first_run

DENSE = "lookalike.methods.dense.cells"


@pytest.fixture
def started(monkeypatch):
    """The groups of kernels that each helper is given."""
    groups = []
    monkeypatch.setattr(first_run, "_is_allowed", False)
    monkeypatch.setattr(first_run.subprocess, "Popen", lambda command, **_: groups.append(command[4:]))
    monkeypatch.setattr(first_run.atexit, "register", lambda *_: None)
    return groups


@pytest.mark.parametrize(
    ("cores", "groups"), [(1, []), (2, [["keypoints", "ranking"]]), (8, [["keypoints"], ["ranking"]])]
)
def test_helpers_share_the_spare_cores_and_start_once(started, monkeypatch, cores, groups):
    monkeypatch.setattr(first_run, "worker_count", lambda: cores)
    first_run.allow_helpers()
    first_run.note_compiling("lookalike.methods.paper.sift")
    assert started == []
    first_run.note_compiling(DENSE)
    first_run.note_compiling(DENSE)
    assert started == groups


def test_the_library_starts_none(started, monkeypatch):
    monkeypatch.setattr(first_run, "worker_count", lambda: 8)
    first_run.note_compiling(DENSE)
    assert started == []


def test_a_helper_leaves_its_kernels_in_the_cache(tmp_path):
    command = [sys.executable, "-m", "lookalike.indexing.warm_up", "keypoints", "ranking"]
    subprocess.run(command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert {"detector", "descriptor", "compact", "diffusion"} <= {
        file.name.partition(".")[0] for file in tmp_path.rglob("*.nbc")
    }
