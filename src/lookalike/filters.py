"""Narrowing a question down by what is known of each picture; and what keys and attributes may be."""

import calendar
import math
import operator
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from numbers import Integral, Real
from typing import Any, NamedTuple

from lookalike.errors import ArgumentError

Value = str | int | float | bool
Comparable = tuple[bool, Value]
"""A value, with whether it is a boolean: Python would take True for 1."""

MOST_KEY_BYTES = 1024
_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")


@dataclass(frozen=True)
class Range:
    """The numbers, or the texts, from `least` to `most`. Both ends are included, and None leaves an end open."""

    least: float | str | None = None
    most: float | str | None = None

    def __post_init__(self) -> None:
        ends: list[Any] = [checked_value("range", end) for end in (self.least, self.most) if end is not None]
        if any(isinstance(end, bool) for end in ends) or len({isinstance(end, str) for end in ends}) > 1:
            raise ArgumentError(f"the ends of a range must be two numbers or two texts, not {ends!r:.60}")
        if ends != sorted(ends):
            raise ArgumentError(f"the range runs backwards, from {self.least!r:.40} to {self.most!r:.40}")

    def __contains__(self, value: Any) -> bool:
        is_text = isinstance(self.least, str) or isinstance(self.most, str)
        if isinstance(value, bool) or isinstance(value, str) != is_text:
            return False
        return bool((self.least is None or self.least <= value) and (self.most is None or value <= self.most))


@dataclass(frozen=True)
class Filter:
    """Only the pictures for which all of this holds. One that does not say its date or camera fails a test of those."""

    taken_from: datetime | date | str | None = None
    taken_until: datetime | date | str | None = None
    """Both ends count. Text is a whole year, month or day: "2019", "2019-06" or "2019-06-30"."""
    camera: str | None = None
    """Any part of its name, in any letter case."""
    min_side: int | None = None
    """The fewest pixels that the shorter side may have."""
    attributes: Mapping[str, Value | Range | Collection[Value | Range]] | None = field(default=None, hash=False)
    """Of an item. A list stands for any of its values, and a `Range` for any between its ends."""

    def __post_init__(self) -> None:
        conditions_of(self)


class Choices(NamedTuple):
    """What one attribute may be."""

    values: frozenset[Comparable]
    ranges: frozenset[Range]

    @classmethod
    def of(cls, name: str, given: Any) -> "Choices":
        is_list = isinstance(given, Collection) and not isinstance(given, str | bytes | Mapping)
        every = given if is_list else [given]
        values = (comparable(checked_value(name, each)) for each in every if not isinstance(each, Range))
        return cls(frozenset(values), frozenset(each for each in every if isinstance(each, Range)))

    def admit(self, value: Value) -> bool:
        return comparable(value) in self.values or any(value in each for each in self.ranges)


class Conditions(NamedTuple):
    """A filter in one spelling."""

    taken: tuple[datetime, datetime] | None
    camera: str | None
    min_side: int
    attributes: frozenset[tuple[str, Choices]]

    def admit(self, taken: datetime | None, camera: str | None, side: int, attributes: Mapping[str, Value]) -> bool:
        return (
            (not self.taken or (taken is not None and self.taken[0] <= taken <= self.taken[1]))
            and (self.camera is None or self.admit_camera(camera))
            and side >= self.min_side
            and self.admit_attributes(attributes)
        )

    def admit_attributes(self, attributes: Mapping[str, Value]) -> bool:
        return all(name in attributes and choices.admit(attributes[name]) for name, choices in self.attributes)

    def admit_camera(self, camera: str | None) -> bool:
        return camera is not None and (self.camera or "") in camera.casefold()


def conditions_of(where: Filter | None) -> Conditions | None:
    """None if all pictures pass."""
    if where is None:
        return None
    if not isinstance(where, Filter):
        raise ArgumentError(f"where takes a lookalike.Filter, not {type(where).__name__}")
    taken = None
    if where.taken_from is not None or where.taken_until is not None:
        taken = _span(where.taken_from)[0], _span(where.taken_until)[1]
        if taken[0] > taken[1]:
            raise ArgumentError(f"the dates run backwards, from {where.taken_from} to {where.taken_until}")
    if not isinstance(where.camera, str | None):
        raise ArgumentError(f"camera must be text, not {where.camera!r:.40}")
    side = 0 if where.min_side is None else where.min_side
    if not hasattr(side, "__index__") or side < 0:
        raise ArgumentError(f"min_side must be an integer that is not negative, not {side!r:.40}")
    attributes = frozenset((name, Choices.of(name, each)) for name, each in checked_mapping(where.attributes).items())
    camera = where.camera.casefold() if where.camera else None
    return (
        Conditions(taken, camera, operator.index(side), attributes) if taken or camera or side or attributes else None
    )


def comparable(value: Value) -> Comparable:
    return isinstance(value, bool), value


def checked_key(key: object) -> bytes:
    if len(name := _checked_text(key, "a key")) > MOST_KEY_BYTES:
        raise ArgumentError(f"a key may have {MOST_KEY_BYTES:,} bytes, but {key!r:.40}… has {len(name):,}")
    return name


def checked_mapping(attributes: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if not isinstance(attributes, Mapping | None):
        raise ArgumentError(f"attributes must be a mapping of names to values, not {type(attributes).__name__}")
    for name in attributes or ():
        _checked_text(name, "an attribute's name")
    return attributes or {}


def _checked_text(text: object, what: str) -> bytes:
    """In UTF-8."""
    if not isinstance(text, str) or not text:
        raise ArgumentError(f"{what} must be text that is not empty, not {text!r:.40}")
    try:
        return text.encode()
    except UnicodeError:
        raise ArgumentError(f"{what} is not valid Unicode: {text!r:.40}") from None


def checked_value(name: str, value: Any) -> Value:
    """NumPy's scalars become Python's."""
    value = value.item() if getattr(value, "shape", None) == () else value
    if isinstance(value, str) and value:
        return _checked_text(value, f"the attribute {name!r:.40}").decode()
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Integral) and abs(int(value)) < 2**64:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral) and math.isfinite(value):
        return float(value)
    given = repr(value) if isinstance(value, float | None) else f"this {type(value).__name__}"
    kinds = "text, a boolean, or a finite number of up to 64 bits"
    raise ArgumentError(f"the attribute {name!r:.40} must be {kinds}, not {given}")


def _span(when: object) -> tuple[datetime, datetime]:
    """Its first and last moment. A camera's clock knows no time zone."""
    if when is None:
        return datetime.min, datetime.max
    if isinstance(when, datetime):
        return when.replace(tzinfo=None), when.replace(tzinfo=None)
    first, last = (when, when) if isinstance(when, date) else _days(when)
    return datetime.combine(first, time.min), datetime.combine(last, time.max)


def _days(text: object) -> tuple[date, date]:
    try:
        if not (isinstance(text, str | int) and (found := _DATE.fullmatch(str(text).strip()))):
            raise ValueError
        year, month, day = found.groups()
        first, last_month = date(int(year), int(month or 1), int(day or 1)), int(month or 12)
        return first, date(first.year, last_month, int(day or calendar.monthrange(first.year, last_month)[1]))
    except ValueError:
        raise ArgumentError(f"{text!r:.40} is not a date such as 2019, 2019-06 or 2019-06-30") from None
