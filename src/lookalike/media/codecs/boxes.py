"""The ISO base media file format: the boxes of HEIF, AVIF, JPEG XL and MP4 files, and the items of the first two.

Damage raises `ValueError`.
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class Item:
    kind: bytes
    """Such as `av01`, `grid` or `Exif`."""
    label: bytes
    """Its name, and for `mime` its media type."""
    is_primary: bool
    data: bytes = b""
    properties: list[tuple[bytes, bytes]] = field(default_factory=list)
    references: dict[bytes, list[int]] = field(default_factory=dict)
    """The ids of the items that it refers to, by the kind of reference."""


def boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The kind and content of each. What follows the last whole box comes with an empty kind."""
    at = 0
    while at < len(data):
        size, header = int.from_bytes(data[at : at + 4]), 8
        if size == 1:
            size, header = int.from_bytes(data[at + 8 : at + 16]), 16
        if not header <= (size := size or len(data) - at) <= len(data) - at:
            yield b"", data[at:]
            return
        yield data[at + 4 : at + 8], data[at + header : at + size]
        at += size


def items(file: bytes) -> dict[int, Item]:
    """By their ids."""
    meta = dict(boxes(next((content[4:] for kind, content in boxes(file) if kind == b"meta"), b"")))
    primary, found = int.from_bytes(meta.get(b"pitm", b"")[4:]), defaultdict[int, Item](lambda: Item(b"", b"", False))
    if listing := meta.get(b"iinf"):
        for _, content in boxes(listing[8 if listing[0] else 6 :]):
            entry = _Fields(content)
            item_id, _ = entry.number(4 if entry.version > 2 else 2), entry.number(2)
            found[item_id] = Item(entry.read(4), entry.read().strip(b"\0"), item_id == primary)
    if b"iloc" in meta:
        for item_id, data in _located(_Fields(meta[b"iloc"]), file, meta.get(b"idat", b"")):
            found[item_id].data = data
    for item_id, own in _properties(meta.get(b"iprp", b"")):
        found[item_id].properties.append(own)
    if references := meta.get(b"iref"):
        width = 4 if references[0] else 2
        for kind, content in boxes(references[4:]):
            entry = _Fields(bytes(4) + content)
            item = found[entry.number(width)]
            item.references[kind] = [entry.number(width) for _ in range(entry.number(2))]
    return dict(found)


class _Fields(io.BytesIO):
    """The content of a box that starts with a version and flags."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.version, self.flags = self.number(1), self.number(3)

    def number(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise ValueError("a box ends too early")
        return int.from_bytes(data)


def _located(box: _Fields, file: bytes, inline: bytes) -> Iterator[tuple[int, bytes]]:
    (offset_size, length_size), (base_size, index_size) = divmod(box.number(1), 16), divmod(box.number(1), 16)
    width, budget = 4 if box.version > 1 else 2, 4 * len(file)  # Items may share their bytes.
    for _ in range(box.number(width)):
        item_id, source = box.number(width), inline if box.version and box.number(2) & 15 else file
        _, base, parts = box.number(2), box.number(base_size), []
        for _ in range(box.number(2)):
            _, start = box.number(index_size if box.version else 0), base + box.number(offset_size)
            parts.append(source[start : start + (box.number(length_size) or len(source))])
            if (budget := budget - len(parts[-1]) - 1) < 0:
                raise ValueError("its items are larger than the file")
        yield item_id, b"".join(parts)


def _properties(container: bytes) -> Iterator[tuple[int, tuple[bytes, bytes]]]:
    known = dict(enumerate(boxes(dict(boxes(container)).get(b"ipco", b"")), 1))
    for box in (_Fields(content) for kind, content in boxes(container) if kind == b"ipma"):
        for _ in range(box.number(4)):
            item_id = box.number(4 if box.version else 2)
            for _ in range(box.number(1)):
                if (place := box.number(2) & 0x7FFF if box.flags & 1 else box.number(1) & 0x7F) in known:
                    yield item_id, known[place]
