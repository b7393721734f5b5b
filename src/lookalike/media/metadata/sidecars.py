"""Reading XMP sidecars and Takeout's JSON files, and composing an XMP sidecar."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lookalike.files.sidecar_names import is_xmp_name
from lookalike.media.metadata.annotations import (
    DATE_PROPERTIES,
    LISTS,
    NAMESPACES,
    TEXT_PROPERTIES,
    Annotation,
    annotations_in,
    uncovered,
)
from lookalike.media.metadata.extra import UNREAD, Extra, opaque, unique
from lookalike.media.metadata.facts import SidecarDates
from lookalike.media.metadata.takeout import takeout_extras
from lookalike.media.metadata.xmp import xmp_extras

_MOST_BYTES = 2**23
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


def read_sidecar(path: bytes) -> list[Extra]:
    """Raises `OSError`."""
    with open(path, "rb") as file:
        if len(data := file.read(_MOST_BYTES)) == _MOST_BYTES:
            return [unique(UNREAD)]
    if not is_xmp_name(path):
        return takeout_extras(data)
    # Inside a picture its orientation is bookkeeping, but in a sidecar it may be a user's correction.
    return xmp_extras(data) + ([opaque("a rotation", data)] if re.search(rb"Orientation(?!\W+1\b|>\s*<)", data) else [])


def sidecar_dates(paths: Iterable[bytes]) -> SidecarDates:
    """Of one picture. Raises `OSError`."""
    dates: dict[bool, datetime] = {}
    for path in paths:
        annotations = annotations_in(read_sidecar(path)).values()
        for each in (each for kind in ("date", "creation date") for each in annotations if each.kind == kind):
            dates.setdefault(is_xmp_name(path), each.value.replace(tzinfo=None, microsecond=0))
    return SidecarDates(dates.get(True), dates.get(False))


def compose_xmp(annotations: Collection[Annotation]) -> bytes | None:
    """None unless reading it back gives them all, as when a caption holds what XML cannot."""
    root = Element("x:xmpmeta", {"xmlns:x": "adobe:ns:meta/", "x:xmptk": "Lookalike"})
    attributes = {"rdf:about": "", **{f"xmlns:{prefix}": name for prefix, name in NAMESPACES.items()}}
    description = SubElement(SubElement(root, "rdf:RDF", {"xmlns:rdf": _RDF}), "rdf:Description", attributes)
    for kind in sorted({each.kind for each in annotations}):
        # Of two dates that agree, the camera's clock says more than UTC.
        own = sorted((each for each in annotations if each.kind == kind), key=lambda each: (len(str(each)), str(each)))
        if kind in LISTS:
            bag = SubElement(SubElement(description, TEXT_PROPERTIES[kind]), "rdf:Bag")
            for text in sorted(each.value for each in own):
                SubElement(bag, "rdf:li").text = text
            continue
        for name, text in _properties(min(own, key=lambda each: len(uncovered(own, [each])))):
            element = SubElement(description, name)
            if name.startswith("dc:"):
                element = SubElement(SubElement(element, "rdf:Alt"), "rdf:li", {"xml:lang": "x-default"})
            element.text = text
    indent(root)
    packet = b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>\n%b\n<?xpacket end="w"?>\n'
    packet %= tostring(root, "utf-8")
    return None if uncovered(annotations, annotations_in(xmp_extras(packet)).values()) else packet


def _properties(annotation: Annotation) -> Iterator[tuple[str, str]]:
    kind, value = annotation
    if kind in DATE_PROPERTIES:
        yield from ((name, value.isoformat()) for name in DATE_PROPERTIES[kind])
    elif kind == "place":
        yield "exif:GPSVersionID", "2.3.0.0"
        for name, degrees, sides in zip(("Latitude", "Longitude"), value, ("NS", "EW"), strict=True):
            whole, minutes = divmod(round(abs(degrees) * 60, 7), 60)
            yield f"exif:GPS{name}", f"{whole:.0f},{minutes:.7f}{sides[degrees < 0]}"
    elif kind == "altitude":
        yield "exif:GPSAltitude", f"{abs(value) * 1000:.0f}/1000"
        yield "exif:GPSAltitudeRef", f"{value < 0:d}"
    else:
        yield TEXT_PROPERTIES[kind], value
