"""Methods from other packages, and the versions of methods."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from commands import refusal, run_json, run_process
from samples import scene

from lookalike import Index, Method, MethodError
from lookalike.methods import registry

PAGE = (Path(__file__).parents[2] / "docs" / "guides" / "research.md").read_text("utf-8")
PROJECT, MODULE = re.findall(r"(?s)```\w+\n(.*?)```", PAGE.partition("## Add a method")[2])


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Has pip install a wheel of one module, where the commands will find it."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)

    def install(name, source, points):
        about, wheel = f"{name}-1.0.dist-info", tmp_path / f"{name}-1.0-py3-none-any.whl"
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr(f"{name}.py", source)
            archive.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
            archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            archive.writestr(f"{about}/RECORD", "")
            lines = "".join(f"{key} = {value}\n" for key, value in points.items())
            archive.writestr(f"{about}/entry_points.txt", f"[{registry.ENTRY_POINTS}]\n{lines}")
        pip = [sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path / "site", wheel]
        subprocess.run(pip, check=True, capture_output=True)

    return install


@pytest.mark.slow
def test_the_documented_plug_in_works_beside_a_broken_one_and_a_newer_version(install, folder, tmp_path):
    assert len((PROJECT + MODULE).splitlines()) < 30
    install("mean_colour", MODULE, tomllib.loads(PROJECT)["project"]["entry-points"][registry.ENTRY_POINTS])
    install("broken", "raise ImportError('no such library')", {"broken": "broken:Broken"})
    search = "search", folder / "004.jpg", "--index", tmp_path / "index"
    done = run_process(*search, "--in", folder, "--method", "mean-colour")
    assert done.stdout.splitlines()[0].endswith("004.jpg")
    assert done.stderr.count("no such library") == 1
    install("newer", MODULE.replace("version = 1", "version = 2").replace("/ 255", "/ 9"), {"two": "newer:MeanColour"})
    assert run_process(*search).stdout == done.stdout
    info = run_json("info", "--index", tmp_path / "index", env=os.environ)
    assert (info["method_version"], info["newer_version"]) == (1, 2)
    assert "is not installed" in refusal(
        *search, env=os.environ | {"PYTHONPATH": os.environ["PYTHONPATH"].partition(os.pathsep)[2]}
    )


@pytest.mark.parametrize("row", [[1, 2], [1, 2, np.nan], [1, 2, 1e300], ["a", "b", "c"]])
def test_a_bad_row_is_never_stored(folder, tmp_path, monkeypatch, row):
    class Bad(Method):
        name, row_width = "bad", 3
        combine = score = None

        def describe(self, batch):
            return np.array([row] * len(batch))

    monkeypatch.setattr(registry, "_plug_ins", lambda: {"bad": {1: Bad}})
    with Index(tmp_path / "index", method="bad") as index:
        for call in (lambda: index.add(folder), lambda: index.describe(scene(1))):
            with pytest.raises(MethodError, match="the method bad gave"):
                call()
        assert len(index) == 0
