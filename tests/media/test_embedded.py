import io
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base
from samples import scene, xmp

from lookalike.media.metadata.extra import kinds_of
from lookalike.media.metadata.segments import embedded_extras
from lookalike.media.metadata.xmp import xmp_extras

KINDS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP", "PPM"]


def encoded(kind, **options):
    scene(1, (32, 24)).save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def tags(order="<"):
    exif = Image.Exif()
    exif.endian = order
    exif[Base.Artist] = "me"
    exif.get_ifd(IFD.Exif)[Base.ExposureTime] = 0.008
    exif.get_ifd(IFD.GPSInfo)[2] = (51.0, 45.0, 7.5)
    return exif.tobytes()


def with_segments(*segments):
    data = encoded("JPEG")
    return (
        data[:2] + b"".join(struct.pack(">BBH", 255, code, len(each) + 2) + each for code, each in segments) + data[2:]
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_bare_picture_has_none_and_what_follows_it_counts(kind):
    assert list(embedded_extras(encoded(kind))) == []
    assert len(list(embedded_extras(encoded(kind) + b"note"))) == 1


@pytest.mark.parametrize("kind", KINDS[:5])
def test_tags_are_the_same_in_every_format_and_byte_order(kind):
    expected = set(embedded_extras(encoded("JPEG", exif=tags(">"))))
    assert kinds_of(expected) == ("a place", "camera details", "the tag Artist")
    assert set(embedded_extras(encoded(kind, exif=tags()))) == expected


def test_xmp_is_the_same_under_any_prefix_and_in_several_segments():
    expected = xmp_extras(xmp(Rating=5, Mood="calm"))
    packet, start = xmp(prefix="a", as_elements=True, Rating=5, Mood="calm"), b"http://ns.adobe.com/xmp/extension/\0"
    parts = [start + bytes(32) + struct.pack(">II", len(packet), at) + packet[at : at + 99] for at in range(0, 999, 99)]
    assert list(embedded_extras(with_segments(*((0xE1, part) for part in parts)))) == expected
    assert len(expected) == 2
    assert set(xmp_extras(xmp("urn:other", Rating=5))).isdisjoint(expected)


@pytest.mark.parametrize("payload", [b"Exif\0\0II*\0\xff\xff\0\0", b"http://ns.adobe.com/xap/1.0/\0<broken"])
def test_what_cannot_be_read_counts(payload):
    assert len(list(embedded_extras(with_segments((0xE1, payload))))) == 1


@given(
    st.sampled_from(KINDS),
    st.lists(st.tuples(st.integers(12, 400), st.integers(0, 255)), max_size=6),
    st.integers(0, 300),
)
def test_damage_raises_nothing(kind, changes, cut):
    data = bytearray(encoded(kind, exif=tags()))
    for place, value in changes:
        data[place % len(data)] = value
    assert all(extra.kind for extra in embedded_extras(bytes(data[: len(data) - cut])))
