"""Files that record dates, places and captions, as cameras, editors and Takeout write them."""

import json
from datetime import UTC, datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

PARIS = 48.8584, 2.2945


def exif(taken=None, place=None, caption=None, **settings):
    tags = Image.Exif()
    details = tags.get_ifd(IFD.Exif)
    details.update({Base[name]: value for name, value in settings.items()})
    if taken:
        details[Base.DateTimeOriginal] = taken
    if caption:
        tags[Base.ImageDescription] = caption
    if place:
        north, east = ((int(abs(each)), round(abs(each) % 1 * 60, 4), 0) for each in place)
        sides = {GPS.GPSLatitudeRef: "NS"[place[0] < 0], GPS.GPSLongitudeRef: "EW"[place[1] < 0]}
        tags.get_ifd(IFD.GPSInfo).update({GPS.GPSLatitude: north, GPS.GPSLongitude: east, **sides})
    return tags


def takeout(picture, taken="2014-07-01 12:00", place=(0, 0), name=None, **more):
    geo = {"latitude": place[0], "longitude": place[1], "altitude": 0.0, "latitudeSpan": 0.0, "longitudeSpan": 0.0}
    seconds = int(datetime.fromisoformat(taken).replace(tzinfo=UTC).timestamp())
    fields = {"title": picture.name, "description": "", "imageViews": "7", "creationTime": {"timestamp": "1600000000"}}
    fields |= {"photoTakenTime": {"timestamp": str(seconds)}, "geoData": geo, "url": "a link", **more}
    path = picture.with_name(name or f"{picture.name}.supplemental-metadata.json")
    path.write_text(json.dumps(fields, indent=2))
    return path


def xmp(path, **properties):
    """As attributes, with other prefixes than ours."""
    spaces = 'xmlns:a="http://ns.adobe.com/xap/1.0/" xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:d="urn:an-editor"'
    attributes = " ".join(f'{name.replace("_", ":")}="{value}"' for name, value in properties.items())
    path.write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<r:Description r:about="" {spaces} {attributes}/></r:RDF></x:xmpmeta>'
    )
    return path
