"""Filters and attributes as a person types them, on the command line or in an address."""

import json
import re
from collections.abc import Iterable

from lookalike import ArgumentError, Filter, Range

Value = str | int | float | bool

_NUMBER = r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?"
_TEXT = r'"(?:[^"\\\x00-\x1f]|\\["\\nt])*"'
_JSON_VALUE = re.compile(f"true|false|{_NUMBER}|{_TEXT}")
_RANGE = re.compile(rf"({_NUMBER}|{_TEXT})?\.\.({_NUMBER}|{_TEXT})?")


def parse_filter(
    taken: str | None, camera: str | None, min_side: int | None, where: Iterable[str] | None
) -> Filter | None:
    """A value in `where` is sought as text too, since `42` may be a number or a label."""
    attributes: dict[str, list[Value | Range]] = {}
    for name, text in map(_split, where or ()):
        attributes.setdefault(name, []).extend([_parse_range(text) or parse_value(text), text])
    first = last = None
    if taken is not None:
        start, dots, end = (part.strip() for part in taken.partition(".."))
        if not (start or end):
            raise ArgumentError(f"{taken!r} names no date; write 2019, 2019-06-30, 2019..2021-06, 2019.. or ..2019")
        first, last = start or None, (end if dots else start) or None
    found = Filter(first, last, camera, min_side, attributes or None)
    return None if found == Filter() else found


def parse_attributes(pairs: Iterable[str] | None) -> dict[str, Value]:
    attributes: dict[str, Value] = {}
    for name, text in map(_split, pairs or ()):
        if name in attributes:
            raise ArgumentError(f"the attribute {name!r:.40} is given twice, but has one value")
        attributes[name] = parse_value(text)
    return attributes


def parse_value(text: str) -> Value:
    """A plain number, `true` or `false` is that. All else is text, as is anything in double quotes."""
    value: Value = json.loads(text) if _JSON_VALUE.fullmatch(text) else text
    return value


def _parse_range(text: str) -> Range | None:
    if not ((found := _RANGE.fullmatch(text)) and any(found.groups())):
        return None
    return Range(*(end and json.loads(end) for end in found.groups()))


def _split(pair: str) -> tuple[str, str]:
    name, sign, text = pair.partition("=")
    if not (name and sign):
        raise ArgumentError(f"write an attribute as NAME=VALUE, not {pair!r:.40}")
    return name, text
