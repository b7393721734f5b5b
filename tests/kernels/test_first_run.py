"""On a first run, other processes compile the kernels that are needed last."""

import os
import subprocess
import sys

import pytest

from lookalike import worker_count

PROGRAM = """
import os, sys, lookalike
from lookalike.kernels.first_run import note_compiling

if sys.argv[1] == "allowed":
    lookalike.compile_on_all_cores()
for module in ("paper.blocks", "dense.cells", "dense.samples"):
    note_compiling(f"lookalike.methods.{module}")
helpers = 0
try:
    while os.wait()[1] == 0:
        helpers += 1
except ChildProcessError:
    print(helpers)
"""


def compiled_by_helpers(folder, setting):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    helpers = int(subprocess.check_output([sys.executable, "-c", PROGRAM, setting], env=environment))
    return helpers, {file.name.partition(".")[0] for file in folder.rglob("*.nbc")}


@pytest.mark.skipif(os.name == "nt" or worker_count() == 1, reason="it needs os.wait, and a spare core")
@pytest.mark.slow
def test_helpers_start_once_and_leave_their_kernels_in_the_cache(tmp_path):
    helpers, modules = compiled_by_helpers(tmp_path, "allowed")
    assert helpers == min(worker_count() - 1, 2)
    assert {"keypoints", "compact", "diffusion"} <= modules


@pytest.mark.skipif(os.name == "nt", reason="it needs os.wait")
def test_a_program_that_does_not_ask_gets_none(tmp_path):
    assert compiled_by_helpers(tmp_path, "") == (0, set())
