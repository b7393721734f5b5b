"""Going through each segment, chunk, block or box of a picture file."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import brotli

from lookalike.files.formats import HEAD_BYTES, format_of
from lookalike.media.codecs.boxes import Item, boxes, items
from lookalike.media.codecs.jpeg import MARKER
from lookalike.media.metadata import extra
from lookalike.media.metadata.extra import Extra, appended, comment, opaque, picture_kind, shown, unique
from lookalike.media.metadata.photoshop import resource_extras
from lookalike.media.metadata.tiff import exif_extras, tiff_extras
from lookalike.media.metadata.xmp import xmp_extras

_MOST_UNPACKED_BYTES, _MOST_UNUSED_BYTES = 2**23, 64

_JPEG_SCAN, _JPEG_END, _JPEG_COMMENT = 0xDA, 0xD9, 0xFE
_JPEG_CODING = (*range(0xC0, 0xD0), *range(0xDA, 0xE0))
_JPEG_BOOKKEEPING = re.compile(rb"(?s)\xe0JF(IF|XX)\0.*|\xe2ICC_PROFILE\0.*|\xeeAdobe.{7}|\xecDucky\0\x01.{6}\0\0|.\0*")
_XMP, _EXTENDED_XMP = b"\xe1http://ns.adobe.com/xap/1.0/\0", b"\xe1http://ns.adobe.com/xmp/extension/\0"
_PHOTOSHOP = b"\xedPhotoshop 3.0\0"

_PNG_BOOKKEEPING = b"IHDR PLTE IDAT IEND tRNS acTL fcTL fdAT iCCP sRGB sBIT bKGD pHYs tIME iDOT".split()
_PNG_BOOKKEEPING_TEXT = (b"Software", b"date:create", b"date:modify", b"date:timestamp")
_PNG_SRGB = {b"gAMA": [45455], b"cHRM": [31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000]}

_WEBP_BOOKKEEPING = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
_BOX_BOOKKEEPING = (b"ftyp", b"meta", b"mdat", b"JXL ", b"jxlc", b"jxlp", b"jxll", b"jxli", b"jbrd")
_META_BOOKKEEPING = (b"hdlr", b"dinf", b"pitm", b"iinf", b"iloc", b"iref", b"iprp", b"idat")
_ITEM_BOOKKEEPING = (b"ispe", b"pixi", b"hvcC", b"av1C", b"colr", b"irot", b"imir", b"pasp", b"auxC")
_ALPHA = re.compile(rb"auxiliary:alpha|auxid:1\0")
_MOST_CODING_PADDING = 64  # Pixels that an encoder adds to fill its blocks, and that a crop then hides.


def embedded_extras(data: bytes) -> Iterable[Extra]:
    """Of a whole file. Its colour profile is left to the caller, which has the decoder's word for it."""
    try:
        return list(_READERS[format_of(data[:HEAD_BYTES]) or ""](data))
    except (ValueError, LookupError, ZeroDivisionError, zlib.error, brotli.error):
        return [unique(extra.UNREAD)]


def _jpeg(data: bytes) -> Iterator[Extra]:
    at, code, resources, extended = 2, 0, b"", defaultdict[bytes, bytes](bytes)
    while code != _JPEG_END and (marker := MARKER.search(data, at)):
        if code != _JPEG_SCAN:
            yield from appended(data[at : marker.start()], extra.UNREAD)
        code, at = marker[0][1], marker.end()
        if code == _JPEG_END:
            break
        end = at + max(2, int.from_bytes(data[at : at + 2]))
        segment, at = bytes([code]) + data[at + 2 : end], end
        if segment.startswith(b"\xe1Exif\0"):
            yield from exif_extras(segment[7:])
        elif segment.startswith(_XMP):
            yield from xmp_extras(segment[len(_XMP) :])
        elif segment.startswith(_EXTENDED_XMP):  # Then its digest, its length, and the place of this part.
            extended[segment[len(_EXTENDED_XMP) :][:32]] += segment[len(_EXTENDED_XMP) + 40 :]
        elif segment.startswith(_PHOTOSHOP):
            resources += segment[len(_PHOTOSHOP) :]
        elif code == _JPEG_COMMENT:
            yield from comment(segment[1:])
        elif code not in _JPEG_CODING and not _JPEG_BOOKKEEPING.fullmatch(segment):
            yield opaque(f"the segment {shown(segment[1:].partition(bytes(1))[0])}", segment)
    for packet in extended.values():
        yield from xmp_extras(packet)
    yield from resource_extras(resources)
    if code == _JPEG_END:
        yield from appended(data[at:])


def _png(data: bytes) -> Iterator[Extra]:
    at, name = 8, b""
    while at < len(data) and name != b"IEND":
        name, end = data[at + 4 : at + 8], at + 8 + int.from_bytes(data[at : at + 4])
        content, at = data[at + 8 : end], end + 4
        if name == b"IHDR" and content[8] > 8:
            yield unique(extra.DEPTH)
        elif name == b"eXIf":
            yield from exif_extras(content)
        elif name in (b"tEXt", b"zTXt", b"iTXt"):
            yield from _png_text(name, content)
        elif name in _PNG_SRGB:
            if any(abs(value - usual) > 10 for value, usual in zip(_numbers(content), _PNG_SRGB[name], strict=True)):
                yield opaque(extra.PROFILE, name, content)
        elif name not in _PNG_BOOKKEEPING:
            yield opaque(f"the chunk {shown(name)}", name, content)
    yield from appended(data[at:])


def _png_text(name: bytes, content: bytes) -> Iterator[Extra]:
    keyword, _, text = content.partition(b"\0")
    is_packed = name == b"zTXt" or (name == b"iTXt" and text[0])
    text = text[2:].split(b"\0", 2)[2] if name == b"iTXt" else text[bool(is_packed) :]
    if is_packed:
        text = (unpacker := zlib.decompressobj()).decompress(text, _MOST_UNPACKED_BYTES)
        if not unpacker.eof:
            raise ValueError("the text is too long, or cut off")
    if keyword == b"XML:com.adobe.xmp":
        yield from xmp_extras(text)
    elif keyword in (b"Comment", b"Description"):
        yield from comment(text)
    elif keyword not in _PNG_BOOKKEEPING_TEXT:
        yield opaque(f"the text {shown(keyword)}", keyword, text)


def _webp(data: bytes) -> Iterator[Extra]:
    at, end = 12, 8 + int.from_bytes(data[4:8], "little")
    while at < min(end, len(data)):
        name, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        content, at = data[at + 8 : at + 8 + size], at + 8 + size + size % 2
        if name in (b"EXIF", b"XMP "):
            yield from exif_extras(content) if name == b"EXIF" else xmp_extras(content)
        elif name not in _WEBP_BOOKKEEPING:
            yield opaque(f"the chunk {shown(name)}", name, content)
    yield from appended(data[end:])


def _gif(data: bytes) -> Iterator[Extra]:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette(data[10])
    while (kind := data[at : at + 1]) in (b",", b"!"):
        label, blocks = data[at + 1], []
        at += 11 + palette(data[at + 9]) if kind == b"," else 2
        while size := data[at]:
            blocks.append(data[at + 1 : (at := at + 1 + size)])
        at += 1
        if kind == b"!" and label == 0xFE:
            yield from comment(b"".join(blocks))
        elif kind == b"!" and label != 0xF9 and blocks[:1] != [b"NETSCAPE2.0"]:  # Those hold its timing.
            yield opaque(f"the block {shown(b''.join(blocks[:1]))}", *blocks)
    yield from appended(data[at:].removeprefix(b";"))


def _bmp(data: bytes) -> Iterator[Extra]:
    yield from appended(data[int.from_bytes(data[2:6], "little") or len(data) :])


def _ppm(data: bytes) -> Iterator[Extra]:
    kind = data[1:2]
    if not (header := re.match(rb"P.(?:(?:\s|#.*\n)+[-\d.]+){%d}\s" % (2 if kind in b"14" else 3), data)):
        raise ValueError("its header is odd")
    width, height, *most = map(float, re.sub(rb"#.*", b"", header[0]).split()[1:])
    for text in re.findall(rb"#(.*)", data if kind in b"123" else header[0]):
        yield from comment(text)
    if kind == b"f" or max(most, default=0) > 255:
        yield unique(extra.DEPTH)
    elif row := {b"4": -(-width // 8), b"5": width, b"6": 3 * width}.get(kind):
        yield from appended(data[header.end() + int(row * height) :])


def _boxes(data: bytes) -> Iterator[Extra]:
    """Of HEIF, AVIF and JPEG XL."""
    if data.startswith(b"\xff\x0a"):  # A bare JPEG XL codestream.
        return
    for number, (name, content) in enumerate(boxes(data)):
        if name == b"brob":
            unpacker = brotli.Decompressor()
            name, content = content[:4], unpacker.process(content[4:], output_buffer_limit=_MOST_UNPACKED_BYTES)
            if not unpacker.is_finished():
                raise ValueError("the box is too long, or cut off")
        if name == b"meta":
            others = ((kind, inner) for kind, inner in boxes(content[4:]) if kind not in _META_BOOKKEEPING)
            yield from (opaque(f"the box {shown(kind)}", kind, inner) for kind, inner in others)
        elif name == b"Exif":
            yield from exif_extras(content[4 + int.from_bytes(content[:4]) :])
        elif name == b"xml ":
            yield from xmp_extras(content)
        elif name in (b"", b"free", b"skip", b"mpvd"):
            yield from appended(content)
        elif name == b"moov" or (name == b"ftyp" and number > 1):  # Its samples lie in another box.
            yield unique(extra.CLIP)
        elif name not in _BOX_BOOKKEEPING:
            yield opaque(extra.GAIN_MAP if name == b"jhgm" else f"the box {shown(name)}", name, content)
    found = items(data)
    stored = sum(len(content.rstrip(b"\0")) for name, content in boxes(data) if name == b"mdat")
    if stored > sum(len(item.data) for item in found.values()) + _MOST_UNUSED_BYTES:
        yield unique("data that belongs to no picture")
    yield from _items(found)


def _items(found: dict[int, Item]) -> Iterator[Extra]:
    main = {number for number, item in found.items() if item.is_primary or _is_alpha(item)}
    previews = {number for number, item in found.items() if b"thmb" in item.references}
    for parts in (main, previews):  # With the tiles that they are made of.
        parts.update([tile for number in parts for tile in found[number].references.get(b"dimg", ())])
    for number, item in found.items():
        if item.kind == b"Exif":
            yield from exif_extras(item.data[4 + int.from_bytes(item.data[:4]) :])
        elif item.kind == b"mime" and item.label.endswith(b"application/rdf+xml"):
            yield from xmp_extras(item.data)
        elif number in main:
            yield from _properties(item)
        elif number not in previews:
            label = item.label + dict(item.properties).get(b"auxC", b"")
            kind = picture_kind(label) if item.properties else f"the item {shown(item.label or item.kind)}"
            yield opaque(extra.GAIN_MAP if item.kind == b"tmap" else kind, item.kind, label, item.data)


def _is_alpha(item: Item) -> bool:
    return bool(_ALPHA.search(dict(item.properties).get(b"auxC", b"")))


def _properties(item: Item) -> Iterator[Extra]:
    for name, content in item.properties:
        if name == b"clap":  # A crop, behind which the rest of the picture is still there.
            width, width_divisor, height, height_divisor, *_ = _numbers(content)
            _, full_width, full_height = _numbers(dict(item.properties)[b"ispe"])
            if max(full_width - width / width_divisor, full_height - height / height_divisor) >= _MOST_CODING_PADDING:
                yield unique("a part that is cropped out of sight")
        elif name not in _ITEM_BOOKKEEPING:
            yield opaque(f"the property {shown(name)}", name, content)


def _numbers(content: bytes) -> list[int]:
    return [int.from_bytes(content[start : start + 4]) for start in range(0, len(content), 4)]


_READERS: dict[str, Callable[[bytes], Iterable[Extra]]] = {
    "JPEG": _jpeg,
    "PNG": _png,
    "WEBP": _webp,
    "GIF": _gif,
    "BMP": _bmp,
    "PPM": _ppm,
    "TIFF": tiff_extras,
    **dict.fromkeys(("HEIF", "AVIF", "JXL"), _boxes),
}
