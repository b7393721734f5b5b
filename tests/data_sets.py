"""One small data set, written in each format."""

import csv
import io
import json
import tarfile
import zipfile
from functools import cache
from typing import NamedTuple

from edits import photo, scaled

CLASSES = ["cat", "dog"]
BOX = 0.1, 0.2, 0.3, 0.4


class Example(NamedTuple):
    split: str
    name: str
    label: str | None
    data: bytes
    boxes: tuple = (BOX,)


def encoded(image, quality=90):
    image.save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return buffer.getvalue()


@cache
def picture(seed, scale=1):
    return encoded(scaled(photo(seed), 0.6 * scale))


def faulty():
    """`twin` repeats `a`, `seen` leaks into the test set under another class, and `bad` cannot be read."""
    return [
        Example("train", "a", "cat", picture(1)),
        Example("train", "b", "dog", picture(2)),
        Example("train", "twin", "cat", picture(1, 0.8)),
        Example("train", "seen", "cat", picture(3, 0.8)),
        Example("train", "bad", "dog", b"no picture"),
        Example("val", "c", "cat", picture(4)),
        Example("test", "d", "dog", picture(3)),
        Example("test", "e", "cat", picture(5)),
    ]


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def pack(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return path
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path


def as_folders(root, examples):
    for each in examples:
        put(root / each.split / each.label / f"{each.name}.jpg", each.data)
    return root


def as_yolo(root, examples):
    for each in examples:
        put(root / "images" / each.split / f"{each.name}.jpg", each.data)
        if each.label:
            lines = [f"{CLASSES.index(each.label)} {x + w / 2} {y + h / 2} {w} {h}\n" for x, y, w, h in each.boxes]
            put(root / "labels" / each.split / f"{each.name}.txt", "".join(lines))
    splits = "".join(f"{split}: images/{split}\n" for split in {each.split for each in examples})
    return put(root / "data.yaml", f"path: .\n{splits}names: {CLASSES}\n")


def as_coco(root, examples):
    for split in {each.split for each in examples}:
        own, boxes = list(enumerate(each for each in examples if each.split == split)), []
        for number, each in own:
            put(root / f"{split}2017" / f"{each.name}.jpg", each.data)
            facts = {"image_id": number, "category_id": CLASSES.index(each.label)}
            boxes += [
                facts | {"id": len(boxes) + at, "bbox": [100 * v for v in box]} for at, box in enumerate(each.boxes)
            ]
        images = [{"id": number, "file_name": f"{each.name}.jpg", "width": 100, "height": 100} for number, each in own]
        categories = [{"id": number, "name": name} for number, name in enumerate(CLASSES)]
        content = {"images": images, "annotations": boxes, "categories": categories}
        put(root / "annotations" / f"instances_{split}2017.json", json.dumps(content))
    return root


def as_csv(root, examples):
    for each in examples:
        put(root / "pictures" / f"{each.name}.jpg", each.data)
    rows = [(f"pictures/{each.name}.jpg", each.label, each.split) for each in examples]
    csv.writer(text := io.StringIO()).writerows([("path", "label", "split"), *rows])
    return put(root / "labels.csv", text.getvalue())


def as_shards(root, examples, suffix=".tar"):
    for split in {each.split for each in examples}:
        own = (each for each in examples if each.split == split)
        fields = ((each.name, {"jpg": each.data, "cls": b"%d" % CLASSES.index(each.label)}) for each in own)
        pack(root / f"{split}-000{suffix}", {f"{name}.{kind}": one[kind] for name, one in fields for kind in one})
    return root


def as_compressed_shards(root, examples):
    return as_shards(root, examples, ".tar.gz")


def as_zip(root, examples):
    members = {f"pets/{each.split}/{each.label}/{each.name}.jpg": each.data for each in examples}
    return pack(root / "pets.zip", members | {"__MACOSX/pets/._train": b"\0", "pets/README.txt": b"notes"})


def as_zipped_yolo(root, examples):
    files = (loose := as_yolo(root.with_name("loose"), examples).parent).rglob("*.*")
    return pack(root / "export.zip", {path.relative_to(loose).as_posix(): path.read_bytes() for path in files})


FORMATS = [as_folders, as_yolo, as_coco, as_csv, as_shards, as_compressed_shards, as_zip, as_zipped_yolo]
