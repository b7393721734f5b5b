"""COCO's JSON: lists of images, annotations and categories."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from lookalike.common.text import counted, one_line
from lookalike.datasets.formats.disk import Disk
from lookalike.datasets.formats.listed import ListedSet
from lookalike.datasets.formats.records import Box, File, Record
from lookalike.datasets.formats.writing import FreeNames
from lookalike.errors import ArgumentError
from lookalike.files.archives import archive_kind
from lookalike.results import Left

Json = dict[str, Any]

_FIRST_KEYS = re.compile(rb'"(images|annotations|categories|licenses)"\s*:\s*\[')


class _Image(NamedTuple):
    listing: Path
    image: Json
    annotations: list[Json]


def seems_coco(disk: Disk, path: Path) -> bool:
    if path.suffix.lower() != ".json" or not _FIRST_KEYS.search(disk.head(path)):
        return False
    data = disk.read(path)
    return b'"file_name"' in data and b'"categories"' in data


class CocoSet(ListedSet):
    def __init__(self, disk: Disk, root: Path, listings: Sequence[Path]) -> None:
        super().__init__(disk, root)
        self._headings: dict[Path, Json] = {}
        self._images: dict[Record, list[_Image]] = {}
        found = defaultdict[tuple[Path, str], list[tuple[_Image, list[Box], set[str]]]](list)
        for listing in listings:
            try:
                for path, image in self._read(listing):
                    found[path, self.split_of(listing)].append((image, *self._labels_of(image)))
            except KeyError as error:
                raise ArgumentError(f"{listing} is no COCO data set: {error} is missing") from None
            except (TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
                is_ours = isinstance(error, ArgumentError)
                raise error if is_ours else ArgumentError(f"{listing} is no COCO data set: {one_line(error)}") from None
        for (path, split), entries in found.items():
            images, boxes, labels = zip(*entries, strict=True)
            every_label = frozenset().union(*labels) if any(each.annotations for each in images) else None
            self.records.append(record := Record(path, split, every_label, tuple(dict.fromkeys(chain(*boxes)))))
            self._images[record] = list(images)
        self.note_unlisted()

    def files_of(self, kept: Sequence[Record]) -> Iterator[File]:
        images = defaultdict(list)
        for record in kept:
            yield self.place_of(record.path), record.path
            for each in self._images[record]:
                name = self.rewritten(each.image["file_name"], record.path, each.listing)
                images[each.listing].append(each._replace(image=each.image | {"file_name": name}))
        for listing, heading in self._headings.items():
            yield listing.relative_to(self.root), _as_json(heading, images[listing])

    def files_in_parts(self, parts: Mapping[Record, str]) -> Iterator[File]:
        (first, heading), *others = self._headings.items()
        if any(each.get("categories") != heading.get("categories") for _, each in others):
            raise ArgumentError(f"the JSON files in {self.root} have different categories; split one at a time")
        top = next((each for each in first.relative_to(self.root).parents if archive_kind(each.name)), PurePath())
        names, images = FreeNames(), defaultdict[str, list[_Image]](list)
        for record, part in parts.items():
            yield (file := names.claim([(top / part / record.path.name, record.path)])[0])
            images[part] += (
                each._replace(image=each.image | {"file_name": file[0].name}) for each in self._images[record]
            )
        for part, own in images.items():
            yield top / "annotations" / f"instances_{part}.json", _as_json(heading, _renumbered(own) if others else own)

    def _read(self, listing: Path) -> Iterator[tuple[Path, _Image]]:
        try:
            heading = json.loads(self.disk.read(listing))
        except json.JSONDecodeError as error:
            raise ArgumentError(f"{listing}, line {error.lineno:,}: it is not JSON ({error.msg})") from None
        self._headings[listing], by_image = heading, defaultdict(list)
        self._categories = {each["id"]: str(each["name"]) for each in heading.get("categories", ())}
        for annotation in heading.pop("annotations", ()):
            by_image[annotation["image_id"]].append(annotation)
        for image in heading.pop("images"):
            annotations = by_image.pop(image["id"], [])
            if path := self.find(image["file_name"], listing, self.split_of(listing)):
                yield path, _Image(listing, image, annotations)
            else:
                self.missing.append(
                    Left(listing.parent / image["file_name"], f"{listing.name} names it, but it was not found")
                )
        for image_id, annotations in by_image.items():
            reason = (
                f"it has {counted(len(annotations), 'annotation')} for the image {image_id}, which it does not list"
            )
            self.missing.append(Left(listing, reason))

    def _labels_of(self, entry: _Image) -> tuple[list[Box], set[str]]:
        boxes, labels, width, height = [], set(), entry.image.get("width"), entry.image.get("height")
        for each in (each for each in entry.annotations if "category_id" in each):
            labels.add(label := self._categories.get(each["category_id"], str(each["category_id"])))
            if each.get("bbox") and width and height:
                x, y, across, down = map(float, each["bbox"])
                boxes.append(Box(label, x / width, y / height, (x + across) / width, (y + down) / height))
        return boxes, labels


def _renumbered(images: list[_Image]) -> list[_Image]:
    """Each of several files counts from its own start."""
    numbers = count(1)
    return [
        _Image(listing, image | {"id": at}, [each | {"id": next(numbers), "image_id": at} for each in annotations])
        for at, (listing, image, annotations) in enumerate(images, 1)
    ]


def _as_json(heading: Json, images: list[_Image]) -> bytes:
    annotations = [annotation for each in images for annotation in each.annotations]
    return json.dumps(
        {"info": {}, "images": [each.image for each in images], "annotations": annotations} | heading
    ).encode()
