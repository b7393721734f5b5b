"""Compiling on several cores. Numba compiles one kernel at a time, so other processes fill its cache meanwhile.

A program must ask for this: a library must not start processes in its host unasked.
"""

import atexit
import subprocess
import sys
from contextlib import suppress

from lookalike.common.threads import worker_count

_LAST_NEEDED = ("keypoints", "ranking")

_is_allowed = False


def compile_on_all_cores() -> None:
    """Let a first run, which has to compile the kernels, start helper processes for that."""
    global _is_allowed
    _is_allowed = True


def note_compiling(module: str) -> None:
    """The default method's kernels are the first that a new installation needs, and the others soon follow."""
    global _is_allowed
    if not (_is_allowed and module.startswith("lookalike.methods.dense.")):
        return
    _is_allowed, count = False, min(worker_count() - 1, len(_LAST_NEEDED))
    for number in range(count):
        # -P keeps the working folder, with whatever lies in it, off the import path.
        command = [sys.executable, "-P", "-m", "lookalike.indexing.warm_up", *_LAST_NEEDED[number::count]]
        with suppress(OSError):
            quiet = subprocess.DEVNULL
            atexit.register(_stop, subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))


def _stop(helper: "subprocess.Popen[bytes]") -> None:
    helper.kill()
    helper.wait()
