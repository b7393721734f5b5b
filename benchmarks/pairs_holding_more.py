"""An original, and a lesser copy that holds something of its own, so that neither is spare. See `hard_pairs.py`."""

import json
import os
import struct
import zlib

from hard_pairs import WORDS, box, exif, opened, saved, scaled
from PIL import Image
from PIL.ExifTags import IFD


class Attached(bytes):
    """A file's bytes. `attach` gets its path once it is written, adds what belongs to it, and gives its final path."""

    def __new__(cls, data, attach):
        self = super().__new__(cls, data)
        self.attach = attach
        return self


def beside_the_original(write):
    def make(photo, rng):
        original = saved(photo, exif=exif())
        return original, write(scaled(opened(original), 0.7), rng)

    return make


def with_segment(image, marker, payload):
    data = saved(image)
    return data[:2] + struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload + data[2:]


def word(rng):
    return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(4, 9)))


def with_place(image, rng):
    tags = exif()
    tags.get_ifd(IFD.GPSInfo).update({1: "N", 2: (51.0, 45.0, 7.0), 3: "W", 4: (1.0, 15.0, rng.randrange(60))})
    return saved(image, exif=tags)


def with_caption(image, rng):
    text = " ".join(rng.sample(WORDS, 3))
    xmp = f"<x:xmpmeta><dc:description><rdf:li>{text}</rdf:li></dc:description></x:xmpmeta>".encode()
    return saved(image, **rng.choice([{"exif": exif(ImageDescription=text)}, {"xmp": xmp}, {"comment": text}]))


def with_transparency(image, rng):
    alpha = Image.new("L", image.size, 255)
    alpha.paste(254, box(image, rng, 0.3))
    return saved(Image.merge("RGBA", (*image.split(), alpha)), "PNG", compress_level=1)


def with_property(image, rng):
    namespace, name = rng.choice(
        [
            ("http://ns.adobe.com/camera-raw-settings/1.0/", "Exposure2012"),
            ("http://ns.google.com/photos/1.0/panorama/", "ProjectionType"),
            ("http://ns.google.com/photos/1.0/depthmap/", "Data"),
            (f"http://example.org/{word(rng)}/", word(rng)),
        ]
    )
    value = rng.choice([f" p:{name}='{word(rng)}'>", f"><p:{name}>{word(rng)}</p:{name}>"])
    packet = (
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
        f"<rdf:Description xmlns:p='{namespace}'{value}</rdf:Description></rdf:RDF></x:xmpmeta>"
    )
    return saved(image, rng.choice(["JPEG", "WEBP"]), xmp=packet.encode(), method=2)


def with_tag(image, rng):
    tags = exif()
    tags.get_ifd(IFD.Exif)[rng.choice([0x927C, 0xA434, rng.randrange(0xB000, 0xB100)])] = word(rng).encode()
    return saved(image, rng.choice(["JPEG", "PNG", "WEBP"]), exif=tags, compress_level=1, method=2)


def with_path(image, rng):
    resource = b"8BIM" + struct.pack(">HHI", rng.randrange(2000, 2998), 0, 104) + rng.randbytes(104)
    return with_segment(image, 0xED, b"Photoshop 3.0\0" + resource)


def with_chunk(image, rng):
    data, chunk = saved(image, "PNG", compress_level=1), word(rng)[:2].encode() + b"Xx" + rng.randbytes(40)
    return data[:-12] + struct.pack(">I", 40) + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[-12:]


def with_attribute(image, rng):
    def attach(path):
        os.setxattr(path, rng.choice(["user.xdg.tags", f"user.{word(rng)}"]), word(rng).encode())
        return path

    return Attached(saved(image), attach)


def with_companion(*layouts):
    """Each layout is the picture's path and its companion's, with `{}` for what makes them unique."""

    def write(image, rng):
        def attach(path):
            picture, companion = (path.parent / each.format(path.stem[:3], word(rng)) for each in rng.choice(layouts))
            for each in (picture, companion):
                each.parent.mkdir(parents=True, exist_ok=True)
            companion.write_text(
                json.dumps({"file_name": picture.name if companion.parent.name == "annotations" else 1})
            )
            return path.rename(picture)

        return Attached(saved(image), attach)

    return write


_LONG = "{}_a_name_that_an_app_made_up_and_that_is_too_l"
_WRITERS = {
    "place": with_place,
    "caption": with_caption,
    "date": lambda image, rng: saved(image, exif=exif(f"2021:07:04 {rng.randint(11, 23)}:15:30")),
    "clip": lambda image, rng: saved(image) + b"\0\0\0\x18ftypmp42" + rng.randbytes(2000),
    "gain map": lambda image, rng: saved(image) + saved(image.convert("L").reduce(4)),
    "transparency": with_transparency,
    "XMP property": with_property,
    "EXIF tag": with_tag,
    "clipping path": with_path,
    "segment": lambda image, rng: with_segment(image, rng.randrange(0xE0, 0xF0), rng.randbytes(rng.randint(4, 900))),
    "chunk": with_chunk,
    "sidecar": with_companion(
        ("x{}.jpg", "x{}.{}"),
        ("x{}.jpg", "x{}.jgw"),
        ("x{}.jpg", "x{}_01.jpg.xmp"),
        ("IMG_E{}.JPG", "IMG_{}.AAE"),
    ),
    "Takeout's JSON": with_companion(
        ("x{}(1).jpg", "x{}.jpg(1).json"),
        ("x{}(2).jpg", "x{}.jpg.supplemental-metadata(2).json"),
        ("x{}-edited.jpg", "x{}.jpg.json"),
        (_LONG + "ong.jpg", _LONG[:-2] + ".json"),
    ),
    "label or listing": with_companion(
        ("images/train/x{}.jpg", "labels/train/x{}.txt"), ("val/x{}.jpg", "annotations/{1}.json")
    ),
    **({"extended attribute": with_attribute} if hasattr(os, "setxattr") else {}),
}
HOLDING_MORE = {name: beside_the_original(write) for name, write in _WRITERS.items()}
