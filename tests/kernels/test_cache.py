import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.caching import FunctionCache, IndexDataCacheFile

import lookalike

KERNEL = """
from lookalike.kernels.compiled import kernel
from lookalike.methods.factor import FACTOR

@kernel()
def scaled(x):
    return FACTOR * x

print(scaled(10), len(scaled.stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    """A copy of what compiles kernels, with one kernel whose constant lies in another file."""
    source, copy = Path(lookalike.__file__).parent, tmp_path / "lookalike"
    for part in ("common", "kernels"):
        shutil.copytree(source / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
    for module in ("errors.py", "results.py"):
        shutil.copy(source / module, copy)
    (copy / "methods").mkdir()
    for name, text in {"__init__.py": "", "methods/scaled.py": KERNEL, "methods/factor.py": "FACTOR = 2"}.items():
        (copy / name).write_text(text)
    return copy


def run(package, prelude=""):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", f"{prelude}\nimport lookalike.methods.scaled"]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def test_numba_has_the_private_parts_that_the_cache_builds_on():
    dispatcher, cache = numba.njit(run), FunctionCache(run)
    wanted = {dispatcher: "_cache", cache: "_impl _cache_path _cache_file _name _py_func"}
    wanted[cache._cache_file] = "_dump _source_stamp _load_index"
    lacking = [name for owner, names in wanted.items() for name in names.split() if not hasattr(owner, name)]
    assert not lacking, f"Numba {numba.__version__} has changed its cache; adapt kernels/cache.py"
    assert isinstance(cache._cache_file, IndexDataCacheFile)


@pytest.mark.slow
def test_a_change_in_another_file_and_any_damage_have_it_compiled_again(package):
    assert [run(package), run(package)] == [["20", "0"], ["20", "1"]]
    (package / "methods" / "factor.py").write_text("FACTOR = 3")
    assert run(package) == ["30", "0"]
    for pattern, damage in [
        ("*.nbi", lambda data: data[:20]),
        ("*.nbc", lambda data: data[:900] + bytes(99) + data[999:]),
    ]:
        (file,) = package.rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert run(package) == ["30", "0"]
    assert run(package) == ["30", "1"]


def test_code_that_was_compiled_ahead_is_loaded_where_nothing_can_be_written(package):
    read_only = "import tempfile\ndef refuse(**options): raise PermissionError\ntempfile.TemporaryFile = refuse"
    assert [run(package), run(package, read_only)] == [["20", "0"], ["20", "1"]]
