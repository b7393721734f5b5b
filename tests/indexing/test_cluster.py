import ctypes
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from commands import run_json
from distributed import Client, LocalCluster
from samples import save_scenes, scene

from lookalike import Index
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary


@pytest.fixture(scope="module")
def client():
    if os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        pytest.skip("Dask's LocalCluster never starts under Wine")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


def assert_equal_to_a_local_index(index, folder, tmp_path, **settings):
    with Index(tmp_path / "local", **settings) as local:
        local.add(folder)
        np.testing.assert_equal(index.descriptors(), local.descriptors())
        assert index.locate(scene(3)) == local.locate(scene(3)) != []


@pytest.mark.slow
def test_the_command_uses_a_scheduler(client, index, folder, tmp_path):
    (folder / "bad.jpg").write_text("junk")
    report = run_json("index", folder, "--index", tmp_path / "index", "--scheduler", client.cluster.scheduler_address)
    assert (report["added"], len(report["skipped"])) == (12, 1)
    assert_equal_to_a_local_index(index, folder, tmp_path)


@pytest.mark.slow
def test_a_worker_that_is_killed_midway_loses_nothing(client, index, folder, tmp_path):
    save_scenes(folder, 140, 12)
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(progress):
        if progress.stage == "indexing" and progress.done > 10 and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    report = index.add(folder, executor=client.get_executor(), workers=2, progress=kill_one)
    assert (report.added, report.skipped, victims) == (152, [], [])
    assert_equal_to_a_local_index(index, folder, tmp_path)


def test_a_process_pool_is_sent_a_vocabulary_that_it_lacks(folder, tmp_path):
    arrays = {name: words[::-1] for name, words in built_in_vocabulary("paper").arrays.items()}
    (tmp_path / "own.npz").write_bytes(Vocabulary("paper", arrays, {}).to_bytes())
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        Index(tmp_path / "own", vocabulary=tmp_path / "own.npz") as index,
    ):
        index.add(folder, executor=pool)
        assert_equal_to_a_local_index(index, folder, tmp_path, vocabulary=tmp_path / "own.npz")
