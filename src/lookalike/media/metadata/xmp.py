"""The properties of an XMP packet, whether they are written as attributes or as elements, under any prefix."""

from collections.abc import Hashable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lookalike.media.metadata.extra import CAPTION, DATE, PLACE, RATING, Extra, XmpProperty, opaque, shown

_RDF, _META = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}", "{adobe:ns:meta/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_WRAPPERS = (f"{_META}xmpmeta", f"{_META}xapmeta", f"{_RDF}RDF", f"{_RDF}Description")
_SYNTAX = (f"{_RDF}about", f"{_RDF}parseType", f"{_META}xmptk", f"{_META}xaptk", "about")
_BOOKKEEPING = {
    f"{{{namespace}}}{name}"
    for namespace, names in {
        "http://ns.adobe.com/xap/1.0/": "CreatorTool ModifyDate MetadataDate Thumbnails",
        "http://ns.adobe.com/xap/1.0/mm/": "InstanceID DocumentID",
        "http://ns.adobe.com/xmp/note/": "HasExtendedXMP",
        "http://ns.adobe.com/pdf/1.3/": "Producer",
        "http://purl.org/dc/elements/1.1/": "format",
        "http://ns.adobe.com/photoshop/1.0/": "ColorMode ICCProfile LegacyIPTCDigest",
        "http://www.gimp.org/xmp/": "API Platform TimeStamp Version",
        "http://ns.adobe.com/tiff/1.0/": """ImageWidth ImageLength Orientation XResolution YResolution ResolutionUnit
            Compression BitsPerSample SamplesPerPixel PhotometricInterpretation YCbCrPositioning Software
            NativeDigest""",
        "http://ns.adobe.com/exif/1.0/": """PixelXDimension PixelYDimension ExifVersion FlashpixVersion ColorSpace
            ComponentsConfiguration CompressedBitsPerPixel NativeDigest GPSVersionID""",
    }.items()
    for name in names.split()
}
_KINDS = {
    **dict.fromkeys(("description", "title", "subject", "hierarchicalSubject", "Headline", "UserComment"), CAPTION),
    **dict.fromkeys(("GPSLatitude", "GPSLongitude", "City", "Location", "State", "Country"), PLACE),
    **dict.fromkeys(("DateTimeOriginal", "DateCreated", "CreateDate"), DATE),
    **dict.fromkeys(("Rating", "Label"), RATING),
}


def xmp_extras(packet: bytes) -> list[Extra]:
    if not (packet := packet.strip(b"\0 \r\n\t")):
        return []
    try:
        if b"<!DOCTYPE" not in packet and b"<!--" not in packet:  # The parser would drop what these hold.
            return list(_properties(ElementTree.fromstring(packet)))
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError):
        pass
    return [opaque("XMP data", packet)]


def _properties(element: Element) -> Iterator[Extra]:
    if element.tag not in _WRAPPERS:
        yield from _property(element.tag, element)
        return
    for name, value in element.attrib.items():
        yield from _property(name, value.strip())
    for child in element:
        yield from _properties(child)
    for text in _texts(element):
        yield Extra("XMP data", text)


def _property(name: str, content: Element | str) -> Iterator[Extra]:
    if name in _BOOKKEEPING or name in _SYNTAX:
        return
    local = name.rpartition("}")[2]
    kind = _KINDS.get(local) or f"the XMP property {shown(local.encode())}"
    if isinstance(content, str):
        values: list[Hashable] = [content]
    elif len(content) == 1 and content[0].tag == f"{_RDF}Bag" and not content.attrib:  # Such as keywords.
        values = [*map(_value, content[0])]
    elif _is_in_one_language(content):
        values = [" ".join(_texts(content[0][0]))]
    else:
        values = [_value(content)]
    yield from (Extra(kind, XmpProperty(name, value)) for value in values if value)


def _is_in_one_language(content: Element) -> bool:
    """As nearly every caption is."""
    shape = [(each.tag, each.attrib) for each in content.iter()][1:]
    return not content.attrib and shape == [(f"{_RDF}Alt", {}), (f"{_RDF}li", {_LANGUAGE: "x-default"})]


def _value(element: Element) -> Hashable:
    """Text, a list, or the fields of a structure."""
    if len(element) == 1 and element[0].tag == f"{_RDF}Description" and not element.attrib:
        return _value(element[0])
    fields: list[tuple[str, Hashable]] = [each for each in element.attrib.items() if each[0] not in _SYNTAX]
    fields += [(child.tag, _value(child)) for child in element]
    text = " ".join(_texts(element))
    return (text, *sorted(fields, key=lambda field: field[0])) if fields else text


def _texts(element: Element) -> list[str]:
    return [text.strip() for text in (element.text, *(child.tail for child in element)) if text and text.strip()]
