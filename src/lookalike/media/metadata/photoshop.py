"""Photoshop's image resources, and the IPTC records among them."""

from collections.abc import Iterator

from lookalike.media.metadata.extra import CAPTION, DATE, PLACE, UNREAD, Extra, IptcRecord, appended, opaque

_IPTC, _PATHS = 1028, range(2000, 3000)
_BOOKKEEPING = (1005, 1030, 1033, 1036, 1057, 1061)
"""Resolution, JPEG quality, two kinds of thumbnail, the program's version, and the digest of the IPTC records."""
_IPTC_BOOKKEEPING = ((1, 0), (1, 90), (2, 0), (2, 65), (2, 70))  # Versions, the character set, and the program.
_IPTC_KINDS = {
    **dict.fromkeys((5, 25, 105, 120), CAPTION),
    **dict.fromkeys((55, 60, 62, 63), DATE),
    **dict.fromkeys((90, 92, 95, 100, 101), PLACE),
}


def resource_extras(data: bytes) -> Iterator[Extra]:
    at = 0
    while data.startswith(b"8BIM", at) and at + 12 <= len(data):
        number, name = int.from_bytes(data[at + 4 : at + 6]), data[at + 7 : at + 7 + data[at + 6]]
        start = at + 10 + (len(name) + 2) // 2 * 2
        content = data[start : start + int.from_bytes(data[start - 4 : start])]
        at = start + len(content) + len(content) % 2
        if number == _IPTC:
            yield from iptc_extras(content)
        elif number not in _BOOKKEEPING:
            yield opaque(
                "a Photoshop path" if number in _PATHS else "Photoshop settings", b"%d" % number, name, content
            )
    yield from appended(data[at:], UNREAD)


def iptc_extras(data: bytes) -> Iterator[Extra]:
    at = 0
    while data.startswith(b"\x1c", at) and at + 5 <= len(data) and data[at + 3] < 0x80:
        record, number, end = data[at + 1], data[at + 2], at + 5 + int.from_bytes(data[at + 3 : at + 5])
        if (record, number) not in _IPTC_BOOKKEEPING and (value := data[at + 5 : end].strip(b" ")):
            yield Extra(_IPTC_KINDS.get(number, "IPTC fields"), IptcRecord(record, number, value))
        at = end
    yield from appended(data[at:], UNREAD)
