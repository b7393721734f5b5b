"""The files of a data set that name its pictures: a COCO JSON, a CSV of labels, a list of paths."""

import os
import re
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from lookalike.files.formats import is_picture_name, is_video_name

_EXTENSIONS = (b".json", b".jsonl", b".ndjson", b".csv", b".tsv", b".txt", b".xml", b".yaml", b".yml")
_NAME_END = re.compile(rb"\.3?[a-z]\w{1,3}\b")
_SEPARATOR = re.compile(rb"[ ,;'=|:\[]")
_JSON_ESCAPES = re.compile(rb"(?:\\u[0-9a-fA-F]{4})+")
_LONGEST_NAME = 255
_BLOCK_BYTES = 2**24
_OWN_REPORT = re.compile(
    rb"""(?x) (\xef\xbb\xbf)? (
      \s*\{\s*"(moves|copies)": | \s*\[\s*\{\s*"kind":\s*"(identical|copy|similar)"
    | \s*\[\s*\{\s*"path":\s*".*",\s*( "files":\s*\d+,\s*"bytes": | "kind":\s*"(blurry|dark|bright|blank|damaged)" )
    | group,kind, | path,reason,kept | action,path, | kind,score,path, | (identical|copy|similar):\ \d+\ files
    | (moved?|stays|copy|copied|held|skipped)\ \  | No\ other\ file\ holds
    | (blurry|dark|bright|blank|damaged)\ +\d\.\d\d\ \  | .+:\ (all\ [\d,]+|[\d,]+\ of\ [\d,]+)\ files?\ are\  )"""
)


def may_be_listing(name: bytes) -> bool:
    return name.lower().endswith(_EXTENSIONS)


def names_in(listing: bytes) -> set[bytes]:
    """The names of pictures and videos that it may hold, in lower case. A saved plan of ours holds none."""
    names, rest = set[bytes](), b""
    with open(listing, "rb") as file:
        if _OWN_REPORT.match(file.peek()):
            return names
        while block := file.read(_BLOCK_BYTES):
            text = _JSON_ESCAPES.sub(_unescaped, rest + block).lower()
            rest = block[-6 * _LONGEST_NAME :]
            for end in _NAME_END.finditer(text):
                if is_picture_name(end[0]) or is_video_name(end[0]):
                    names.update(_names_ending(text[max(0, end.end() - _LONGEST_NAME) : end.end()]))
    return names


def _names_ending(text: bytes) -> set[bytes]:
    """A name may have spaces and commas in it, so each place where it could start counts."""
    longest = text[max(map(text.rfind, b'"\t\r\n<>/\\')) + 1 :]
    names = {longest, *(longest[gap.end() :] for gap in _SEPARATOR.finditer(longest))}
    return names | set(map(unquote_to_bytes, names))


def _unescaped(escapes: re.Match[bytes]) -> bytes:
    with suppress(UnicodeError):
        return os.fsencode(bytes.fromhex(escapes[0].replace(b"\\u", b"").decode()).decode("utf-16-be"))
    return escapes[0]
