"""Whether `tidy` and `undo` lose anything when they are killed at a random moment. Needs Linux.

It runs in a mount namespace of its own, to have a second file system, and a third that holds only half of the files.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness import photos, picture_set, report, scratch_folder

from lookalike import ArgumentError, Index

KILLS, PICTURES = 200, 20


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fill(library):
    """Each picture twice, and every third with a sidecar."""
    for number, source in enumerate(photos(picture_set("landmarks"))[:PICTURES]):
        for folder in (library / "kept", library / "spare" / f"{number % 4}"):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.jpg").write_bytes(source.read_bytes())
            if number % 3 == 0:
                (folder / f"{number}.xmp").write_text(f"rating {number}")


def kill_while_moving(job, rng):
    """Tells whether it was still at work."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        moment = rng.randrange(PICTURES - 1)
        job(progress=lambda step: step.stage.startswith("moving") and step.done >= moment and os.write(writer, b"."))
        os._exit(0)
    os.close(writer)
    os.read(reader, 1)
    time.sleep(rng.uniform(0, 0.004))
    os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    os.close(reader)
    return os.WIFSIGNALED(status)


def main(scratch):
    os.environ["LOOKALIKE_HOME"] = str(scratch / "home")
    library, rng, tally = scratch / "library", random.Random(0), Counter()
    fill(library)
    before = tree(library)
    room = sum(map(len, before.values()))
    for name, size in (("other", 2 * room), ("full", room // 4)):
        (scratch / name).mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "none", scratch / name], check=True)
    with Index(scratch / "index") as index:
        while tally["kills"] < KILLS:
            index.add(library)
            target = scratch / rng.choice(["same", "other", "full"])
            job = partial(index.tidy, move_to=target, apply=True)
            if rng.random() < 0.5:
                job()
                job = index.undo
            tally["kills"] += kill_while_moving(job, random.Random(rng.random()))
            now = tree(library), tree(target)
            tally["lost"] += sum(all(each.get(name) != data for each in now) for name, data in before.items())
            with suppress(ArgumentError):  # Nothing had moved yet, or all was back.
                index.undo()
            tally["unrestored"] += (tree(library), tree(target)) != (before, {})
    report("files lost", tally["lost"], at_most=0, detail=f"in {tally['kills']} kills")
    report("trees that undo did not restore", tally["unrestored"], at_most=0)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(Path(sys.argv[1]))
    else:
        with scratch_folder() as folder:
            subprocess.run(["unshare", "--map-root-user", "--mount", sys.executable, __file__, folder], check=True)
