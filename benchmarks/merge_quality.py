"""Whether anything is lost when random libraries and backups are merged, and what `overlap` calls spare is deleted.

The truth is what the generator put into each file. `python merge_quality.py TREES` runs fewer.
"""

import io
import json
import os
import random
import shutil
import sys
from collections import Counter
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from harness import photos, picture_set, report, scratch_folder
from PIL import Image

from lookalike import Index

FOLDERS = "", "a", "b", "a/c", "a/backup", "b/c"
SCALES = 1, 1, 1, 0.7, 0.5
PHOTOS = photos(picture_set("corel1k"))[::25]
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:d="urn:an-editor">{}</rdf:Description>
</rdf:RDF></x:xmpmeta>"""

PICTURES = {}
"""By their bytes: which photo, at which scale, and the caption inside."""


@cache
def picture(number, scale, caption):
    image, buffer, tags = Image.open(PHOTOS[number]), io.BytesIO(), Image.Exif()
    if (scale, caption) == (1, None):
        buffer.write(PHOTOS[number].read_bytes())
    else:
        tags.update({270: caption} if caption else {})
        size = [round(side * scale) for side in image.size]
        image.resize(size, Image.Resampling.LANCZOS).save(buffer, "JPEG", quality=88, exif=tags)
    PICTURES[buffer.getvalue()] = number, scale, caption
    return buffer.getvalue()


def fill(root, rng, numbers):
    """Few names and few contents, so that they clash and repeat."""
    for _ in range(rng.randrange(2, 7)):
        (folder := root / rng.choice(FOLDERS)).mkdir(parents=True, exist_ok=True)
        if any(folder.glob(f"{(stem := rng.choice('pqrs'))}.*")):
            continue
        if rng.random() < 0.25:
            (folder / f"doc {stem}.pdf").write_text(rng.choice(["", "one", "two", "three"]))
            continue
        caption = rng.choice([None] * 4 + ["Hello", "Goodbye"])
        (folder / f"{stem}.jpg").write_bytes(picture(rng.choice(numbers), rng.choice(SCALES), caption))
        if (draw := rng.random()) < 0.3:
            taken = {"timestamp": str(rng.choice([1404216000] * 3 + [1234567890]))}
            fields = {"title": f"{stem}.jpg", "photoTakenTime": taken, "description": rng.choice(["", "", "Hello"])}
            (folder / f"{stem}.jpg.json").write_text(json.dumps(fields | {"people": [{"name": rng.choice("AB")}]}))
        elif draw < 0.45:
            said = rng.choice(["<xmp:Rating>3</xmp:Rating>", "<xmp:Rating>5</xmp:Rating>", "<d:Crop>half</d:Crop>"])
            (folder / f"{stem}.xmp").write_text(XMP.format(said))
        elif draw < 0.55:
            (folder / f"{stem}.MOV").write_text(rng.choice(["a clip", "another clip"]))


def things_in(*roots):
    """Each picture at each scale that it can give, each fact with its photo, and the bytes of every other file."""
    found = set()
    for path in (path for root in roots for path in root.rglob("*.*") if path.is_file()):
        if path.suffix == ".pdf":
            found.add(path.read_text())
        elif path.suffix == ".jpg":
            number, scale, caption = PICTURES[path.read_bytes()]
            found |= {(number, each) for each in SCALES if each <= scale}
            said = [caption, *(fact for other in path.parent.glob(f"{path.stem}.*") for fact in facts_in(other))]
            found |= {(number, fact) for fact in said if fact}
    return found


def facts_in(path):
    """Read without Lookalike."""
    if path.suffix == ".json":
        fields = json.loads(path.read_text())
        taken = datetime.fromtimestamp(int(fields["photoTakenTime"]["timestamp"]), UTC).isoformat()
        return [taken, fields["description"], fields["people"][0]["name"]]
    if path.suffix == ".xmp":
        return [text.strip() for text in ElementTree.parse(path).getroot().itertext()]
    return [path.read_text()] if path.suffix == ".MOV" else []


def delete_spare(found):
    for folder in (each for each in found if each.spare):
        shutil.rmtree(folder.path)
    return sum(each.spare for each in found)


def try_tree(home, seed, tally):
    rng = random.Random(seed)
    library, *sources = roots = [home / name for name in ("library", "old", "older", "card")[: rng.randrange(2, 5)]]
    numbers = rng.sample(range(len(PHOTOS)), 3)
    for root in roots:
        fill(root, rng, numbers)
    for _ in range(rng.randrange(3)):
        original = rng.choice([path for root in roots for path in (root, *root.iterdir()) if path.is_dir()])
        shutil.copytree(shutil.copytree(original, home / "moving"), rng.choice(roots) / f"copy {rng.random():.5f}"[7:])
        shutil.rmtree(home / "moving")
    before = things_in(*roots)
    with Index(home / "index") as index:
        if rng.random() < 0.5:
            tally["spare folders deleted"] += delete_spare(index.overlap(within=roots))
            sources = [each for each in sources if each.exists()]
        if sources:
            options = {"into": library, "layout": rng.choice([None, "%Y/%m"]), "apply": True}
            tally["sidecars written"] += len((done := index.merge(*sources, **options)).sidecars)
            tally["files copied"] += len(done.copies)
            found = index.overlap(within=sources, against=library)
            tally["spare folders deleted"] += delete_spare(found)
            if left := [each for each in sources if any(path.is_file() for path in each.rglob("*"))]:
                tally["not spare"] += 1
                print(seed, "not spare:", left, found[0].reasons)
    if lost := before - things_in(*roots):
        tally["lost"] += 1
        print(seed, "lost:", lost)


if __name__ == "__main__":
    trees, tally = int(sys.argv[1]) if sys.argv[1:] else 1000, Counter()
    for seed in range(trees):
        with scratch_folder() as scratch:
            os.environ["LOOKALIKE_HOME"] = str(Path(scratch, "home"))
            try_tree(Path(scratch).resolve(), seed, tally)
    report(f"of {trees:,} trees, those in which a content or a fact was lost", tally.pop("lost", 0), at_most=0)
    report("those with a source that was not spare after the merge", tally.pop("not spare", 0), at_most=0)
    print(dict(tally))
