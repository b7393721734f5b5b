"""`audit` of shards beside folders, and of 50,000 pictures beside 5,000."""

import io
import tarfile
from pathlib import Path

from harness import peak_megabytes, photos, picture_set, race, report, scratch_folder, seconds
from mosaics import CLASSES, save_mosaics

import lookalike

FEW, MANY = 5_000, 50_000


def shards_beside_folders(scratch: Path) -> None:
    (scratch / "shards").mkdir()
    every = photos(picture_set("corel1k"))
    for split, own in (("train", [each for at, each in enumerate(every) if at % 5]), ("test", every[::5])):
        for start in range(0, len(own), 200):
            with tarfile.open(scratch / "shards" / f"{split}-{start:04}.tar", "w") as shard:
                for path in own[start : start + 200]:
                    (folder := scratch / "folders" / split / path.parent.name).mkdir(parents=True, exist_ok=True)
                    (folder / path.name).write_bytes(path.read_bytes())
                    shard.add(path, key := f"{path.parent.name}-{path.stem}.jpg")
                    label = tarfile.TarInfo(key.replace(".jpg", ".cls"))
                    label.size = len(path.parent.name)
                    shard.addfile(label, io.BytesIO(path.parent.name.encode()))
    lookalike.audit(scratch / "shards")
    packed, loose = race(
        lambda: lookalike.audit(scratch / "shards"), lambda: lookalike.audit(scratch / "folders"), rounds=5
    )
    report("audit of corel1k in tar shards / in folders", packed / loose, at_most=1.2, detail=f"{packed:.1f} s")


def growth(scratch: Path) -> None:
    times, peaks = {}, {}
    for count in (FEW, MANY):
        root = scratch / str(count)
        save_mosaics([root / ("train" if n % 7 else "test") / str(n % CLASSES) / f"{n}.jpg" for n in range(count)])
        runs = 3 if count == FEW else 1
        found: list[float] = []
        spent = [seconds(lambda: found.append(peak_megabytes("-m", "lookalike", "audit", root))) for _ in range(runs)]  # noqa: B023
        times[count], peaks[count] = sorted(spent)[runs // 2], sorted(found)[runs // 2]
    report("audit of 50,000 / of 5,000: time", times[MANY] / times[FEW], at_most=12, detail=f"{times[MANY]:.0f} s")
    report("  memory", peaks[MANY] / peaks[FEW], at_most=2, detail=f"{peaks[MANY]:.0f} MB")


if __name__ == "__main__":
    for job in (shards_beside_folders, growth):
        with scratch_folder() as scratch:
            job(Path(scratch).resolve())
