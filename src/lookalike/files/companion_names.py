"""Which files belong to a picture by their names alone. Two names that share a key belong together."""

import os
import re
from collections.abc import Iterator

Key = tuple[str, bytes]

_TAKEOUT_NUMBER = re.compile(rb"(?s)(.*)(\(\d+\))\.json")
_TAKEOUT_SUFFIX = re.compile(rb"(?s)(.*?)(-[^\d.()-]*)?(\(\d+\))?")
_TAKEOUT_CUT = 40  # Takeout cuts a name at 46 characters, and at a few less in some of its versions.
_APPLE_VARIANT = re.compile(rb"^img_[eo](?=\d)")
_DARKTABLE_VERSION = re.compile(rb"_\d\d+(?=\.[^.]+\.xmp$)")


def picture_keys(name: bytes) -> set[Key]:
    stem = os.path.splitext(name.lower())[0]
    parts = _TAKEOUT_SUFFIX.fullmatch(stem)  # As in `a-edited(1)`, in any language.
    plain, number = (parts[1], parts[3] or b"") if parts else (stem, b"")
    keys = {("stem", _APPLE_VARIANT.sub(b"img_", stem)), ("json", plain + number), ("json", stem)}
    return keys | {("cut", name.lower()[:_TAKEOUT_CUT] + number)}


def companion_keys(name: bytes) -> set[Key]:
    """Of a file that is no picture."""
    name = name.lower().removeprefix(b"._")
    keys = set[Key]()
    if name.endswith(b".json"):  # Takeout writes `a.jpg(1).json` for `a(1).jpg`.
        numbered = _TAKEOUT_NUMBER.fullmatch(name)
        rest, number = numbered.groups() if numbered else (name.removesuffix(b".json"), b"")
        keys |= {("json", stem + number) for stem in _stems(rest)}
        keys |= {("cut", rest[:_TAKEOUT_CUT] + number)} if len(rest) >= _TAKEOUT_CUT else set()
        if numbered:
            return keys
    forms = name, _DARKTABLE_VERSION.sub(b"", name)
    return keys | {("stem", stem) for form in forms for stem in _stems(_APPLE_VARIANT.sub(b"img_", form))}


def _stems(name: bytes) -> Iterator[bytes]:
    """All that could be the picture's part of a name."""
    yield name
    yield from (name[: dot.start()] for dot in re.finditer(rb"(?<=.)\.", name))
