"""Use the wheel, the sdist and the git URL outside the checkout: alone, and with each extra.

Commit first, since the git URL installs what is committed.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = "base", "cluster", "neural", "plots", "raw", "video"
README_INSTALL = "uv tool install ."
MAIN_JOBS = """
demo
duplicates --in home/demo/pictures
locate home/demo/pictures/cat/crop.jpg
tidy --move-to spare --apply
merge home/demo/pictures --into library --apply
audit home/demo/pictures --report report --clean cleaned
split home/demo/pictures divided
put key demo.png
backup backup
"""


def run(*words: object, cwd: Path, **settings: object) -> None:
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, words))} failed:\n{done.stderr}")


def main(scratch: Path) -> None:
    uv, venv = (sys.executable, "-m", "uv"), scratch / "venv"
    run(*uv, "build", "--out-dir", scratch / "dist", cwd=ROOT)
    run(*uv, *README_INSTALL.split()[1:], cwd=ROOT, UV_TOOL_DIR=scratch / "tools", UV_TOOL_BIN_DIR=scratch / "bin")
    run(scratch / "bin" / "lookalike", "--version", cwd=scratch)
    (wheel,), (sdist,) = (scratch.glob(f"dist/*{ending}") for ending in (".whl", ".tar.gz"))
    for name, source in {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": f"git+{ROOT.as_uri()}"}.items():
        (work := scratch / name).mkdir()
        settings = {"LOOKALIKE_HOME": work / "home", "NUMBA_CACHE_DIR": scratch / "kernels"}
        for extra in EXTRAS:
            run(*uv, "venv", "--clear", "--python", sys.executable, venv, cwd=work)
            wanted = "lookalike" if extra == "base" else f"lookalike[{extra}]"
            run(*uv, "pip", "install", "--python", venv, f"{wanted} @ {source}", cwd=work)
            for job in MAIN_JOBS.strip().splitlines() if extra == "base" else ():
                run(venv / "bin" / "lookalike", *job.split(), cwd=work, **settings)
            run(venv / "bin" / "python", ROOT / "scripts" / "check_extra.py", extra, cwd=work, **settings)
            print(f"{name}, {extra}: works", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
